package bucket_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

func TestDir(t *testing.T) {
	conform(t, func(t *testing.T) bucket.Bucket { return bucket.NewDir(t.TempDir() + "/not/made/yet") })
}

func TestFakeS3(t *testing.T) {
	conform(t, func(t *testing.T) bucket.Bucket { return storetest.FakeS3(t).Bucket(t, "under/a prefix") })
}

// conform holds a kind of bucket to the contract of the interface. Each test gets an empty one.
func conform(t *testing.T, empty func(*testing.T) bucket.Bucket) {
	for name, test := range map[string]func(*testing.T, bucket.Bucket){
		"missing": testMissing, "round trip": testRoundTrip, "conditions": testConditions, "racing writers": testRacingWriters,
		"listing": testListing, "long listing": testLongListing, "upload": testUpload, "removal": testRemoval, "bad keys": testBadKeys,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, empty(t))
		})
	}
}

func put(t *testing.T, b bucket.Bucket, key, text string) bucket.Version {
	t.Helper()
	version, err := b.Put(t.Context(), key, []byte(text), bucket.Always())
	if err != nil {
		t.Fatal(err)
	}
	return version
}

func wantText(t *testing.T, b bucket.Bucket, key, want string) {
	t.Helper()
	if got, _, err := bucket.Get(t.Context(), b, key); err != nil || string(got) != want {
		t.Errorf("%s holds %.40q, %v; want %.40q", key, got, err, want)
	}
}

func collect[T any](t *testing.T, seq iter.Seq2[T, error]) (all []T) {
	t.Helper()
	for item, err := range seq {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, item)
	}
	return all
}

func wantKeys(t *testing.T, b bucket.Bucket, folder string, want ...string) {
	t.Helper()
	var keys []string
	for _, object := range collect(t, b.List(t.Context(), folder)) {
		keys = append(keys, object.Key)
	}
	if diff := cmp.Diff(want, keys); diff != "" {
		t.Errorf("keys in %q (-want +got):\n%s", folder, diff)
	}
}

func testMissing(t *testing.T, b bucket.Bucket) {
	wantKeys(t, b, "")
	put(t, b, "a/b", "x")
	for _, key := range []string{"nothing", "no/thing", "a"} {
		if _, _, err := bucket.Get(t.Context(), b, key); !errors.Is(err, bucket.ErrNotFound) {
			t.Errorf("Get(%s): %v", key, err)
		}
		if _, err := b.Stat(t.Context(), key); !errors.Is(err, bucket.ErrNotFound) {
			t.Errorf("Stat(%s): %v", key, err)
		}
	}
	if err := b.Delete(t.Context(), "nothing"); err != nil {
		t.Error(err)
	}
}

func testRoundTrip(t *testing.T, b bucket.Bucket) {
	for i, name := range []string{"plain", "two words", "a+b=c,(d)@e", "%2F%25", "Müller 家", "x~y"} {
		folder := strconv.Itoa(i) + "/"
		key, text := folder+name+"/"+name, strings.Repeat("x", i)
		version := put(t, b, key, text)
		wantText(t, b, key, text)
		_, read, _ := bucket.Get(t.Context(), b, key)
		stat, err := b.Stat(t.Context(), key)
		listed := collect(t, b.List(t.Context(), folder+name+"/"))
		if err != nil || len(listed) != 1 || read != version {
			t.Fatalf("%s: wrote %s, read %s, listed %v, %v", key, version, read, listed, err)
		}
		for _, got := range []bucket.Object{stat, listed[0]} {
			if got.Key != key || got.Version != version || got.Size != int64(i) || got.Modified.IsZero() {
				t.Errorf("%s in version %s is described as %+v", key, version, got)
			}
		}
		if got := collect(t, b.Folders(t.Context(), folder)); !slices.Equal(got, []string{name}) {
			t.Errorf("folders = %q, want %q", got, name)
		}
	}
}

func testConditions(t *testing.T, b bucket.Bucket) {
	ctx := t.Context()
	first, err := b.Put(ctx, "k", []byte("1"), bucket.IfUnchanged(""))
	if err != nil {
		t.Fatal(err)
	}
	if second, err := b.Put(ctx, "k", []byte("2"), bucket.IfUnchanged(first)); err != nil || second == first {
		t.Fatalf("version %s became %s, %v", first, second, err)
	}
	for _, unmet := range []bucket.Condition{bucket.IfAbsent(), bucket.IfUnchanged(""), bucket.IfUnchanged(first)} {
		if _, err := b.Put(ctx, "k", []byte("3"), unmet); !errors.Is(err, bucket.ErrConflict) {
			t.Errorf("Put with %v: %v", unmet, err)
		}
	}
	wantText(t, b, "k", "2")
	if err := bucket.Probe(ctx, b, "probes/"); err != nil {
		t.Error(err)
	}
	wantKeys(t, b, "", "k")
}

// increment adds one to a counter as many times as asked, losing none to other writers.
func increment(ctx context.Context, b bucket.Bucket, times int) error {
	for times > 0 {
		text, version, err := bucket.Get(ctx, b, "counter")
		if err != nil && !errors.Is(err, bucket.ErrNotFound) {
			return err
		}
		n, _ := strconv.Atoi(string(text))
		if _, err = b.Put(ctx, "counter", fmt.Appendf(nil, "%04d", n+1), bucket.IfUnchanged(version)); err == nil {
			times--
		} else if !errors.Is(err, bucket.ErrConflict) {
			return err
		}
	}
	return nil
}

func testRacingWriters(t *testing.T, b bucket.Bucket) {
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			if err := increment(t.Context(), b, 10); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	wantText(t, b, "counter", "0040")
}

func testListing(t *testing.T, b bucket.Bucket) {
	keys := []string{"e/h-1/x", "e/h.csv", "e/h/a", "e/h/deep/b", "e/h1/x", "top"}
	for _, key := range slices.Backward(keys) {
		put(t, b, key, key)
	}
	wantKeys(t, b, "", keys...)
	wantKeys(t, b, "e/h/", "e/h/a", "e/h/deep/b")
	wantKeys(t, b, "none/")
	if got := slices.Sorted(slices.Values(collect(t, b.Folders(t.Context(), "e/")))); !slices.Equal(got, []string{"h", "h-1", "h1"}) {
		t.Errorf("folders = %q", got)
	}
	if got := collect(t, b.Folders(t.Context(), "")); !slices.Equal(got, []string{"e"}) {
		t.Errorf("top folders = %q", got)
	}
	if got := slices.Sorted(slices.Values(collect(t, b.Top(t.Context())))); !slices.Equal(got, []string{"e/", "top"}) {
		t.Errorf("at the top are %q", got)
	}
}

func testLongListing(t *testing.T, b bucket.Bucket) {
	const n = 1010 // S3 sends 1,000 at a time
	var writers errgroup.Group
	writers.SetLimit(32)
	for i := range n {
		writers.Go(func() error {
			_, err := b.Put(t.Context(), fmt.Sprintf("e/%04d/x", i), []byte("x"), bucket.Always())
			return err
		})
	}
	if err := writers.Wait(); err != nil {
		t.Fatal(err)
	}
	checkLong(t, n, func(ctx context.Context) iter.Seq2[bucket.Object, error] { return b.List(ctx, "e/") })
	checkLong(t, n, func(ctx context.Context) iter.Seq2[string, error] { return b.Folders(ctx, "e/") })
}

func checkLong[T any](t *testing.T, n int, list func(context.Context) iter.Seq2[T, error]) {
	t.Helper()
	if got := len(collect(t, list(t.Context()))); got != n {
		t.Errorf("listed %d of %d", got, n)
	}
	for range list(t.Context()) {
		break // an iterator that goes on after this panics
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range list(ctx) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("a cancelled listing ended with %v", last)
	}
}

func testUpload(t *testing.T, b bucket.Bucket) {
	for _, size := range []int{0, 10, 17 << 20} { // the last takes two parts on S3
		text := strings.Repeat("u", size)
		if err := b.Upload(t.Context(), "k", strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
		broken := io.MultiReader(bytes.NewReader(make([]byte, size)), iotest.ErrReader(io.ErrUnexpectedEOF))
		if err := b.Upload(t.Context(), "k", broken); err == nil {
			t.Errorf("an upload that broke off after %d bytes succeeded", size)
		}
		wantText(t, b, "k", text)
	}
	wantKeys(t, b, "", "k")
}

func testRemoval(t *testing.T, b bucket.Bucket) {
	for _, key := range []string{"e/h/a", "e/h/deep/b", "e/h1/a", "e/h2/a", "s/h", "s/h1", "s/h2"} {
		put(t, b, key, "x")
	}
	for _, c := range []struct {
		key         string
		keepCurrent bool
		want        int
	}{{"e/h/", false, 2}, {"e/h/", false, 0}, {"s/h", false, 1}, {"s/h", false, 0}, {"s/h1", true, 0}} {
		if got, err := b.Purge(t.Context(), c.key, c.keepCurrent); got != c.want || err != nil {
			t.Errorf("Purge(%s) = %d, %v; want %d", c.key, got, err, c.want)
		}
	}
	if err := b.Delete(t.Context(), "e/h2/a"); err != nil {
		t.Fatal(err)
	}
	wantKeys(t, b, "", "e/h1/a", "s/h1", "s/h2")
	if got := collect(t, b.Folders(t.Context(), "e/")); !slices.Equal(got, []string{"h1"}) {
		t.Errorf("folders = %q: an emptied one should be gone", got)
	}
}

func testBadKeys(t *testing.T, b bucket.Bucket) {
	put(t, b, "a/b", "x")
	for _, key := range []string{"", "/", "/a", "a//b", "../x", "a/../", "./"} {
		if _, err := b.Put(t.Context(), key, nil, bucket.Always()); err == nil {
			t.Errorf("Put(%q) succeeded", key)
		}
		if _, err := b.Purge(t.Context(), key, false); err == nil {
			t.Errorf("Purge(%q) succeeded", key)
		}
	}
	wantKeys(t, b, "", "a/b")
}
