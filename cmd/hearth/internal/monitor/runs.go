package monitor

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/storage"
)

const (
	runsOnPage    = 25
	rowsOnPage    = 50
	causeExamples = 5
)

// runView is a run with the words that the pages use for it.
type runView struct {
	*storage.Run
	Kind, State, Tone string
}

func viewRun(run *storage.Run) *runView {
	v := &runView{Run: run, Kind: "On demand", State: capital(string(run.Stage)), Tone: "busy"}
	switch {
	case run.Experiment:
		v.Kind = "Experiment"
	case run.Nightly:
		v.Kind = "Nightly"
	case run.All:
		v.Kind = "Whole fleet"
	}
	switch {
	case run.Stage == storage.Cancelled:
		v.Tone = ""
	case run.Stage == storage.Done && !run.Good():
		v.State, v.Tone = "Failed", "bad"
	case run.Stage == storage.Done:
		v.Tone = "good"
	case run.Cancel:
		v.State, v.Tone = "Cancelling", "warn"
	case !run.Held(time.Now()):
		v.State, v.Tone = "Waiting", "warn"
	}
	return v
}

// Share returns n as a part of the run's households.
func (v *runView) Share(n int) float64 { return float64(n) / float64(max(v.Total, 1)) }

// Refreshed returns the number of households that did not fail.
func (v *runView) Refreshed() int { return v.Mined + v.Unchanged }

// Took returns how long the run has been going, or went.
func (v *runView) Took() time.Duration {
	if v.Over() {
		return max(v.Finished.Sub(v.Started), time.Millisecond)
	}
	return time.Since(v.Started)
}

// live returns how often a page that shows the runs should look again.
func live(runs ...*runView) int {
	for _, run := range runs {
		if !run.Over() {
			return liveBusy
		}
	}
	return liveIdle
}

func (s *Server) listRuns(r *http.Request) ([]*storage.Run, *pager, error) {
	p, err := newPager(r, runsOnPage)
	if err != nil {
		return nil, nil, err
	}
	runs, err := s.Store.Runs(r.Context(), p.end()+1)
	return cut(p, runs), p, err
}

func (s *Server) runs(r *http.Request) (page, error) {
	runs, p, err := s.listRuns(r)
	view := struct {
		Runs  []*runView
		Pager *pager
	}{Pager: p}
	for _, run := range runs {
		view.Runs = append(view.Runs, viewRun(run))
	}
	return page{Title: "Runs", tab: "Runs", template: "runs", view: view, Live: live(view.Runs...)}, err
}

type runPage struct {
	*runView
	CanAct bool
	Causes []storage.Cause
	// One of the two lists is shown, a page at a time.
	Lists      []link
	Cause      string
	Households []*entry
	AlertList  []storage.Alert
	Pager      *pager
	Cut        int // the length at which the list ends early, if this is its last page
}

// Link returns the address of a household's page, with this run's results if it is an experiment.
func (v *runPage) Link(household string) string {
	if v.Experiment {
		return householdURL(household, "", url.Values{"run": {v.ID}})
	}
	return householdURL(household, "", nil)
}

func (s *Server) run(r *http.Request) (page, error) {
	ctx, query := r.Context(), r.URL.Query()
	run, err := s.Store.Run(ctx, r.PathValue("run"))
	if err != nil {
		return page{}, err
	}
	view := &runPage{runView: viewRun(run), CanAct: !s.ReadOnly, Cause: query.Get("cause")}
	if view.Pager, err = newPager(r, rowsOnPage); err != nil {
		return page{}, err
	}
	if view.Causes, err = s.causes.of(ctx, s.Store, run); err != nil {
		return page{}, err
	}

	show := query.Get("show")
	view.Lists = []link{
		{"Households", count(run.Settled()), "?#list", show != "failed" && show != "alerts"},
		{"Failed", count(run.Failed), "?show=failed#list", show == "failed"},
		{"Alerts", count(run.Alerts), "?show=alerts#list", show == "alerts"},
	}
	var outcomes []storage.Outcome
	switch show {
	case "alerts":
		view.AlertList, err = take(view.Pager, s.Store.Alerts(ctx, run.ID), nil)
	case "failed":
		outcomes, err = s.listFailures(r, view.Pager)
	default:
		// A later page would have to read all that comes before it, and the index finds a name faster.
		view.Pager.Number = min(view.Pager.Number, storage.ShardSize/rowsOnPage)
		outcomes, err = take(view.Pager, s.Store.Outcomes(ctx, run.ID), nil)
		if view.Pager.more && view.Pager.end() == storage.ShardSize {
			view.Pager.more, view.Cut = false, storage.ShardSize
		}
	}
	for _, o := range outcomes {
		view.Households = append(view.Households, newEntry(o))
	}
	p := page{Title: "Run " + run.ID, tab: "Runs", template: "run", view: view}
	if !run.Over() {
		p.Live = liveBusy
	}
	return p, err
}

// listFailures returns a page of a run's failures: those of ?cause=, or all.
func (s *Server) listFailures(r *http.Request, p *pager) ([]storage.Outcome, error) {
	cause := r.URL.Query().Get("cause")
	return take(p, s.Store.Failures(r.Context(), r.PathValue("run")), func(o storage.Outcome) bool {
		return cause == "" || o.Cause == cause
	})
}

func (s *Server) retry(r *http.Request) (string, error) {
	run, err := s.Retry(r.Context(), r.PathValue("run"))
	if err != nil {
		return "", err
	}
	return "/runs/" + run.ID, nil
}

func (s *Server) cancel(r *http.Request) (string, error) {
	_, err := jobs.Cancel(r.Context(), s.Store, r.PathValue("run"))
	if errors.Is(err, jobs.ErrOver) { // it ended after the page was drawn, as the page will now say
		err = nil
	}
	return "/runs/" + r.PathValue("run"), err
}

// causeCache saves reading all of a run's failures for each look at it: on a bad night they are
// the whole fleet.
type causeCache struct {
	mu     sync.Mutex
	run    string
	at     progress
	causes []storage.Cause
}

func (c *causeCache) of(ctx context.Context, store *storage.Store, run *storage.Run) ([]storage.Cause, error) {
	if run.Failed == 0 {
		return []storage.Cause{}, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.run != run.ID || c.at != progressOf(run) {
		causes, err := store.Causes(ctx, run.ID, causeExamples)
		if err != nil {
			return nil, err
		}
		c.run, c.at, c.causes = run.ID, progressOf(run), causes
	}
	return c.causes, nil
}
