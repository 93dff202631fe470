package storage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// runBrief is what is needed to order runs and choose among them. Their names will not do: a
// nightly run is named by when it was due, and may start long after that.
type runBrief struct {
	id               string
	started, updated time.Time
	nightly          bool
	experiment       bool
	wholeFleet       bool // it has an outcome for every household
	abandoned        bool // it was cancelled, or has no record to be carried on from
}

// runBriefs describes every run, the one that started last first. A run's record is read only
// until the run is over.
func (s *Store) runBriefs(ctx context.Context) ([]runBrief, error) {
	ids, err := s.RunIDs(ctx)
	if err != nil {
		return nil, err
	}
	var briefs []runBrief
	var unread []string
	for _, id := range ids {
		if brief, known := s.endedRuns.Load(id); known {
			briefs = append(briefs, brief.(runBrief))
		} else {
			unread = append(unread, id)
		}
	}
	read := func(ctx context.Context, i int) (runBrief, error) { return s.readBrief(ctx, unread[i]) }
	for brief, err := range readAhead(ctx, len(unread), read) {
		if err != nil {
			return nil, err
		}
		briefs = append(briefs, brief)
	}
	slices.SortFunc(briefs, func(a, b runBrief) int {
		return cmp.Or(b.started.Compare(a.started), strings.Compare(b.id, a.id))
	})
	return briefs, nil
}

// readBrief goes by the time in a run's name if its record is missing or damaged. Whoever needs
// that record meets the fault then.
func (s *Store) readBrief(ctx context.Context, id string) (runBrief, error) {
	named, _ := time.Parse(runTimeLayout, id[:len(runTimeLayout)]) // digits that are no date sort as the oldest
	run, err := s.Run(ctx, id)
	if errors.Is(err, ErrNoRun) || errors.As(err, new(*DataError)) {
		return runBrief{id: id, started: named, updated: named, abandoned: true}, nil
	} else if err != nil {
		return runBrief{}, err
	}
	started := cmp.Or(run.Started, named)
	brief := runBrief{
		id: id, started: started, updated: cmp.Or(run.Updated, started),
		nightly: run.Nightly, experiment: run.Experiment,
		wholeFleet: run.All && run.Complete(), abandoned: run.Stage == Cancelled,
	}
	if run.Over() {
		s.endedRuns.Store(id, brief)
	}
	return brief, nil
}

func idsOf(briefs []runBrief) []string {
	ids := make([]string, len(briefs))
	for i, brief := range briefs {
		ids[i] = brief.id
	}
	return ids
}
