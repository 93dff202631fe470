//go:build !integration

package jobs

import (
	"testing"

	"github.com/hearth/hearth/storage/storetest"
)

// startServers gives the tests a fake S3 and the embedded queue. With the tag `integration` the
// same tests run on the real servers.
func startServers(t testing.TB) (storetest.S3, *storetest.RedisServer) {
	return storetest.FakeS3(t), &storetest.RedisServer{}
}
