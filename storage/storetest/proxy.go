package storetest

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"
)

// Proxy stands before an S3 server, to count, delay, hold or fail its requests.
type Proxy struct {
	S3
	forward http.Handler

	mu        sync.Mutex
	requests  []string
	delay     time.Duration
	intercept func(*http.Request) int
}

// Proxy starts a proxy that passes everything on until it is told otherwise.
func (s S3) Proxy(t testing.TB) *Proxy {
	t.Helper()
	target, err := url.Parse(s.Endpoint)
	if err != nil {
		t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(target) // it keeps the Host header, which is signed
	forward.Transport = &http.Transport{MaxIdleConnsPerHost: 1024, DisableCompression: true}
	forward.ErrorLog = log.New(io.Discard, "", 0)

	p := &Proxy{forward: forward}
	p.S3 = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.requests = append(p.requests, Describe(r))
		delay, intercept := p.delay, p.intercept
		p.mu.Unlock()

		time.Sleep(delay)
		if intercept != nil {
			if status := intercept(r); status != 0 {
				_, _ = io.Copy(io.Discard, r.Body)
				w.WriteHeader(status)
				return
			}
		}
		forward.ServeHTTP(w, r)
	}))
	return p
}

// Describe returns a request as "GET prefix/state/h1" or "LIST prefix/events/h1/".
func Describe(r *http.Request) string {
	if query := r.URL.Query(); query.Has("prefix") {
		return "LIST " + query.Get("prefix")
	}
	return r.Method + " " + strings.TrimPrefix(r.URL.Path, "/"+BucketName+"/")
}

// Requests returns, as Describe does, the requests since the last call.
func (p *Proxy) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := p.requests
	p.requests = nil
	return requests
}

// Delay makes each request wait.
func (p *Proxy) Delay(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.delay = d
}

// Intercept shows each request to f, which may block or change it. A status other than 0 is
// answered in the server's place. Nil ends it.
func (p *Proxy) Intercept(f func(*http.Request) (status int)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.intercept = f
}

// Forward passes an intercepted request to the server, and drops the answer.
func (p *Proxy) Forward(r *http.Request) { p.forward.ServeHTTP(httptest.NewRecorder(), r) }

// Distant returns the address of a TCP proxy that adds delay to each round trip to addr.
func Distant(t testing.TB, addr string, delay time.Duration) string {
	t.Helper()
	listener := listen(t)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client, addr, delay)
		}
	}()
	return listener.Addr().String()
}

func relay(client net.Conn, addr string, delay time.Duration) {
	defer client.Close()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, lateReader{client, delay})
	}()
	_, _ = io.Copy(client, server)
}

type lateReader struct {
	r     io.Reader
	delay time.Duration
}

func (l lateReader) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	time.Sleep(l.delay)
	return n, err
}
