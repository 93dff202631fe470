package storage

import (
	"context"
	"errors"
	"slices"
	"time"
)

// PruneRuns deletes the runs that started before a time, and returns how many. It spares the runs
// that are not over, those that Index reads, and the latest nightly one, whose record is what
// keeps that night from running again.
func (s *Store) PruneRuns(ctx context.Context, before time.Time) (int, error) {
	briefs, err := s.runBriefs(ctx)
	if err != nil {
		return 0, err
	}
	indexed := indexedIDs(briefs)
	latestNightly := slices.IndexFunc(briefs, func(brief runBrief) bool { return brief.nightly })
	pruned := 0
	for i, brief := range briefs {
		if !brief.started.Before(before) || i == latestNightly || slices.Contains(indexed, brief.id) {
			continue
		}
		deleted, err := s.deleteRunIfOver(ctx, brief.id)
		if err != nil {
			return pruned, err
		}
		if deleted {
			pruned++
		}
	}
	return pruned, nil
}

// deleteRunIfOver removes what hearth wrote in a run's folder, and nothing else there. The record
// goes last, since it says what there is to remove.
func (s *Store) deleteRunIfOver(ctx context.Context, id string) (deleted bool, err error) {
	run, err := s.Run(ctx, id)
	if errors.Is(err, ErrNoRun) { // its enqueuer may have died after it wrote the roster
		return s.deleteShards(ctx, id, rosterList.folder)
	}
	if err != nil || !run.Over() {
		return false, err
	}
	if run.Experiment {
		if _, err := s.bucket.Purge(ctx, runFolder(id)+patternsRoot, false); err != nil {
			return false, err
		}
	}
	if _, err := s.deleteShards(ctx, id, alertsList.folder, failuresList.folder, outcomesList.folder, rosterList.folder); err != nil {
		return false, err
	}
	_, err = s.bucket.Purge(ctx, runRecordKey(id), false)
	s.endedRuns.Delete(id)
	return err == nil, err
}

// deleteShards removes some of a run's lists, and reports whether they had any shard.
func (s *Store) deleteShards(ctx context.Context, run string, lists ...string) (deleted bool, err error) {
	for _, list := range lists {
		keys, err := s.shardKeys(ctx, run, list)
		if err != nil {
			return deleted, err
		}
		for _, key := range keys {
			if _, err := s.bucket.Purge(ctx, key, false); err != nil {
				return deleted, err
			}
			deleted = true
		}
	}
	return deleted, nil
}
