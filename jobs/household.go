package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/hibiken/asynq"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
)

// The causes that failures are grouped by, with storage.CauseUnknown.
const (
	causeArchive   = "unreadable archive"
	causeData      = "unusable stored data"
	causeSettings  = "settings that this worker cannot use"
	causeAnalysis  = "the analysis refused the household"
	causePanic     = "a bug in hearth (panic)"
	causeStore     = "the store kept failing"
	causeAbandoned = "its worker kept dying or timing out"
)

// hopeless is a failure that trying again cannot mend.
type hopeless struct {
	cause string
	error
}

// causeOf returns the cause of a failure, and whether it may pass.
func causeOf(err error) (cause string, passing bool) {
	var h hopeless
	switch {
	case errors.As(err, &h):
		return h.cause, false
	case errors.Is(err, storage.ErrUnknown):
		return storage.CauseUnknown, false
	case errors.As(err, new(*archive.ContentError)):
		return causeArchive, false
	case errors.As(err, new(*storage.DataError)):
		return causeData, false
	}
	return causeStore, true
}

// handleHousehold reports a household's outcome, or returns an error to have it tried again. A
// failure for good is an outcome like any other: asynq's archive would keep only 10,000.
func (w *Worker) handleHousehold(ctx context.Context, t task) error {
	queue, _ := asynq.GetQueueName(ctx)
	a := &attempt{Worker: w, task: t, queue: queue, status: storage.StatusUnchanged}
	err := a.refresh(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r := report{Shard: t.Shard, Erased: errors.Is(err, storage.ErrErased), Outcome: a.outcome()}
	if err != nil && !r.Erased && !errors.Is(err, storage.ErrSuperseded) {
		cause, passing := causeOf(err)
		if retried, _ := asynq.GetRetryCount(ctx); passing && retried < retries {
			w.metrics.retries.Inc()
			w.log.Warn("a household will be tried again", "run", t.Run, "household", t.Household, "error", err)
			return err
		}
		r.Status, r.Cause, r.Error = storage.StatusFailed, cause, err.Error()
		w.log.Warn("a household failed", "run", t.Run, "household", t.Household, "cause", cause, "error", err)
	}
	w.metrics.outcomes.WithLabelValues(string(r.Status)).Inc()
	return w.insist(ctx, func() error { return w.Queue.pushReport(ctx, t.runKey(), r) })
}

// attempt is one delivery of a household's task.
type attempt struct {
	*Worker
	task
	queue string

	status storage.Status
	memo   memo // as it stands in the store, or an experiment's
	lap    time.Time
}

func (a *attempt) refresh(ctx context.Context) (err error) {
	defer func() {
		if value := recover(); value != nil {
			a.log.Error("panic", "run", a.task.Run, "household", a.Household, "stack", string(debug.Stack()))
			err = hopeless{causePanic, fmt.Errorf("panic: %v", value)}
		}
	}()
	var settings analysis.Settings
	if err := decodeStrictly(a.Settings, &settings); err != nil {
		return hopeless{causeSettings, fmt.Errorf("%w: upgrade the worker", err)}
	}
	a.lap = time.Now()
	return a.Store.Visit(ctx, a.Household, func(h *storage.Household) error {
		a.passed("check")
		a.status, a.memo = storage.StatusUnchanged, memo{}
		if a.Experiment {
			return a.mine(ctx, h, settings, memo{})
		}
		if len(h.State.Mined.Summary) > 0 && json.Unmarshal(h.State.Mined.Summary, &a.memo) != nil {
			a.memo, a.Force = memo{}, true // mining writes a sound one
		}
		if h.Contended {
			// This attempt may have replaced an artifact of a later run with other settings.
			present, err := ReadSettings(ctx, a.Store)
			if errors.As(err, new(*bucket.Error)) {
				return err
			} else if err == nil && present.Digest() != settings.Digest() {
				settings, a.Started = present, a.now()
			}
		}
		digest, repeat := settings.Digest(), a.memo.Run == a.task.Run
		if h.State.Mined.Asked.After(a.Started) && h.State.Mined.Settings != digest {
			return storage.ErrSuperseded
		}
		last, confirmed, err := confirmAlerts(ctx, a.Store, a.memo, a.task)
		if err != nil {
			return err
		}
		if a.Force && !repeat || !h.Unchanged(digest, a.now()) {
			return a.mine(ctx, h, settings, last)
		}
		if repeat {
			a.status = storage.StatusMined
		}
		if next, news := last.withSilence(a.task, a.now()); news || confirmed {
			return a.commit(ctx, h, nil, next, h.State.Mined)
		}
		return nil
	})
}

// What a household takes in memory at the peak of being loaded and mined, roughly.
const (
	householdBytes = 128 << 10
	eventBytes     = 100
)

// mine stores the household's artifacts, and the memo that follows last.
func (a *attempt) mine(ctx context.Context, h *storage.Household, settings analysis.Settings, last memo) error {
	// The number of events is known only from the archives, and those may be large themselves.
	release, err := a.reserve(ctx, a.fetching, h.Bytes())
	if err != nil {
		return err
	}
	defer release()
	events, err := h.Fetch(ctx)
	if err != nil {
		return err
	}
	a.passed("fetch")
	found, err := a.compute(ctx, h, settings, householdBytes+events*eventBytes)
	if err != nil {
		return err
	}
	if a.Experiment {
		if err = h.CommitExperiment(ctx, a.task.Run, found.documents); err == nil {
			a.memo = memo{Summary: found.summary}
		}
	} else {
		mined := storage.Mined{Settings: settings.Digest(), Asked: a.Started, StaleAt: found.staleAt}
		err = a.commit(ctx, h, found.documents, last.after(a.task, found), mined)
	}
	a.passed("write")
	a.status = storage.StatusMined
	return err
}

// compute decodes and mines a household. Few do so at once, so that memory holds the stored bytes
// of many households but the events of only a few.
func (a *attempt) compute(ctx context.Context, h *storage.Household, settings analysis.Settings, size int64) (*findings, error) {
	cores := a.cores[a.queue]
	if err := cores.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer cores.Release(1)
	release, err := a.reserve(ctx, a.mining, size)
	if err != nil {
		return nil, err
	}
	defer release()
	a.passed("wait")
	log, err := h.Load(ctx)
	if err != nil {
		return nil, err
	}
	a.passed("decode")
	found, err := a.analyse(log, h.State.Stored(log), settings, a.memo.Memory, a.now())
	if err != nil {
		return nil, hopeless{causeAnalysis, err}
	}
	a.passed("mine")
	found.summary.Rejected = int(h.Report.Rejected)
	return found, nil
}

// reserve waits for size bytes of a budget. What is larger than the budget takes all of it, and
// so goes alone. An ordinary household in the express queue does not wait behind the others.
func (a *attempt) reserve(ctx context.Context, b budget, size int64) (release func(), err error) {
	if size = min(size, b.size); a.queue == expressQueue && size < b.size/expressSlots {
		return func() {}, nil
	}
	return func() { b.Release(size) }, b.Acquire(ctx, size)
}

func (a *attempt) commit(ctx context.Context, h *storage.Household, documents map[string][]byte, next memo, mined storage.Mined) (err error) {
	if mined.Summary, err = json.Marshal(next); err != nil {
		return err
	}
	if err = h.Commit(ctx, documents, mined); err == nil {
		a.memo = next
	}
	return err
}

// passed records the time since the last stage ended.
func (a *attempt) passed(stage string) {
	now := time.Now()
	a.metrics.stages.WithLabelValues(stage).Observe(now.Sub(a.lap).Seconds())
	a.lap = now
}

func (a *attempt) outcome() storage.Outcome {
	now := a.now().UTC()
	o := storage.Outcome{
		Household: a.Household, Status: a.status, At: now, Summary: a.memo.Summary,
		Silent: a.memo.silent(now), SilentChannels: a.memo.SilentChannels,
	}
	for _, told := range a.memo.Told {
		if told.Run == a.task.Run {
			o.Alerts = append(o.Alerts, told.Alert)
		}
	}
	return o
}
