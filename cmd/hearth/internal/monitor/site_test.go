package monitor

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

const (
	testToken    = "a-token-for-the-tests"
	testPassword = "a password"
	markup       = `</title></svg><img src=x onerror="console.error(1)">&'`
)

// site is a monitor that is being served.
type site struct {
	*Server
	t   testing.TB
	url string
}

// check ends a test on an error.
func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newSite returns a monitor on a directory and the embedded queue.
func newSite(t testing.TB, o Options) *site { return newSiteOn(t, bucket.NewDir(t.TempDir()), "", o) }

func newSiteOn(t testing.TB, objects bucket.Bucket, redisURL string, o Options) *site {
	store, err := storage.Open(t.Context(), objects)
	check(t, err)
	queue, err := jobs.OpenQueue(jobs.RedisOptions{URL: redisURL})
	check(t, err)
	t.Cleanup(queue.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)

	o.Log = slog.New(slog.DiscardHandler)
	s := &site{New(jobs.New(store, queue, o.Log), o), t, "http://" + listener.Addr().String()}
	s.background(func(ctx context.Context) error { return s.Serve(ctx, listener, func() {}) })
	return s
}

func (s *site) background(work func(context.Context) error) {
	var running sync.WaitGroup
	running.Go(func() {
		if err := work(s.t.Context()); err != nil {
			s.t.Error(err)
		}
	})
	s.t.Cleanup(running.Wait)
}

func (s *site) startWorker() { s.background(s.NewWorker(jobs.WorkerOptions{}).Run) }

// add stores a generated family under a name. One of its channels has markup for a name.
func (s *site) add(name string) {
	log, _ := synth.Fleet{Model: synth.Mixed{}, Seed: 1}.Household(0)
	log.Household, log.Channels.Words[0] = name, markup
	_, err := s.Store.Add(s.t.Context(), storage.Addition{Rows: log})
	check(s.t, err)
}

// spoil gives a household an archive that cannot be read, and returns its key.
func (s *site) spoil(name string) string {
	key := s.Store.EventsFolder(name) + "spoilt.parquet"
	_, err := s.Store.Bucket().Put(s.t.Context(), key, []byte("PAR1 and no more"), bucket.Always())
	check(s.t, err)
	return key
}

func (s *site) wait(id string) *storage.Run {
	run, err := s.Wait(s.t.Context(), id, func(*storage.Run) {})
	check(s.t, err)
	return run
}

func (s *site) refresh(request jobs.Request) *storage.Run {
	run, err := s.Start(s.t.Context(), request)
	check(s.t, err)
	return s.wait(run.ID)
}

type answer struct {
	status int
	header http.Header
	body   string
}

// send makes one request, with headers as pairs of name and value, and follows no redirect.
func (s *site) send(method, path, form string, headers ...string) answer {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(form))
	check(s.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	check(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(s.t, err)
	return answer{response.StatusCode, response.Header, string(body)}
}

// ask makes a request with the token, and fails the test unless the answer has the status and each text.
func (s *site) ask(method, path string, status int, texts ...string) answer {
	s.t.Helper()
	got := s.send(method, path, "", "Authorization", "Bearer "+testToken)
	_, shown, isPage := strings.Cut(got.body, "<main")
	if !isPage {
		shown = got.body
	}
	if got.status != status {
		s.t.Fatalf("%s %s: status %d, want %d: %.600s", method, path, got.status, status, shown)
	}
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			s.t.Errorf("%s %s lacks %q: %.3000s", method, path, text, shown)
		}
	}
	return got
}

func (s *site) get(path string, texts ...string) string {
	s.t.Helper()
	return s.ask(http.MethodGet, path, http.StatusOK, texts...).body
}

// press posts as a button does, and returns where that leads.
func (s *site) press(path string) string {
	s.t.Helper()
	return s.ask(http.MethodPost, path, http.StatusSeeOther).header.Get("Location")
}

// catchUp waits until the index has what the store has.
func (s *site) catchUp() {
	for fresh := false; !fresh; {
		var err error
		_, fresh, err = s.index.get(s.t.Context())
		check(s.t, err)
	}
}
