// Package monitor serves hearth's web pages and JSON API, and writes the household page as a file.
package monitor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"time"

	"github.com/hibiken/asynqmon"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/hearth/hearth/jobs"
)

// Options configure a Server.
type Options struct {
	Log *slog.Logger
	// ReadOnly refuses all that would change the store or the queue.
	ReadOnly bool
	// Either of Password and Token lets a visitor in. With neither, a token is made up.
	Password, Token string
}

// Server is the monitor.
type Server struct {
	*jobs.Fleet
	Options
	printedToken string // the one that was made up, if any
	access       *access
	index        *index
	causes       causeCache
	loading      *semaphore.Weighted // bounds the households whose events are in memory
	queues       *asynqmon.HTTPHandler
	inspecting   singleflight.Group
}

// New returns a monitor that is ready to Serve, once.
func New(fleet *jobs.Fleet, o Options) *Server {
	s := &Server{Fleet: fleet, Options: o, index: newIndex(fleet.Store), loading: semaphore.NewWeighted(2)}
	if o.Password == "" && o.Token == "" {
		s.printedToken = rand.Text()
	}
	s.access = newAccess(time.Now, o.Password, o.Token, s.printedToken)
	s.queues = asynqmon.New(asynqmon.Options{RootPath: queuesRoot, RedisConnOpt: fleet.Queue.ConnOpt(), ReadOnly: o.ReadOnly})
	return s
}

// Link returns the address to open. It has the token that was made up, but never a configured one.
func (s *Server) Link(listening net.Addr) string {
	host, port, _ := net.SplitHostPort(listening.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	link := "http://" + net.JoinHostPort(host, port) + "/"
	if s.printedToken != "" {
		link += "?token=" + s.printedToken
	}
	return link
}

// Serve answers requests until ctx ends. It calls ready once the first page would be quick, or
// after a few seconds at most.
func (s *Server) Serve(ctx context.Context, listener net.Listener, ready func()) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer s.queues.Close()
	go s.index.keep(ctx)
	warming, cancel := context.WithTimeout(ctx, 3*time.Second)
	_, _, _ = s.index.get(warming) // the pages will tell of a fault
	cancel()
	ready()

	server := &http.Server{
		Handler:        s.handler(),
		BaseContext:    func(net.Listener) context.Context { return ctx },
		ErrorLog:       slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		ReadTimeout:    15 * time.Second,
		WriteTimeout:   2 * time.Minute,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serving the monitor: %w", err)
	}
	return nil
}

// routes returns all that needs a login, by pattern.
func (s *Server) routes() map[string]http.Handler {
	queues := confine(s.queues, s.Queue.Embedded())
	if runtime.GOOS == "windows" {
		queues = s.page(noQueues)
	}
	return map[string]http.Handler{
		"GET /{$}":               s.page(s.overview),
		"GET /runs":              s.page(s.runs),
		"GET /runs/{run}":        s.page(s.run),
		"GET /households":        s.page(s.households),
		"GET /households/{name}": s.page(s.household),
		"GET /runs/{$}":          http.RedirectHandler("/runs", http.StatusSeeOther),
		"GET /households/{$}":    http.RedirectHandler("/households", http.StatusSeeOther),
		queuesRoot + "/":         queues,

		"POST /runs/{run}/retry":            s.action(s.retry),
		"POST /runs/{run}/cancel":           s.action(s.cancel),
		"POST /households/{name}/reprocess": s.action(s.reprocess),
		"POST /logout":                      http.HandlerFunc(s.logout),

		"GET /api/{$}":                          api(s, apiRoutes),
		"GET /api/runs":                         api(s, s.apiRuns),
		"GET /api/runs/{run}":                   api(s, s.apiRun),
		"GET /api/runs/{run}/failures":          api(s, s.apiFailures),
		"GET /api/runs/{run}/alerts":            api(s, s.apiAlerts),
		"GET /api/households":                   api(s, s.apiHouseholds),
		"GET /api/households/{name}":            api(s, s.apiHousehold),
		"GET /api/households/{name}/{analysis}": api(s, s.apiArtifact),
		"/api/":                                 api(s, apiNotFound),

		"/": s.page(func(*http.Request) (page, error) { return page{}, errNoPage }),
	}
}

func (s *Server) handler() http.Handler {
	private := http.NewServeMux()
	for pattern, handler := range s.routes() {
		private.Handle(pattern, handler)
	}
	public := http.NewServeMux()
	public.Handle("/", s.guard(private))
	public.HandleFunc("GET /login", s.loginForm)
	public.HandleFunc("POST /login", s.login)

	// The largest body is asynqmon's list of the tasks to act on.
	next := http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(public, 1<<20))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", web().sitePolicy)
		h.Set("Cache-Control", "no-store")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}
