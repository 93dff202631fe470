//go:build integration

package main

import (
	"net/http"
	"os/exec"
	"regexp"
	"testing"

	"github.com/hearth/hearth/storage/storetest"
)

func TestDoctorNamesTheSettingAtFault(t *testing.T) {
	minio, redis := storetest.Minio(t), storetest.Redis(t, "--requirepass", "right-secret")
	evicting := storetest.Redis(t, "--requirepass", "right-secret", "--maxmemory-policy", "allkeys-lru")
	careless := minio.Proxy(t)
	careless.Intercept(func(r *http.Request) int {
		if r.Method == http.MethodPut {
			return http.StatusOK
		}
		return 0
	})
	for change, want := range map[string]string{
		"HEARTH_PATIENCE=15s":                                `warn +workers +none is running`,
		"HEARTH_STORE=s3://absent":                           `FAIL +store .*create the bucket`,
		"AWS_ACCESS_KEY_ID=nobody":                           `FAIL +store .*AWS_ACCESS_KEY_ID`,
		"AWS_SECRET_ACCESS_KEY=wrong-secret":                 `FAIL +store .*AWS_SECRET_ACCESS_KEY`,
		"HEARTH_S3_ENDPOINT=http://" + storetest.FreeAddr(t): `FAIL +store .*--s3-endpoint`,
		"HEARTH_S3_ENDPOINT=" + careless.Endpoint:            `FAIL +writing .*conditional`,
		"HEARTH_REDIS_PASSWORD=wrong-secret":                 `FAIL +queue .*--redis-password`,
		"HEARTH_REDIS=redis://" + storetest.FreeAddr(t):      `FAIL +queue .*--redis`,
		"HEARTH_REDIS=" + evicting.URL:                       `FAIL +queue .*maxmemory-policy`,
	} {
		cmd := exec.Command("hearth", "doctor")
		cmd.Env = append(minio.Env("fleet"), "HEARTH_REDIS="+redis.URL, "HEARTH_REDIS_PASSWORD=right-secret", change)
		out, err := cmd.CombinedOutput()
		if !regexp.MustCompile(want).Match(out) || (err != nil) != (want[0] == 'F') || regexp.MustCompile(`-secret\b`).Match(out) {
			t.Errorf("%s: %v; want %s in\n%s", change, err, want, out)
		}
	}
}
