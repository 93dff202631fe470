package monitor

import (
	"cmp"
	"encoding/json"
	"errors"
	"html/template"
	"io"
	"net/http"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/storage"
)

// How many seconds lie between two looks at a page that keeps itself current.
const (
	liveBusy = 1
	liveIdle = 10
)

// page is a template with its view, and what the frame around it needs.
type page struct {
	Title    string
	Live     int // seconds; 0 if the page stays as it is
	Tabs     []link
	ReadOnly bool
	Body     template.HTML

	tab, template string
	view          any
}

// refused is an error that is the request's fault.
type refused struct {
	status int
	text   string
}

func (e refused) Error() string { return e.text }

var (
	errNoPage   = refused{http.StatusNotFound, "there is nothing at this address"}
	errReadOnly = refused{http.StatusForbidden, "this monitor is read-only"}
)

// statusOf returns the HTTP status for an error, and logs one that is no fault of the request.
func (s *Server) statusOf(r *http.Request, err error) int {
	var known refused
	switch {
	case errors.As(err, &known):
		return known.status
	case errors.Is(err, storage.ErrErased):
		return http.StatusGone
	case errors.Is(err, storage.ErrUnknown), errors.Is(err, storage.ErrNoRun):
		return http.StatusNotFound
	case errors.Is(err, jobs.ErrNoneFailed):
		return http.StatusConflict
	case r.Context().Err() == nil:
		s.Log.Error("a request failed", "route", r.Pattern, "error", err)
	}
	return http.StatusInternalServerError
}

func (s *Server) page(build func(*http.Request) (page, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p, err := build(r); err != nil {
			s.fail(w, r, err)
		} else {
			s.write(w, http.StatusOK, s.framed(p))
		}
	})
}

// action handles a button: it does something, and sends the visitor to see the result.
func (s *Server) action(do func(*http.Request) (next string, err error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.ReadOnly {
			s.fail(w, r, errReadOnly)
		} else if next, err := do(r); err != nil {
			s.fail(w, r, err)
		} else {
			http.Redirect(w, r, next, http.StatusSeeOther)
		}
	})
}

type problem struct{ Title, Text string }

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	status := s.statusOf(r, err)
	title := cmp.Or(map[int]string{http.StatusNotFound: "Not found", http.StatusGone: "Erased"}[status], "That did not work")
	s.write(w, status, s.framed(page{Title: title, template: "problem", view: problem{title, capital(err.Error())}}))
}

func (s *Server) framed(p page) page {
	p.ReadOnly = s.ReadOnly
	p.Tabs = []link{
		{Label: "Overview", URL: "/"}, {Label: "Runs", URL: "/runs"},
		{Label: "Households", URL: "/households"}, {Label: "Queues", URL: queuesRoot + "/"},
	}
	for i := range p.Tabs {
		p.Tabs[i].Current = p.Tabs[i].Label == p.tab
	}
	return p
}

func (s *Server) write(w http.ResponseWriter, status int, p page) {
	var whole template.HTML
	var err error
	if p.Body, err = render(p.template, p.view); err == nil {
		whole, err = render("site", p)
	}
	if err != nil {
		s.Log.Error("a page could not be drawn", "error", err)
		http.Error(w, "The page could not be drawn.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, string(whole)) // fails only if the visitor has gone
}

type apiError struct {
	Error string `json:"error"`
}

func api[T any](s *Server, get func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if value, err := get(r); err != nil {
			writeJSON(w, s.statusOf(r, err), apiError{err.Error()})
		} else {
			writeJSON(w, http.StatusOK, value)
		}
	})
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // as in write
}
