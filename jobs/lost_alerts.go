package jobs

import (
	"context"
	"errors"
	"slices"

	"github.com/hearth/hearth/storage"
)

// An alert is written to its household's state first, and to its run's list only with the rest of
// the shard. In between the run may be cancelled, or the task's report lost. So a later task of the
// household looks for the alert in that list, and raises it again if it never got there.

// confirmAlerts returns the memo with the alerts of finished runs either confirmed or raised again
// for the task's run, and whether there were any.
func confirmAlerts(ctx context.Context, store *storage.Store, m memo, t task) (_ memo, changed bool, err error) {
	m.Told = slices.Clone(m.Told)
	for i, told := range m.Told {
		if told.Shard == nil || told.Run == t.Run {
			continue
		}
		fate, err := fateOf(ctx, store, told)
		if errors.As(err, new(*storage.DataError)) { // a damaged run is not the household's failure
			continue
		} else if err != nil {
			return m, false, err
		}
		switch fate {
		case alertPending:
			continue
		case alertListed:
			m.Told[i] = settled(told.Alert)
		case alertLost:
			m.Told[i] = raised(told.Alert, t)
		}
		changed = true
	}
	return m, changed, nil
}

// alertFate says whether an alert has reached the list of the run that raised it.
type alertFate int

const (
	alertPending alertFate = iota // the run is not over
	alertListed
	alertLost
)

func fateOf(ctx context.Context, store *storage.Store, told toldAlert) (alertFate, error) {
	run, err := store.Run(ctx, told.Run)
	if errors.Is(err, storage.ErrNoRun) { // it was pruned, so the alert is old news in any case
		return alertListed, nil
	}
	if err != nil || !run.Over() {
		return alertPending, err
	}
	listed, err := store.ShardAlerts(ctx, told.Run, *told.Shard)
	if err != nil {
		return alertPending, err
	}
	if slices.ContainsFunc(listed, func(alert storage.Alert) bool { return alert.ID == told.ID }) {
		return alertListed, nil
	}
	return alertLost, nil
}
