package storage

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// ForgetInRuns takes a household's name and results out of every run, earlier versions of the
// files included, and returns how many runs had it. The runs' counts stay as they were.
func (s *Store) ForgetInRuns(ctx context.Context, household string) (int, error) {
	runs, err := s.Runs(ctx, 0)
	if err != nil {
		return 0, err
	}
	count := 0
	for _, run := range runs {
		found, err := s.forgetInRun(ctx, run, household)
		if err != nil {
			return count, err
		}
		if found {
			count++
		}
	}
	return count, nil
}

func (s *Store) forgetInRun(ctx context.Context, run *Run, household string) (found bool, err error) {
	if run.Experiment {
		if _, err := s.purgeResults(ctx, run.ID, household); err != nil {
			return false, err
		}
	}
	keys, err := s.shardKeys(ctx, run.ID, rosterList.folder)
	if err != nil {
		return false, err
	}
	n := -1
	for file, err := range readAhead(ctx, len(keys), func(ctx context.Context, n int) (shard[string], error) {
		return rosterList.get(ctx, s, run.ID, n)
	}) {
		if n++; err != nil {
			return found, err
		}
		listed := slices.Contains(file.Items, household)
		// A shard that has lost a name is cleaned again: an earlier erasure may have stopped halfway.
		if listed || len(file.Items) < file.Size {
			if err := s.ForgetInShard(ctx, run.ID, n, household); err != nil {
				return found, err
			}
		}
		found = found || listed
	}
	named := func(problem string) bool { return strings.Contains(problem, household) }
	if !found && !slices.ContainsFunc(run.Problems, named) {
		return false, nil
	}
	_, err = s.UpdateRun(ctx, run.ID, func(r *Run) error {
		for i, problem := range r.Problems {
			if stage, _, _ := strings.Cut(problem, ":"); named(problem) {
				r.Problems[i] = stage + ": the details were erased"
			}
		}
		r.Erased++
		return nil
	})
	if err != nil && !errors.Is(err, ErrNoRun) { // else it was pruned meanwhile
		return found, err
	}
	if len(run.Problems) > 0 {
		_, err := s.bucket.Purge(ctx, runRecordKey(run.ID), true)
		return found, err
	}
	return found, nil
}

// ForgetInShard takes a household out of shard n of a run.
func (s *Store) ForgetInShard(ctx context.Context, run string, n int, household string) error {
	others := func(name string) bool { return name != household }
	if err := rosterList.keep(ctx, s, run, n, others); err != nil {
		return err
	}
	return s.keepInOutcomes(ctx, run, n, others)
}

func (s *Store) keepInOutcomes(ctx context.Context, run string, n int, wanted func(household string) bool) error {
	return errors.Join(
		outcomesList.keep(ctx, s, run, n, wanted),
		failuresList.keep(ctx, s, run, n, wanted),
		alertsList.keep(ctx, s, run, n, wanted),
	)
}
