// Package storetest starts the servers that tests need, on loopback, and stops them when the test
// ends. Minio and Redis run the real programs from PATH, so their callers carry the build tag
// `integration`.
package storetest

import (
	"bufio"
	"context"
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

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/hearth/hearth/storage/bucket"
)

// Process is a server that a test started.
type Process struct {
	Addr string // host:port

	t      testing.TB
	argv   []string
	env    []string
	ready  func() bool
	cmd    *exec.Cmd
	exited chan struct{}
}

// FreeAddr returns a loopback address that nothing listens on.
func FreeAddr(t testing.TB) string {
	t.Helper()
	listener := listen(t)
	defer listener.Close()
	return listener.Addr().String()
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

// Start runs the server, on the address and the files it had before, and waits until it answers.
func (p *Process) Start() {
	p.t.Helper()
	output, err := os.Create(filepath.Join(p.t.TempDir(), "output"))
	if err != nil {
		p.t.Fatal(err)
	}
	defer output.Close()
	cmd, exited := exec.Command(p.argv[0], p.argv[1:]...), make(chan struct{})
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), p.env...), output, output
	if err := cmd.Start(); err != nil {
		p.t.Fatalf("integration tests need %s on PATH: %v", p.argv[0], err)
	}
	p.cmd, p.exited = cmd, exited
	p.t.Cleanup(p.Stop)
	go func() {
		_ = cmd.Wait() // it ends by being killed
		close(exited)
	}()
	for deadline := time.After(2 * time.Minute); !p.ready(); {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		text, _ := os.ReadFile(output.Name())
		p.t.Fatalf("%s did not start:\n%s", p.argv[0], text)
	}
}

// Stop kills the server, as a crash would.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
}

// RedisServer is a redis-server.
type RedisServer struct {
	*Process
	URL string
	dir string
}

// Redis starts a redis-server that keeps its data over Stop and Start. Args are further settings.
func Redis(t testing.TB, args ...string) *RedisServer {
	t.Helper()
	addr, dir := FreeAddr(t), t.TempDir()
	host, port, _ := net.SplitHostPort(addr)
	argv := []string{"redis-server", "--bind", host, "--port", port, "--dir", dir, "--save", "", "--appendonly", "yes", "--appendfsync", "no"}
	p := &Process{Addr: addr, t: t, argv: append(argv, args...), ready: func() bool { return answersPing(addr) }}
	p.Start()
	return &RedisServer{p, "redis://" + addr, dir}
}

func answersPing(addr string) bool {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	fmt.Fprint(conn, "PING\r\n")
	answer, _ := bufio.NewReader(conn).ReadString('\n')
	return strings.HasPrefix(answer, "+PONG") || strings.HasPrefix(answer, "-NOAUTH")
}

// Wipe deletes the data of a stopped server.
func (r *RedisServer) Wipe() {
	r.t.Helper()
	if err := os.RemoveAll(filepath.Join(r.dir, "appendonlydir")); err != nil {
		r.t.Fatal(err)
	}
	_ = os.Remove(filepath.Join(r.dir, "appendonly.aof")) // where Redis 6 keeps it
}

// The credentials of every S3 server here, and the bucket that it starts with.
const (
	AccessKey  = "hearth-test"
	SecretKey  = "hearth-test-secret"
	BucketName = "hearth"
)

// S3 is the URL of an S3 server, or of a proxy before one.
type S3 struct{ Endpoint string }

// Location returns the s3:// URL of a prefix in the server's bucket.
func (S3) Location(prefix string) string { return "s3://" + BucketName + "/" + prefix }

// Options returns how to reach the server.
func (s S3) Options() bucket.S3Options {
	return bucket.S3Options{Endpoint: s.Endpoint, AccessKey: AccessKey, SecretKey: SecretKey}
}

// Env returns the variables that make a hearth process keep its store under a prefix.
func (s S3) Env(prefix string) []string {
	return []string{
		"HEARTH_STORE=" + s.Location(prefix), "HEARTH_S3_ENDPOINT=" + s.Endpoint,
		"AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey,
	}
}

// Bucket returns the objects under a prefix.
func (s S3) Bucket(t testing.TB, prefix string) bucket.Bucket {
	t.Helper()
	b, err := bucket.Open(s.Location(prefix), s.Options())
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// Client returns a client for what a Bucket cannot do, such as turning versioning on.
func (s S3) Client(t testing.TB) *minio.Client {
	t.Helper()
	options := &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: "us-east-1", MaxRetries: 1}
	client, err := minio.New(strings.TrimPrefix(s.Endpoint, "http://"), options)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// MinioServer is a minio process.
type MinioServer struct {
	*Process
	S3
}

// Minio starts a minio server that keeps its data over Stop and Start.
func Minio(t testing.TB) *MinioServer {
	t.Helper()
	addr := FreeAddr(t)
	s3 := S3{"http://" + addr}
	client := s3.Client(t)
	p := &Process{
		Addr: addr, t: t,
		argv: []string{"minio", "server", "--quiet", "--address", addr, "--certs-dir", t.TempDir(), t.TempDir()},
		env: []string{
			"MINIO_ROOT_USER=" + AccessKey, "MINIO_ROOT_PASSWORD=" + SecretKey,
			"MINIO_UPDATE=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_BROWSER=off",
		},
		ready: func() bool {
			err := client.MakeBucket(context.Background(), BucketName, minio.MakeBucketOptions{})
			return err == nil || minio.ToErrorResponse(err).Code == minio.BucketAlreadyOwnedByYou
		},
	}
	p.Start()
	return &MinioServer{p, s3}
}

// FakeS3 starts gofakes3 in this process. It needs no program, and no build tag.
func FakeS3(t testing.TB) S3 {
	t.Helper()
	backend := s3mem.New()
	if err := backend.CreateBucket(BucketName); err != nil {
		t.Fatal(err)
	}
	return serve(t, gofakes3.New(backend).Server())
}

func serve(t testing.TB, handler http.Handler) S3 {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return S3{server.URL}
}
