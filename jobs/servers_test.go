//go:build integration

package jobs

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/storetest"
)

func startServers(t testing.TB) (storetest.S3, *storetest.RedisServer) {
	return storetest.Minio(t).S3, storetest.Redis(t)
}

// survives runs a fleet through a fault that begins when a third of it is done. The fault calls
// resume to let the workers go on.
func (r *rig) survives(fault func(resume func())) {
	r.t.Helper()
	r.fill(90)
	hook, held := r.after(30)
	r.pace.retry = 100 * time.Millisecond
	r.work(hook)
	r.work(hook)
	run := r.start(everyone)
	<-held.reached
	fault(held.open)
	r.expect(r.finish(run), 90, 0, 0)
}

func TestRedisRestartsWithoutItsData(t *testing.T) {
	r := newRig(t)
	r.survives(func(resume func()) {
		r.redis.Stop()
		r.redis.Wipe()
		resume()
		time.Sleep(time.Second)
		r.redis.Start()
	})
}

func TestRedisRestartsWithItsData(t *testing.T) {
	r := newRig(t)
	r.survives(func(resume func()) {
		r.redis.Stop()
		resume()
		time.Sleep(time.Second)
		r.redis.Start()
	})
}

func TestRedisIsFlushed(t *testing.T) {
	r := newRig(t)
	r.survives(func(resume func()) {
		check(r.Queue.redis.FlushAll(r.ctx).Err())
		resume()
	})
}

func TestS3IsDownForLongerThanALease(t *testing.T) {
	r := newRig(t)
	minio := storetest.Minio(t)
	r.direct = must(storage.Open(r.ctx, minio.Bucket(t, "fleet")))
	r.Store = r.direct
	r.survives(func(resume func()) {
		minio.Stop()
		resume()
		time.Sleep(3 * r.pace.lease)
		minio.Start()
	})
}

func TestS3Answers503(t *testing.T) {
	r := newRig(t)
	r.survives(func(resume func()) {
		r.s3.Intercept(func(*http.Request) int { return http.StatusServiceUnavailable })
		resume()
		time.Sleep(3 * r.pace.lease)
		r.s3.Intercept(nil)
	})
}

func TestS3IsSlow(t *testing.T) {
	r := newRig(t)
	r.survives(func(resume func()) {
		r.s3.Delay(2 * r.pace.lease / 3) // so that no lease can be renewed
		resume()
		time.Sleep(3 * r.pace.lease)
		r.s3.Delay(100 * time.Millisecond)
	})
}

func TestMoreFailuresThanAsynqWouldKeep(t *testing.T) {
	r := newRig(t)
	r.Store, r.pace.lease = r.direct, 15*time.Second
	names := r.fill(5)
	const failures = 10_100
	for i := range failures {
		names = append(names, fmt.Sprintf("missing-%05d", i))
	}
	r.workWith(WorkerOptions{})
	deepest := 0
	run := must(r.Wait(r.ctx, r.start(only(names...)).ID, func(*storage.Run) {
		b := must(r.Queue.Backlog())[1]
		deepest = max(deepest, b.Pending)
	}))
	r.expect(r.finish(run), 5, 0, failures)
	// A task that ends just as it is being chased is queued once more, beyond the depth.
	if again := must(r.RetryRequest(r.ctx, run.ID)); len(again.Households) != failures || deepest > 2*queueDepth {
		t.Errorf("%d failures are on record, and the queue held %d tasks", len(again.Households), deepest)
	}
}

func (r *rig) worksWith(options RedisOptions) {
	r.t.Helper()
	r.Queue = must(OpenQueue(options))
	r.t.Cleanup(r.Queue.Close)
	r.eventually("Redis passed its check", func() bool { return r.Queue.Check(r.ctx) == nil })
	r.fill(3)
	r.work()
	r.expect(r.run(everyone), 3, 0, 0)
}

func expectRefusal(t *testing.T, options RedisOptions, want string) {
	t.Helper()
	queue := must(OpenQueue(options))
	defer queue.Close()
	if err := queue.Check(t.Context()); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
		t.Errorf("%+v gave %v, want a word of %s and none of the password", options, err, want)
	}
}

func TestRedisWithAPasswordAndTLS(t *testing.T) {
	r := newRig(t)
	borrowed := httptest.NewTLSServer(nil) // its certificate is for 127.0.0.1
	borrowed.Close()
	dir, secure := t.TempDir(), storetest.FreeAddr(t)
	cert, key := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	check(os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: borrowed.Certificate().Raw}), 0o600))
	check(os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(borrowed.TLS.Certificates[0].PrivateKey))}), 0o600))
	_, port, _ := net.SplitHostPort(secure)
	storetest.Redis(t, "--requirepass", "open sesame/", "--tls-port", port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no")

	expectRefusal(t, RedisOptions{URL: "rediss://" + secure, Password: "open sesame/"}, "--redis-ca")
	expectRefusal(t, RedisOptions{URL: "rediss://:sesame@" + secure, CAFile: cert}, "--redis-password")
	expectRefusal(t, RedisOptions{URL: "rediss://" + secure, CAFile: cert}, "--redis-password")
	expectRefusal(t, RedisOptions{URL: storetest.Redis(t, "--maxmemory-policy", "allkeys-lru").URL}, "noeviction")
	r.worksWith(RedisOptions{URL: "rediss://" + secure + "/2", Password: "open sesame/", CAFile: cert})
}

func TestSentinelFailsOver(t *testing.T) {
	r := newRig(t)
	login := []string{"--requirepass", "sesame", "--masterauth", "sesame", "--repl-diskless-sync-delay", "0"}
	primary := storetest.Redis(t, login...)
	host, port, _ := net.SplitHostPort(primary.Addr)
	replica := storetest.Redis(t, append(login, "--replicaof", host, port)...)
	follower := must(OpenQueue(RedisOptions{URL: replica.URL, Password: "sesame"}))
	defer follower.Close()
	r.eventually("the replica caught up", func() bool {
		return strings.Contains(follower.redis.Info(r.ctx).Val(), "master_link_status:up")
	})

	sentinel, config := storetest.FreeAddr(t), filepath.Join(t.TempDir(), "sentinel.conf")
	_, sentinelPort, _ := net.SplitHostPort(sentinel)
	check(os.WriteFile(config, fmt.Appendf(nil, "bind %s\nport %s\nsentinel monitor main %[1]s %[3]s 1\nsentinel auth-pass main sesame\n"+
		"sentinel down-after-milliseconds main 2000\nsentinel failover-timeout main 5000\n", host, sentinelPort, port), 0o600))
	r.background(func(ctx context.Context) { _ = exec.CommandContext(ctx, "redis-server", config, "--sentinel").Run() })

	r.worksWith(RedisOptions{URL: "redis-sentinel://" + sentinel + "," + storetest.FreeAddr(t) + "/1?master=main", Password: "sesame"})
	expectRefusal(t, RedisOptions{URL: "redis://" + sentinel}, "redis-sentinel://")
	primary.Stop()
	run, _ := r.Start(r.ctx, Request{All: true, Force: true}) // it is in the store even if Redis is away
	r.expect(r.finish(run), 3, 0, 0)
}
