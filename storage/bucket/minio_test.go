//go:build integration

package bucket_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

func TestMinio(t *testing.T) {
	server := storetest.Minio(t)
	conform(t, func(t *testing.T) bucket.Bucket { return server.Bucket(t, rand.Text()) })

	t.Run("wrong secret", func(t *testing.T) {
		options := server.Options()
		options.SecretKey = "mistyped"
		b, err := bucket.Open(server.Location("p"), options)
		if err == nil {
			err = bucket.Probe(t.Context(), b, "probes/")
		}
		if err == nil || !strings.Contains(err.Error(), "AWS_SECRET_ACCESS_KEY") {
			t.Error(err)
		}
	})
}
