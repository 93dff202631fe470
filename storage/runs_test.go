package storage

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hearth/hearth/storage/bucket"
)

// runBook writes runs of one shard. Run n starts on day n of 2025.
type runBook struct {
	*testing.T
	*Store
}

func newRunBook(t *testing.T) runBook {
	s, err := Open(t.Context(), bucket.NewDir(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	return runBook{t, s}
}

func runDay(n int) time.Time { return time.Date(2025, 1, n, 0, 0, 0, 0, time.UTC) }

func (b runBook) ok(err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

// write stores a run in which each household was reached on the given day.
func (b runBook) write(n int, run Run, reached map[string]int) string {
	if run.ID = NewRunID(runDay(n)); run.Nightly {
		run.ID = NightlyRunID(runDay(n))
	}
	var names []string
	var outcomes []Outcome
	for name, day := range reached {
		o := Outcome{Household: name, Status: StatusMined, At: runDay(day)}
		if name == "typo" {
			o.Status, o.Cause = StatusFailed, CauseUnknown
		}
		names, outcomes = append(names, name), append(outcomes, o)
	}
	b.ok(b.PutRoster(b.Context(), run.ID, 0, names))
	b.ok(b.CreateRun(b.Context(), &run))
	_, err := b.PutOutcomes(b.Context(), run.ID, 0, outcomes, Counts{Mined: len(names)})
	b.ok(err)
	return run.ID
}

func (b runBook) index() (lines []string) {
	for o, err := range b.Index(b.Context()) {
		b.ok(err)
		lines = append(lines, fmt.Sprint(o.Household, o.At.Day()))
	}
	return slices.Sorted(slices.Values(lines))
}

func TestIndexGivesEachHouseholdsLatestOutcome(t *testing.T) {
	b := newRunBook(t)
	if got := b.index(); got != nil {
		t.Errorf("an empty store has %q", got)
	}
	b.write(1, Run{Stage: Done, All: true}, map[string]int{"a": 1, "removed": 1})
	b.write(2, Run{Stage: Exporting, All: true}, map[string]int{"a": 2, "b": 2, "c": 9, "d": 2})
	b.write(3, Run{Stage: Done}, map[string]int{"b": 3, "c": 3, "new": 3, "typo": 3})
	b.write(4, Run{Stage: Done, All: true, Experiment: true}, map[string]int{"a": 4})
	b.write(5, Run{Stage: Cancelled, All: true}, map[string]int{"b": 5})
	b.write(6, Run{Stage: Mining, All: true}, map[string]int{"d": 6})
	if diff := cmp.Diff([]string{"a2", "b5", "c9", "d6", "new3"}, b.index()); diff != "" {
		t.Error(diff)
	}
}

func TestPruneSparesWhatIsStillNeeded(t *testing.T) {
	b := newRunBook(t)
	one := map[string]int{"a": 1}
	b.write(1, Run{Stage: Done, All: true, Nightly: true}, one)
	nightly := b.write(2, Run{Stage: Done, All: true, Nightly: true}, one)
	running := b.write(3, Run{Stage: Mining}, one)
	b.write(4, Run{Stage: Cancelled}, one)
	b.ok(b.PutRoster(t.Context(), NewRunID(runDay(4)), 0, nil)) // its enqueuer died before it wrote a record
	whole := b.write(5, Run{Stage: Done, All: true}, one)
	later := b.write(6, Run{Stage: Done}, one)
	count, err := b.PruneRuns(t.Context(), runDay(20))
	b.ok(err)
	left, err := b.RunIDs(t.Context())
	b.ok(err)
	if diff := cmp.Diff([]string{later, whole, running, nightly}, left); diff != "" || count != 3 {
		t.Errorf("%d were pruned\n%s", count, diff)
	}
}

func TestOutcomesThatComeAfterAnErasureLoseTheName(t *testing.T) {
	b, ctx := newRunBook(t), t.Context()
	run := &Run{ID: NewRunID(runDay(1)), Stage: Mining, Problems: []string{"ingest: drops/gone.csv is cut off", "export: no room"}}
	b.ok(b.PutRoster(ctx, run.ID, 0, []string{"gone", "here"}))
	b.ok(b.CreateRun(ctx, run))
	_, err := b.ForgetInRuns(ctx, "gone")
	b.ok(err)
	gone := Outcome{Household: "gone", Status: StatusFailed, Alerts: []Alert{{Household: "gone"}}}
	counts, err := b.PutOutcomes(ctx, run.ID, 0, []Outcome{gone, {Household: "here", At: runDay(1)}}, Counts{Mined: 1, Failed: 1})
	b.ok(err)
	alerts, err := b.ShardAlerts(ctx, run.ID, 0)
	b.ok(err)
	causes, err := b.Causes(ctx, run.ID, 1)
	b.ok(err)
	if index := b.index(); !slices.Equal(index, []string{"here1"}) || len(alerts)+len(causes) > 0 || counts.Settled() != 2 {
		t.Errorf("left are %q, %v and %v, counted as %+v", index, alerts, causes, counts)
	}
	run, err = b.Store.Run(ctx, run.ID)
	b.ok(err)
	if diff := cmp.Diff([]string{"ingest: the details were erased", "export: no room"}, run.Problems); diff != "" {
		t.Error(diff)
	}
}

func TestARunsNameCannotLeaveItsFolder(t *testing.T) {
	b := newRunBook(t)
	for _, id := range []string{"", "..", "../state", "20250101-000000-x/../y", "20250101-000000-none"} {
		if _, err := b.Store.Run(t.Context(), id); !errors.Is(err, ErrNoRun) {
			t.Errorf("%q gave %v", id, err)
		}
	}
}
