package storage

import (
	"context"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"
)

// IndexRuns returns the runs that Index reads. The last of them is the run over the whole fleet
// that was completed last. Before it come the runs that were at work after it started, newest
// first, experiments aside. The index changes only when this list does, or the Stage, Checkpoint
// or Erased of a run in it.
func (s *Store) IndexRuns(ctx context.Context) ([]*Run, error) {
	briefs, err := s.runBriefs(ctx)
	if err != nil {
		return nil, err
	}
	var runs []*Run
	for run, err := range s.ReadRuns(ctx, indexedIDs(briefs)) {
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func indexedIDs(briefs []runBrief) (ids []string) {
	var whole runBrief
	for _, brief := range briefs {
		if brief.wholeFleet && !brief.experiment && brief.updated.After(whole.updated) {
			whole = brief
		}
	}
	for _, brief := range briefs {
		if brief.id != whole.id && !brief.experiment && !brief.updated.Before(whole.started) {
			ids = append(ids, brief.id)
		}
	}
	if whole.id != "" {
		ids = append(ids, whole.id)
	}
	return ids
}

// Index streams the latest outcome of every household, each once and in no set order. It holds
// a few shards in memory, and some 50 bytes for each household that is in any run but the whole one.
func (s *Store) Index(ctx context.Context) iter.Seq2[Outcome, error] {
	return func(yield func(Outcome, error) bool) {
		runs, err := s.IndexRuns(ctx)
		if err != nil {
			yield(Outcome{}, err)
		}
		if err != nil || len(runs) == 0 {
			return
		}
		// An outcome counts unless a later one is known. The last in the list is the large run, so it
		// is read once and first, and its names are not kept.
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
				// A name that the first pass did not see was stored since, and may be in the large run.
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
