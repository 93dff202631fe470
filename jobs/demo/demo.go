// Package demo fills a store with generated households and lives through two of its nights, so that
// there are routines, changes and alerts to look at.
package demo

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
)

const (
	households = 64
	days       = 182
	// The first night is this long before the second, which is now.
	interval = 7 * 24 * time.Hour
	// Between the nights, one household in so many stops sending and another loses a sensor.
	faultEvery = 30
)

// Featured is the household that the demo shows in full.
const Featured = "late-riser-000007"

// Tour names one household of each kind.
func Tour() []string {
	return []string{
		"family-000001", "commuter-000002", "retiree-000003", "new-job-000004",
		"traveller-000005", "shifts-000006", Featured, "irregular-000008", "metered-000009", "sensors-000010",
	}
}

// Play returns the last run. Refresh must take the whole fleet through one run. In a store that has
// had its two nights, Play only refreshes it once more.
func Play(ctx context.Context, fleet *jobs.Fleet, refresh func(context.Context, *jobs.Fleet) (*storage.Run, error)) (*storage.Run, error) {
	if err := fleet.Store.Claim(ctx, true); err != nil {
		return nil, err
	}
	nights := 0
	if _, err := fleet.Store.RunsUntil(ctx, func(run *storage.Run) bool {
		if run.All && run.Complete() {
			nights++
		}
		return nights == 2
	}); err != nil {
		return nil, err
	}
	if nights < 2 {
		now := time.Now()
		if err := deliver(ctx, fleet.Store, now, now.Add(-interval)); err != nil {
			return nil, err
		}
		if run, err := refresh(ctx, fleet.WithClock(func() time.Time { return time.Now().Add(-interval) })); err != nil || !run.Complete() {
			return run, err
		}
		if err := deliver(ctx, fleet.Store, now, now); err != nil {
			return nil, err
		}
	}
	return refresh(ctx, fleet)
}

// deliver stores the events up to a time, of a fleet whose history ends now.
func deliver(ctx context.Context, store *storage.Store, now, until time.Time) error {
	zone, err := time.LoadLocation("Europe/London")
	if err != nil {
		return err
	}
	today := timeline.DateOf(now.In(zone))
	fleet := synth.Fleet{Model: synth.Mixed{}, Seed: 1, Zone: zone, Dates: timeline.Dates{From: today - days + 1, To: today}}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i := range households {
		group.Go(func() error {
			all, _ := fleet.Household(i)
			rows := &timeline.Log{Household: all.Household, Zone: all.Zone}
			for row := range all.Len() {
				e := all.Event(row)
				broken := i%faultEvery == 11 || i%faultEvery == 20 && e.Channel == "kettle"
				if at := time.Unix(0, e.Time.Nanos); at.Before(until) && (!broken || at.Before(now.Add(-interval*5/7))) {
					rows.Append(e)
				}
			}
			if _, err := store.Add(ctx, storage.Addition{Rows: rows}); !errors.Is(err, storage.ErrErased) {
				return err
			}
			return nil
		})
	}
	return group.Wait()
}
