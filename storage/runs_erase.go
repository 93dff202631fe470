package storage

import (
	"context"
	"errors"
	"slices"

	"github.com/hearth/hearth/storage/bucket"
)

// ForgetInRuns takes a household's name and results out of every run, earlier versions of the
// files included, and returns how many runs had it. The runs' counts stay as they were.
func (s *Store) ForgetInRuns(ctx context.Context, household string) (int, error) {
	ids, err := s.RunIDs(ctx)
	if err != nil {
		return 0, err
	}
	count := 0
	for _, id := range ids {
		found, err := s.forgetInRun(ctx, id, household)
		if err != nil {
			return count, err
		}
		if found {
			count++
		}
	}
	return count, nil
}

func (s *Store) forgetInRun(ctx context.Context, id, household string) (found bool, err error) {
	found, err = s.forgetInLists(ctx, id, func(name string) (bool, error) { return name == household, nil })
	if err != nil {
		return found, err
	}
	run, err := s.Run(ctx, id)
	if errors.Is(err, ErrNoRun) { // its enqueuer has written only the roster
		return found, nil
	} else if err != nil {
		return found, err
	}
	if run.Experiment {
		if _, err := s.purgeResults(ctx, id, household); err != nil {
			return found, err
		}
	}
	mention := s.mentionOf(household)
	if !found && !slices.ContainsFunc(run.Problems, mention.MatchString) {
		return false, nil
	}
	_, err = s.UpdateKnownRun(ctx, run, func(r *Run) error {
		for i, problem := range r.Problems {
			r.Problems[i] = withoutLines(problem, mention)
		}
		r.Erased++
		return nil
	})
	if err != nil && !errors.Is(err, ErrNoRun) { // else it was pruned meanwhile
		return found, err
	}
	if len(run.Problems) > 0 {
		_, err := s.bucket.Purge(ctx, runRecordKey(id), true)
		return found, err
	}
	return found, nil
}

// forgetInLists takes erased households out of a run's lists, and reports whether its roster had any.
func (s *Store) forgetInLists(ctx context.Context, run string, isErased func(household string) (bool, error)) (found bool, err error) {
	keys, err := s.shardKeys(ctx, run, rosterList.folder)
	if err != nil {
		return false, err
	}
	read := func(ctx context.Context, n int) (shard[string], error) { return rosterList.get(ctx, s, run, n) }
	n := -1
	for file, err := range readAhead(ctx, len(keys), read) {
		n++
		if errors.Is(err, bucket.ErrNotFound) { // the run is being pruned
			continue
		} else if err != nil {
			return found, err
		}
		var erased []string
		for _, name := range file.Items {
			if is, err := isErased(name); err != nil {
				return found, err
			} else if is {
				erased = append(erased, name)
			}
		}
		// A shard that has lost a name is cleaned again: a writer may have been killed halfway.
		if len(erased) > 0 || len(file.Items) < file.Size {
			if err := s.ForgetInShard(ctx, run, n, erased...); err != nil {
				return found, err
			}
		}
		found = found || len(erased) > 0
	}
	return found, nil
}

// ForgetInShard takes households out of shard n of a run.
func (s *Store) ForgetInShard(ctx context.Context, run string, n int, households ...string) error {
	others := func(name string) bool { return !slices.Contains(households, name) }
	if err := rosterList.keep(ctx, s, run, n, others); err != nil {
		return err
	}
	return s.keepOnlyRoster(ctx, run, n)
}

// keepOnlyRoster takes the names that have been erased from a shard's roster out of its other lists.
func (s *Store) keepOnlyRoster(ctx context.Context, run string, n int) error {
	households, erased, err := s.Roster(ctx, run, n)
	if err != nil || erased == 0 {
		return err
	}
	wanted := func(name string) bool { return slices.Contains(households, name) }
	return errors.Join(
		outcomesList.keep(ctx, s, run, n, wanted),
		failuresList.keep(ctx, s, run, n, wanted),
		alertsList.keep(ctx, s, run, n, wanted),
	)
}
