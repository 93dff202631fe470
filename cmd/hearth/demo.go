package main

import (
	"context"
	"fmt"
	"time"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/jobs/demo"
	"github.com/hearth/hearth/storage"
)

type demoCmd struct {
	storeFlags `embed:""`
	redisFlags `embed:""`
}

func (demoCmd) Help() string {
	return `It needs nothing else: the store is a folder and the queue is embedded. Delete the folder when you
have finished, since real households cannot share it.

Example:
  hearth demo`
}

func (c *demoCmd) Run(ctx context.Context) error {
	store, err := c.openStoreToWrite(ctx)
	if err != nil {
		return err
	}
	fleet, err := c.openFleet(ctx, store, commandLog())
	if err != nil {
		return err
	}
	defer fleet.Queue.Close()
	worker := workerFlags{Grace: time.Second}
	run, err := demo.Play(ctx, fleet, func(ctx context.Context, fleet *jobs.Fleet) (*storage.Run, error) {
		return worker.runHere(ctx, fleet, jobs.Request{All: true})
	})
	if err != nil {
		return err
	}
	fmt.Printf("The demo's %s are in %s, with half a year of generated events each.\n", countHouseholds(run.Total), store)
	if err := printRun(ctx, store, run); err != nil {
		return err
	}
	if err := runError(run); err != nil {
		return err
	}
	return c.tour(ctx, store)
}

func (c *demoCmd) tour(ctx context.Context, store *storage.Store) error {
	fmt.Println("\nSome of them:")
	for _, name := range demo.Tour() {
		a := new(analysis.Artifact)
		if text, err := store.Artifact(ctx, "", name, string(analysis.Routines)); err == nil && a.UnmarshalJSON(text) == nil {
			fmt.Printf("  %-18s %s\n", name, a.Result.Headline()) // one that the user has erased is passed over
		}
	}
	a := new(analysis.Artifact)
	if text, err := store.Artifact(ctx, "", demo.Featured, string(analysis.Routines)); err == nil && a.UnmarshalJSON(text) == nil {
		fmt.Printf("\n%s", a.Text())
	}
	where := ""
	if c.Store != "hearth-data" {
		where = fmt.Sprintf(" --store %q", c.Store)
	}
	fmt.Println("\nTry next:")
	for _, step := range [][2]string{
		{"monitor" + where, "the fleet in a browser"},
		{"show " + demo.Tour()[0] + where, "another household"},
		{"export tables" + where, "every result as Parquet tables"},
		{"mine FILE", "a log of your own"},
	} {
		fmt.Printf("  hearth %-*s  # %s\n", 20+len(where), step[0], step[1])
	}
	return ctx.Err()
}
