package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
)

type runsCmd struct {
	ID       string `arg:"" optional:"" name:"run" help:"A run's name, or \"last\"."`
	Cancel   bool   `xor:"action" help:"Stop the run, and wait until it has. What it has done stays."`
	Failures bool   `xor:"action" help:"List every failure of the run."`
	Alerts   bool   `xor:"action" help:"List the run's alerts."`
	Limit    uint   `default:"20" placeholder:"N" help:"List the latest N runs (${default} by default; 0 for all)."`
	JSON     bool   `name:"json" help:"Print JSON, one line for each run, failure or alert."`

	storeFlags `embed:""`
	// The store has all that this command needs, but a script may give each command the same flags.
	Redis string `hidden:""`
}

func (runsCmd) Help() string {
	return `Examples:
  hearth runs
  hearth runs last --alerts
  hearth runs 20250314-023000-nightly --cancel`
}

func (c *runsCmd) Run(ctx context.Context) error {
	if c.ID == "" && (c.Cancel || c.Failures || c.Alerts) {
		return usagef("say which run, such as: hearth runs last --alerts")
	}
	store, err := c.openStore(ctx)
	if err != nil {
		return err
	}
	if c.ID == "" {
		return c.list(ctx, store)
	}
	run, err := findRun(ctx, store, c.ID)
	if err != nil {
		return err
	}
	switch {
	case c.Failures:
		for o, err := range store.Failures(ctx, run.ID) {
			if err := printRunLine(c.JSON, o, err, o.Household, o.Cause, o.Error); err != nil {
				return err
			}
		}
		return nil
	case c.Alerts:
		for a, err := range store.Alerts(ctx, run.ID) {
			if err := printRunLine(c.JSON, a, err, a.Household, a.Kind, a.Channel, a.Text); err != nil {
				return err
			}
		}
		return nil
	case c.Cancel:
		if run, err = jobs.CancelAndWait(ctx, store, run.ID); err != nil {
			return err
		}
	}
	if !c.JSON {
		return printRun(ctx, store, run)
	}
	causes, err := store.Causes(ctx, run.ID, shownFailures)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(struct {
		*storage.Run
		Causes []storage.Cause `json:"causes"`
	}{run, causes})
}

func findRun(ctx context.Context, store *storage.Store, id string) (*storage.Run, error) {
	if id == "last" {
		if runs, err := store.Runs(ctx, 1); err != nil {
			return nil, err
		} else if len(runs) > 0 {
			return runs[0], nil
		}
	}
	return store.Run(ctx, id)
}

func printRunLine[T storage.Outcome | storage.Alert](asJSON bool, item T, err error, fields ...string) error {
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(item)
	}
	for i := range fields {
		fields[i] = analysis.Printable(fields[i])
	}
	_, err = fmt.Println(strings.Join(fields, "\t"))
	return err
}

func (c *runsCmd) list(ctx context.Context, store *storage.Store) error {
	runs, err := store.Runs(ctx, int(c.Limit))
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		fmt.Fprintf(os.Stderr, "%s has no runs yet. Start one with: hearth enqueue --all\n", store)
		return nil
	}
	if c.JSON {
		for _, run := range runs {
			if err := json.NewEncoder(os.Stdout).Encode(run); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUN\tKIND\tTOTAL\tMINED\tUNCHANGED\tFAILED\tALERTS\tSTATE")
	for _, run := range runs {
		kind := "on demand"
		if run.Nightly {
			kind = "nightly"
		} else if run.Experiment {
			kind = "experiment"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%d\t%s\n", run.ID, kind, run.Total, run.Mined, run.Unchanged, run.Failed, run.Alerts, runState(run))
	}
	return table.Flush()
}

// runState says in a few words how a run stands.
func runState(run *storage.Run) string {
	took := run.Finished.Sub(run.Started).Round(time.Second / 10)
	switch {
	case run.Stage == storage.Done && len(run.Problems) > 0:
		return fmt.Sprintf("done in %v, with problems", took)
	case run.Stage == storage.Done:
		return fmt.Sprintf("done in %v", took)
	case run.Stage == storage.Cancelled:
		return fmt.Sprintf("cancelled after %v", took)
	case run.Cancel:
		return "being cancelled"
	case !run.Held(time.Now()) && (run.Stage == storage.Ingesting || run.Stage == storage.Exporting):
		return "waiting for a scheduler"
	case !run.Held(time.Now()):
		return "waiting for a worker"
	case run.Left() > 0:
		return fmt.Sprintf("mining: %d%% done, %.0f a second, about %v left", 100*run.Settled()/run.Total, run.Rate(), run.Left().Round(time.Second))
	}
	return string(run.Stage)
}

const shownFailures = 3

func printRun(ctx context.Context, store *storage.Store, run *storage.Run) error {
	fmt.Printf("Run %s: %s.\n", run.ID, runState(run))
	fmt.Printf("%s: %d mined, %d unchanged, %d failed", countHouseholds(run.Total), run.Mined, run.Unchanged, run.Failed)
	if left := run.Total - run.Settled(); left > 0 {
		fmt.Printf(", %d not done", left)
	}
	fmt.Printf(".\n%s", experimentNote(run))
	if run.Gone > 0 {
		fmt.Printf("Erased, and so left alone: %d.\n", run.Gone)
	}
	if run.Silent > 0 {
		fmt.Printf("Silent for longer than usual: %d.\n", run.Silent)
	}
	if run.Alerts > 0 {
		fmt.Printf("Alerts: %d. Read them with: hearth runs %s --alerts\n", run.Alerts, run.ID)
	}
	for _, problem := range run.Problems {
		fmt.Printf("Problem: %s\n", analysis.Printable(problem))
	}
	if run.Failed == 0 {
		return nil
	}
	causes, err := store.Causes(ctx, run.ID, shownFailures)
	for _, cause := range causes {
		fmt.Printf("\n%s: %s\n", countHouseholds(cause.Count), cause.Cause)
		for _, o := range cause.Examples {
			fmt.Printf("  %s: %s\n", analysis.Printable(o.Household), analysis.Printable(o.Error))
		}
		if more := cause.Count - len(cause.Examples); more > 0 {
			fmt.Printf("  and %d more: hearth runs %s --failures\n", more, run.ID)
		}
	}
	if len(causes) > 0 {
		fmt.Printf("\nWhen that is mended: hearth enqueue --failed %s\n", run.ID)
	}
	return err
}

func experimentNote(run *storage.Run) string {
	if !run.Experiment {
		return ""
	}
	return fmt.Sprintf("Its settings are not the fleet's, so it is an experiment and leaves the current patterns alone.\n"+
		"Its results are under runs/%s/. Read one with: hearth show HOUSEHOLD --run %[1]s\n"+
		"To change the fleet's settings, use: hearth settings\n", run.ID)
}

func countHouseholds(n int) string { return english.Plural(n, "household", "") }
