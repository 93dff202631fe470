//go:build integration

package storage

import (
	"crypto/rand"
	"slices"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

func TestOnMinio(t *testing.T) {
	server := storetest.Minio(t)
	t.Run("request budgets", func(t *testing.T) { testRequestBudgets(t, server.S3) })
	t.Run("names", func(t *testing.T) { testNames(t, storeIn(t, server.Bucket(t, "names"))) })
	t.Run("races", func(t *testing.T) {
		testRaces(t, func(t *testing.T) bucket.Bucket { return server.Bucket(t, rand.Text()) })
	})

	t.Run("erasing leaves no version", func(t *testing.T) {
		client, s := server.Client(t), storeIn(t, server.Bucket(t, "v"))
		check(t, addRows(t.Context(), s, "h", "0:a:on")) // from before the bucket had versions
		check(t, client.EnableVersioning(t.Context(), storetest.BucketName))
		check(t, addRows(t.Context(), s, "h1", "1:a:on"))
		for _, rows := range []string{"1:a:on", "2:a:on", "3:a:on"} {
			check(t, addRows(t.Context(), s, "h", rows))
			drop(t, s, "h", "theirs.csv", rows)
			_, err := refresh(t.Context(), s, "h")
			check(t, err)
		}
		removed, err := s.Erase(t.Context(), "h", epoch)
		if check(t, err); removed != (Holdings{Archives: 7, Results: 6}) {
			t.Errorf("removed %+v", removed)
		}
		var left []string
		for version := range client.ListObjectsIter(t.Context(), storetest.BucketName, minio.ListObjectsOptions{Prefix: "v/", Recursive: true, WithVersions: true}) {
			check(t, version.Err)
			left = append(left, version.Key)
		}
		if !slices.Equal(left, []string{"v/" + erasedKey("h"), "v/events/h1/" + generationName(1), "v/state/h"}) {
			t.Errorf("versions left: %q", left)
		}
	})
}
