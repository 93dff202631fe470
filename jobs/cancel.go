package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hearth/hearth/storage"
)

// ErrOver means that a run cannot be cancelled any more.
var ErrOver = errors.New("is already over")

// Cancel stops a run: at once if it has no owner, else within a few seconds. What it has done stays.
func Cancel(ctx context.Context, store *storage.Store, id string) (*storage.Run, error) {
	return store.UpdateRun(ctx, id, func(run *storage.Run) error {
		if run.Stage == storage.Done {
			return fmt.Errorf("run %s %w", id, ErrOver)
		}
		run.Cancel = true
		if run.Over() || run.Held(time.Now()) {
			return nil
		}
		run.Stage, run.Finished, run.Owner = storage.Cancelled, time.Now().UTC(), ""
		// An owner that was killed may have stored more alerts than it counted, or fewer.
		run.Alerts = 0
		for _, err := range store.Alerts(ctx, id) {
			if err != nil {
				return err
			}
			run.Alerts++
		}
		return nil
	})
}

// CancelAndWait returns once the run is over. If its owner was killed, that is when the lease ends.
func CancelAndWait(ctx context.Context, store *storage.Store, id string) (*storage.Run, error) {
	run, err := Cancel(ctx, store, id)
	for err == nil && !run.Over() {
		if err := pause(ctx, 250*time.Millisecond); err != nil {
			return nil, err
		}
		run, err = store.Run(ctx, id)
		if err == nil && !run.Held(time.Now()) {
			run, err = Cancel(ctx, store, id)
		}
	}
	return run, err
}
