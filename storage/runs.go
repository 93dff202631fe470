package storage

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hearth/hearth/storage/bucket"
)

// ErrNoRun means that the store has no run of that name.
var ErrNoRun = errors.New("no such run")

// Stage says how far a run has come.
type Stage string

// The stages, in order. Only a scheduler's runs ingest and export.
const (
	Ingesting Stage = "ingesting"
	Listing   Stage = "listing"
	Mining    Stage = "mining"
	Exporting Stage = "exporting"
	Done      Stage = "done"
	Cancelled Stage = "cancelled"
)

// Counts says what became of a number of households.
type Counts struct {
	Mined     int `json:"mined"`
	Unchanged int `json:"unchanged"`
	Failed    int `json:"failed"`
	Silent    int `json:"silent"`         // among the three above
	Gone      int `json:"gone,omitempty"` // erased before their turn; among the unchanged
	Alerts    int `json:"alerts"`
}

// Settled returns how many households have an outcome.
func (c Counts) Settled() int { return c.Mined + c.Unchanged + c.Failed }

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Mined += other.Mined
	c.Unchanged += other.Unchanged
	c.Failed += other.Failed
	c.Silent += other.Silent
	c.Gone += other.Gone
	c.Alerts += other.Alerts
}

// Run is a run's record. When it is done, Total = Mined + Unchanged + Failed.
type Run struct {
	Schema int    `json:"schema"`
	ID     string `json:"id"`
	Stage  Stage  `json:"stage"`
	Total  int    `json:"total"`
	Counts

	Started  time.Time `json:"started"`
	Began    time.Time `json:"began,omitzero"` // mining
	Updated  time.Time `json:"updated"`
	Finished time.Time `json:"finished,omitzero"`
	Problems []string  `json:"problems,omitempty"` // of the run as a whole, such as a failed export

	Nightly    bool            `json:"nightly"`    // started by a scheduler
	All        bool            `json:"all"`        // covers the whole fleet
	Force      bool            `json:"force"`      // mines unchanged households too
	Experiment bool            `json:"experiment"` // has its own settings, and writes only under runs/<id>/
	Export     bool            `json:"export,omitempty"`
	Embedded   bool            `json:"embedded,omitempty"` // was started with no Redis
	Settings   json.RawMessage `json:"settings"`

	// Nonce tells a nightly run from another store's, which has the same name.
	Nonce string `json:"nonce,omitempty"`

	Cancel bool      `json:"cancel,omitempty"` // asks the owner to stop
	Owner  string    `json:"owner,omitempty"`
	Lease  time.Time `json:"lease,omitzero"` // until then, no other process may take the run

	Shards     int        `json:"shards"` // of the roster
	Checkpoint Checkpoint `json:"checkpoint"`
	Posted     int        `json:"posted,omitempty"` // the shards whose alerts a webhook has taken
	Erased     int        `json:"erased,omitempty"` // names taken out since

	version bucket.Version // of the record, as read or last changed
}

// Checkpoint is the leading shards of a run whose outcomes are all in the store.
type Checkpoint struct {
	Shards int `json:"shards"`
	Counts
}

// Over reports whether the run is done or cancelled.
func (r *Run) Over() bool { return r.Stage == Done || r.Stage == Cancelled }

// Complete reports whether every household of the run has its outcome in the store.
func (r *Run) Complete() bool { return r.Stage == Done || r.Stage == Exporting }

// Good reports whether the run did its job: it is done, with no problem of its own, and most of
// its households did not fail.
func (r *Run) Good() bool { return r.Stage == Done && len(r.Problems) == 0 && 2*r.Failed <= r.Total }

// Held reports whether some process is driving the run.
func (r *Run) Held(now time.Time) bool { return now.Before(r.Lease) }

// Rate returns the households settled in a second, on average.
func (r *Run) Rate() float64 {
	if spent := r.Updated.Sub(r.Began).Seconds(); spent > 0 && !r.Began.IsZero() {
		return float64(r.Settled()) / spent
	}
	return 0
}

// Left estimates the time until every household is settled. It is zero if that is not known.
func (r *Run) Left() time.Duration {
	if r.Stage != Mining || r.Rate() == 0 {
		return 0
	}
	return time.Duration(float64(r.Total-r.Settled()) / r.Rate() * float64(time.Second))
}

// A run's name starts with a time in UTC: when it was asked for, or when it was due.
const runTimeLayout = "20060102-150405"

// runName matches what NewRunID and NightlyRunID give. Any other folder in runs/ is someone else's.
var runName = regexp.MustCompile(`^\d{8}-\d{6}-(nightly|\d{3}[a-z2-7]{4})$`)

// NewRunID names an on-demand run.
func NewRunID(now time.Time) string {
	return fmt.Sprintf("%s-%03d%s", now.UTC().Format(runTimeLayout), now.Nanosecond()/1e6, strings.ToLower(rand.Text()[:4]))
}

// NightlyRunID names the run that is due at a time. Every scheduler arrives at the same name.
func NightlyRunID(due time.Time) string { return due.UTC().Format(runTimeLayout) + "-nightly" }

func runFolder(id string) string    { return runsRoot + id + "/" }
func runRecordKey(id string) string { return runFolder(id) + "record.json" }

// CreateRun writes a new run's record, or returns bucket.ErrConflict if the name is taken.
func (s *Store) CreateRun(ctx context.Context, run *Run) (err error) {
	run.Schema = schema
	run.version, err = s.putRunFile(ctx, runRecordKey(run.ID), run, bucket.IfAbsent())
	return err
}

// Run reads a run's record, or returns ErrNoRun.
func (s *Store) Run(ctx context.Context, id string) (run *Run, err error) {
	if runName.MatchString(id) {
		run = new(Run)
		run.version, err = s.getDocument(ctx, runRecordKey(id), run)
		if err != nil && !errors.Is(err, bucket.ErrNotFound) {
			return nil, err
		}
		if run.ID == id { // else there is no record, or hearth did not write it
			return run, nil
		}
	}
	return nil, fmt.Errorf("%w in %s: %q", ErrNoRun, s.bucket, id)
}

// UpdateRun applies change to a run's record, and again if another writer came between. An error
// from change leaves the record as it is.
func (s *Store) UpdateRun(ctx context.Context, id string, change func(*Run) error) (*Run, error) {
	return s.UpdateKnownRun(ctx, &Run{ID: id}, change)
}

// UpdateKnownRun is UpdateRun for a caller that has the record. If that is still the latest, it
// takes one request rather than two. Known itself is not changed.
func (s *Store) UpdateKnownRun(ctx context.Context, known *Run, change func(*Run) error) (_ *Run, err error) {
	run := new(*known)
	run.Problems = slices.Clone(run.Problems)
	for ; ; run.version = "" {
		if run.version == "" {
			if run, err = s.Run(ctx, known.ID); err != nil {
				return nil, err
			}
		}
		if err := change(run); err != nil {
			return run, err
		}
		if run.version, err = s.putRunFile(ctx, runRecordKey(run.ID), run, bucket.IfUnchanged(run.version)); !errors.Is(err, bucket.ErrConflict) {
			return run, err
		}
	}
}

// RunIDs returns the names of the runs, in descending order. A run that is just being created has a
// name but no record.
func (s *Store) RunIDs(ctx context.Context) ([]string, error) {
	var ids []string
	for id, err := range s.bucket.Folders(ctx, runsRoot) {
		if err != nil {
			return nil, err
		}
		if runName.MatchString(id) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	slices.Reverse(ids)
	return ids, nil
}

// Runs returns the runs that started last, newest first: at most limit, or all if it is zero.
func (s *Store) Runs(ctx context.Context, limit int) ([]*Run, error) {
	return s.RunsUntil(ctx, func(*Run) bool { limit--; return limit == 0 })
}

// RunsUntil returns the runs from the newest back to the first for which last is true.
func (s *Store) RunsUntil(ctx context.Context, last func(*Run) bool) ([]*Run, error) {
	briefs, err := s.runBriefs(ctx)
	if err != nil {
		return nil, err
	}
	runs := []*Run{}
	for run, err := range s.ReadRuns(ctx, idsOf(briefs)) {
		if err != nil {
			return nil, err
		}
		if runs = append(runs, run); last(run) {
			break
		}
	}
	return runs, nil
}

// ReadRuns yields the records of those runs that have one, in order. It goes on after an error.
func (s *Store) ReadRuns(ctx context.Context, ids []string) iter.Seq2[*Run, error] {
	return func(yield func(*Run, error) bool) {
		for run, err := range readAhead(ctx, len(ids), func(ctx context.Context, i int) (*Run, error) { return s.Run(ctx, ids[i]) }) {
			if !errors.Is(err, ErrNoRun) && !yield(run, err) {
				return
			}
		}
	}
}

func (r *Run) schemaOf() int { return r.Schema }
