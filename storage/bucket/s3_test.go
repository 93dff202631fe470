package bucket_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

func TestProbeRefusesAServerThatIgnoresConditions(t *testing.T) {
	for _, header := range []string{"If-Match", "If-None-Match"} {
		proxy := storetest.FakeS3(t).Proxy(t)
		proxy.Intercept(func(r *http.Request) int {
			r.Header.Del(header)
			return 0
		})
		b := proxy.Bucket(t, "p")
		if err := bucket.Probe(t.Context(), b, "probes/"); !errors.Is(err, bucket.ErrUnconditional) {
			t.Errorf("without %s: %v", header, err)
		}
		wantKeys(t, b, "")
	}
}

func TestProbeRefusesAServerThatRejectsConditions(t *testing.T) {
	proxy := storetest.FakeS3(t).Proxy(t)
	proxy.Intercept(func(r *http.Request) int {
		if r.Header.Get("If-Match") != "" {
			return http.StatusNotImplemented
		}
		return 0
	})
	if err := bucket.Probe(t.Context(), proxy.Bucket(t, "p"), "probes/"); !errors.Is(err, bucket.ErrUnconditional) {
		t.Error(err)
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	for _, status := range []int{http.StatusConflict, http.StatusServiceUnavailable} {
		proxy := storetest.FakeS3(t).Proxy(t)
		var seen atomic.Int32
		proxy.Intercept(func(*http.Request) int {
			if seen.Add(1) == 1 {
				return status
			}
			return 0
		})
		b := proxy.Bucket(t, "p")
		if _, err := b.Put(t.Context(), "k", []byte("x"), bucket.IfAbsent()); err != nil {
			t.Errorf("after %d: %v", status, err)
		}
		wantText(t, b, "k", "x")
	}
}

func TestOpenNamesTheSettingAtFault(t *testing.T) {
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY", "AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY"} {
		t.Setenv(name, "")
	}
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", t.TempDir()+"/none")
	good := storetest.FakeS3(t).Options()
	for _, c := range []struct {
		location string
		options  bucket.S3Options
		want     string
	}{
		{"s3://hearth", bucket.S3Options{Endpoint: good.Endpoint}, "AWS_ACCESS_KEY_ID"},
		{"s3://hearth", bucket.S3Options{Endpoint: "localhost:9000"}, "--s3-endpoint"},
		{"s3://hearth", bucket.S3Options{Endpoint: "http://me:hunter2@localhost"}, "--s3-endpoint"},
		{"s3://me:hunter2@hearth", good, "s3://bucket/prefix"},
		{"s3://hearth/a/../b", good, "prefix"},
		{"gs://hearth", good, "s3://bucket/prefix"},
	} {
		_, err := bucket.Open(c.location, c.options)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%s, %s): %v", c.location, c.options.Endpoint, err)
		}
	}

	b, err := bucket.Open("s3://misspelt", good)
	if err == nil {
		_, _, err = bucket.Get(t.Context(), b, "k")
	}
	if err == nil || errors.Is(err, bucket.ErrNotFound) || !strings.Contains(err.Error(), "create the bucket") {
		t.Errorf("reading from a missing bucket: %v", err)
	}
}

func TestPurgeFindsAKeyThatIsListedAfterLongerOnes(t *testing.T) {
	var deleted []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			deleted = append(deleted, storetest.Describe(r))
			w.WriteHeader(http.StatusNoContent)
			return
		}
		fmt.Fprint(w, `<ListVersionsResult>
			<Version><Key>p/cache/h10</Key><VersionId>1</VersionId><IsLatest>true</IsLatest></Version>
			<Version><Key>p/cache/h1</Key><VersionId>2</VersionId><IsLatest>true</IsLatest></Version>
		</ListVersionsResult>`)
	}))
	defer server.Close()
	unordered := storetest.FakeS3(t)
	unordered.Endpoint = server.URL
	removed, err := unordered.Bucket(t, "p").Purge(t.Context(), "cache/h1", false)
	if err != nil || removed != 1 || !slices.Equal(deleted, []string{"DELETE p/cache/h1"}) {
		t.Errorf("removed %d with %q: %v", removed, deleted, err)
	}
}
