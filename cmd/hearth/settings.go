package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"reflect"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/jobs/analysis"
)

type settingsCmd struct {
	Reset bool `help:"Go back to the defaults, before any other change."`
	JSON  bool `name:"json" hidden:""` // it prints nothing else

	storeFlags        `embed:""`
	analysis.Settings `embed:""`
}

func (settingsCmd) Help() string {
	return `Prints the fleet's settings as JSON, after laying any given ones over them. What is left out has
its default. After a change, the next run mines every household again.

Examples:
  hearth settings
  hearth settings --analysis routines,rules --timezone Europe/London
  hearth settings --reset`
}

func (c *settingsCmd) Run(ctx context.Context) error {
	if c.Until != 0 {
		return usagef("--until would stop the fleet's patterns at that date for good; for a look at the past use: hearth enqueue --all --until %s", c.Until)
	}
	store, err := c.openStore(ctx)
	if err != nil {
		return err
	}
	var settings analysis.Settings
	if !c.Reset {
		if settings, err = jobs.ReadSettings(ctx, store); err != nil {
			return err
		}
	}
	if c.Reset || !reflect.ValueOf(c.Settings).IsZero() {
		if err := settings.With(c.Settings).Validate(); err != nil {
			return usageError{err}
		}
		if err := store.Probe(ctx); err != nil {
			return err
		}
		if settings, err = jobs.ChangeSettings(ctx, store, c.Settings, c.Reset); err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, "Saved. The next run uses these settings; to start one now: hearth enqueue --all")
	}
	settings.Analyses = settings.Chosen()
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(settings)
}
