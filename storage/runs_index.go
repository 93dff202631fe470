package storage

import (
	"context"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"
)

// IndexRuns returns the runs that Index reads, newest first: the latest complete run over the whole
// fleet and all after it, experiments aside. The index changes only when this list does, or the
// Stage, Checkpoint or Erased of a run in it.
func (s *Store) IndexRuns(ctx context.Context) ([]*Run, error) {
	runs, err := s.RunsUntil(ctx, func(r *Run) bool { return r.All && r.Complete() && !r.Experiment })
	return slices.DeleteFunc(runs, func(r *Run) bool { return r.Experiment }), err
}

// Index streams the latest outcome of every household, each once and in no set order. It holds
// a few shards in memory, and some 50 bytes for each household that was run after the last whole run.
func (s *Store) Index(ctx context.Context) iter.Seq2[Outcome, error] {
	return func(yield func(Outcome, error) bool) {
		runs, err := s.IndexRuns(ctx)
		if err != nil {
			yield(Outcome{}, err)
		}
		if err != nil || len(runs) == 0 {
			return
		}
		// An outcome counts unless a later one is known. The oldest run is the large one, so it is
		// read once and first, and its names are not kept.
		const yielded = 1<<63 - 1
		latest := map[xxh3.Uint128]int64{}
		for _, run := range runs[:len(runs)-1] {
			for o, err := range s.Outcomes(ctx, run.ID) {
				if err != nil {
					yield(Outcome{}, err)
					return
				}
				name := xxh3.HashString128(o.Household)
				latest[name] = max(latest[name], o.At.UnixNano())
			}
		}
		for i, run := range slices.Backward(runs) {
			for o, err := range s.Outcomes(ctx, run.ID) {
				if err != nil {
					yield(Outcome{}, err)
					return
				}
				name := xxh3.HashString128(o.Household)
				at, again := latest[name]
				// A name that the first pass did not see was stored since, and may be in the oldest run.
				if at > o.At.UnixNano() || !again && i < len(runs)-1 {
					continue
				}
				if again {
					latest[name] = yielded
				}
				if o.Cause != CauseUnknown && !yield(o, nil) {
					return
				}
			}
		}
	}
}

// CauseUnknown is the cause of failure for a name that has no events. The index leaves those out.
const CauseUnknown = "no such household"
