package monitor

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
)

const apiPageSize = 1000

// list is a page of a longer list. Next is the address of the page after it, if there is one.
type list[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
}

func apiRoutes(*http.Request) (list[string], error) {
	return list[string]{Items: []string{
		"/api/runs", "/api/runs/{run}", "/api/runs/{run}/failures", "/api/runs/{run}/alerts",
		"/api/households", "/api/households/{name}", "/api/households/{name}/{analysis}",
	}}, nil
}

func apiNotFound(r *http.Request) (struct{}, error) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return struct{}{}, refused{http.StatusMethodNotAllowed, "the API is read-only"}
	}
	return struct{}{}, refused{http.StatusNotFound, "there is no such route: /api/ lists them"}
}

func (s *Server) apiRuns(r *http.Request) (list[*storage.Run], error) {
	runs, p, err := s.listRuns(r)
	if err != nil {
		return list[*storage.Run]{}, err
	}
	return list[*storage.Run]{runs, p.Next()}, nil
}

type runDocument struct {
	*storage.Run
	Causes []storage.Cause `json:"causes"`
}

func (s *Server) apiRun(r *http.Request) (document runDocument, err error) {
	if document.Run, err = s.Store.Run(r.Context(), r.PathValue("run")); err == nil {
		document.Causes, err = s.causes.of(r.Context(), s.Store, document.Run)
	}
	return document, err
}

// runList returns a page of one of a run's lists.
func runList[T any](s *Server, r *http.Request, read func(*pager) ([]T, error)) (list[T], error) {
	if _, err := s.Store.Run(r.Context(), r.PathValue("run")); err != nil {
		return list[T]{}, err
	}
	p, err := newPager(r, apiPageSize)
	if err != nil {
		return list[T]{}, err
	}
	items, err := read(p)
	return list[T]{items, p.Next()}, err
}

func (s *Server) apiFailures(r *http.Request) (list[storage.Outcome], error) {
	return runList(s, r, func(p *pager) ([]storage.Outcome, error) { return s.listFailures(r, p) })
}

func (s *Server) apiAlerts(r *http.Request) (list[storage.Alert], error) {
	return runList(s, r, func(p *pager) ([]storage.Alert, error) {
		return take(p, s.Store.Alerts(r.Context(), r.PathValue("run")), nil)
	})
}

func (s *Server) apiHouseholds(r *http.Request) (list[*entry], error) {
	view, err := s.listHouseholds(r, apiPageSize)
	if err != nil {
		return list[*entry]{}, err
	}
	return list[*entry]{view.Rows, view.Pager.Next()}, nil
}

// apiHousehold returns all of a household's artifacts, by analysis.
func (s *Server) apiHousehold(r *http.Request) (map[analysis.Name]json.RawMessage, error) {
	var experiment string
	if id := r.URL.Query().Get("run"); id != "" {
		run, err := s.Store.Run(r.Context(), id)
		if err != nil {
			return nil, err
		}
		if run.Experiment {
			experiment = id
		}
	}
	documents, err := s.documents(r.Context(), experiment, householdName(r))
	for name, document := range documents {
		if !json.Valid(document) {
			return nil, fmt.Errorf("the stored %s are not JSON: reprocess the household", name)
		}
	}
	return documents, err
}

func (s *Server) apiArtifact(r *http.Request) (json.RawMessage, error) {
	name := analysis.Name(r.PathValue("analysis"))
	if err := name.Validate(); err != nil {
		return nil, refused{http.StatusNotFound, err.Error()}
	}
	documents, err := s.apiHousehold(r)
	if err == nil && documents[name] == nil {
		err = refused{http.StatusNotFound, fmt.Sprintf("no %s have been mined for this household", name)}
	}
	return documents[name], err
}
