package monitor

import (
	"errors"
	"net/http"
	"time"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/storage"
)

const (
	overviewRows = 6
	// The overview looks back to the last refresh for alerts and runs that are going, but no further than this.
	overviewRuns = 100
	// A Redis that is down must not hold up the page that says so.
	redisPatience = time.Second
)

type overviewView struct {
	Store    string
	Index    *snapshot
	Silent   []*entry
	Last     *runView // the latest complete run over the whole fleet
	Going    []*runView
	Recent   []*runView
	Backlog  int // households of the runs that are going; few of them are in the queue at a time
	Schedule storage.Schedule
	Alerts   []storage.Alert

	Queue      *queueLoad // nil if it could not be read
	QueueError error
	Embedded   bool
}

// Overdue reports whether the scheduler has let its time pass.
func (v *overviewView) Overdue() bool { return time.Since(v.Schedule.Next) > 10*time.Minute }

func (s *Server) overview(r *http.Request) (page, error) {
	ctx := r.Context()
	view := &overviewView{Store: s.Store.String(), Embedded: s.Queue.Embedded()}
	index, fresh, err := s.index.get(ctx)
	if err != nil {
		return page{}, err
	}
	view.Index = index
	if view.Silent, _, err = index.search(showSilent, "", 0, overviewRows); err != nil {
		return page{}, err
	}
	if view.Schedule, err = s.Store.Schedule(ctx); err != nil {
		return page{}, err
	}
	seen := 0
	runs, err := s.Store.RunsUntil(ctx, func(run *storage.Run) bool {
		seen++
		return seen == overviewRuns || seen > overviewRows && index.whole != nil && !run.Started.After(index.whole.Started)
	})
	if err != nil {
		return page{}, err
	}
	for _, run := range runs {
		if v := viewRun(run); !run.Over() {
			view.Going, view.Backlog = append(view.Going, v), view.Backlog+run.Total-run.Settled()
		} else {
			view.Recent = append(view.Recent, v)
		}
		if room := overviewRows - len(view.Alerts); room > 0 && run.Alerts > 0 {
			alerts, err := take(&pager{Number: 1, size: room}, s.Store.Alerts(ctx, run.ID), nil)
			if err != nil {
				return page{}, err
			}
			view.Alerts = append(view.Alerts, alerts...)
		}
	}
	if index.whole != nil {
		view.Last = viewRun(index.whole)
	}
	view.Recent = head(overviewRows, view.Recent)
	view.Queue, view.QueueError = s.queueLoad()
	p := page{Title: "Overview", tab: "Overview", template: "overview", view: view, Live: live(view.Going...)}
	if !fresh {
		p.Live = liveBusy
	}
	return p, nil
}

// queueLoad is the work in Redis, and who takes it.
type queueLoad struct {
	jobs.Backlog
	Workers []jobs.WorkerInfo
}

func (s *Server) queueLoad() (*queueLoad, error) {
	select {
	case result := <-s.inspecting.DoChan("", func() (any, error) { return s.inspect() }):
		return result.Val.(*queueLoad), result.Err
	case <-time.After(redisPatience):
		return nil, errors.New("it does not answer")
	}
}

func (s *Server) inspect() (*queueLoad, error) {
	queues, err := s.Queue.Backlog()
	if err != nil {
		return nil, err
	}
	load := new(queueLoad)
	for _, queue := range queues {
		load.Pending += queue.Pending
		load.Active += queue.Active
		load.Retrying += queue.Retrying
	}
	load.Workers, err = s.Queue.Workers()
	return load, err
}
