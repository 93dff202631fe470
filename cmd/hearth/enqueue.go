package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"reflect"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
)

type enqueueCmd struct {
	Households []string `arg:"" optional:"" name:"household" sep:"none" help:"The households to refresh."`
	All        bool     `help:"Refresh every household in the store."`
	Names      string   `placeholder:"FILE" help:"Refresh the households in this file, one a line; - is standard input."`
	Failed     string   `placeholder:"RUN" help:"Refresh the households that failed in this run."`
	Force      bool     `help:"Mine unchanged households too."`
	DryRun     bool     `help:"Say what the run would cover, and start nothing."`
	Wait       bool     `help:"Wait for the workers to finish. With no --redis the work is always done first."`
	JSON       bool     `name:"json" help:"Print the run's record."`

	storeFlags        `embed:""`
	redisFlags        `embed:""`
	workerFlags       `embed:""`
	webhookFlags      `embed:""`
	analysis.Settings `embed:""`
}

func (enqueueCmd) Help() string {
	return `A run uses the fleet's settings (see hearth settings). With other ones it is an experiment: it
leaves the current patterns alone, and hearth show --run RUN reads its results.

Examples:
  hearth enqueue --all
  hearth enqueue home-000001 --force --redis redis://localhost:6379 --wait
  hearth enqueue --all --until 2025-03-31`
}

func (c *enqueueCmd) Run(ctx context.Context) error {
	named := len(c.Households) > 0 || c.Names != ""
	if c.All == (named || c.Failed != "") || named && c.Failed != "" {
		return usagef("give one of --all, --failed RUN or households, such as: hearth enqueue --all")
	}
	hook, err := c.webhook()
	if err != nil {
		return err
	}
	open := c.openStoreToWrite
	if c.DryRun || c.Redis != "" && !c.All { // the workers have probed the store, and these may be in a hurry
		open = c.openStore
	}
	store, err := open(ctx)
	if err != nil {
		return err
	}
	fleet, err := c.openFleet(ctx, store, commandLog())
	if err != nil {
		return err
	}
	defer fleet.Queue.Close()
	request, err := c.request(ctx, fleet)
	if errors.Is(err, jobs.ErrNoneFailed) {
		fmt.Fprintf(os.Stderr, "Nothing to do: %v.\n", err)
		return nil
	} else if err != nil {
		return err
	}
	if c.DryRun {
		return c.describe(ctx, fleet, request)
	}
	run, err := c.start(ctx, fleet, request)
	if err != nil {
		return err
	}
	if c.JSON {
		err = json.NewEncoder(os.Stdout).Encode(run)
	} else if run.Over() {
		err = printRun(ctx, store, run)
	} else {
		fmt.Printf("Started run %s: %s.\n%sFollow it with: hearth runs %[1]s\n", run.ID, countHouseholds(run.Total), experimentNote(run))
	}
	if err == nil && hook != nil && run.Over() {
		err = fleet.PostAlerts(ctx, hook)
	}
	return errors.Join(runError(run), err)
}

// runError returns the error for a run that is over and did not do all that was asked.
func runError(run *storage.Run) error {
	switch {
	case run.Stage == storage.Cancelled:
		return fmt.Errorf("run %s was cancelled", run.ID)
	case run.Over() && run.Failed > 0:
		return fmt.Errorf("%s of %d failed in run %s", countHouseholds(run.Failed), run.Total, run.ID)
	}
	return nil
}

func (c *enqueueCmd) request(ctx context.Context, fleet *jobs.Fleet) (request jobs.Request, err error) {
	request = jobs.Request{All: c.All, Households: c.Households}
	switch {
	case c.Failed != "":
		var run *storage.Run
		if run, err = findRun(ctx, fleet.Store, c.Failed); err == nil {
			request, err = fleet.RetryRequest(ctx, run.ID)
		}
	case c.Names != "":
		request.Households, err = appendNamesIn(c.Households, c.Names)
	case c.All:
		err = fmt.Errorf("%s has no households: fill it with `hearth ingest FILE`, or check --store", fleet.Store)
		for _, err = range fleet.Store.Households(ctx) {
			break
		}
	}
	if err != nil {
		return request, err
	}
	request.Force, request.Changes = request.Force || c.Force, request.Changes.With(c.Settings)
	if reflect.ValueOf(c.Settings).IsZero() {
		return request, nil
	}
	usual, err := jobs.ReadSettings(ctx, fleet.Store)
	if err != nil {
		return request, err
	}
	if err := usual.With(request.Changes).Validate(); err != nil {
		return request, usageError{err}
	}
	return request, nil
}

// appendNamesIn adds the lines of a file, as any editor saves it.
func appendNamesIn(names []string, path string) ([]string, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, fmt.Errorf("--names: %w", err)
		}
		defer file.Close()
	}
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("--names: %w", err)
	}
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if name := strings.TrimSpace(line); name != "" {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("--names: %s has no names in it", path)
	}
	return names, nil
}

func (c *enqueueCmd) describe(ctx context.Context, fleet *jobs.Fleet, request jobs.Request) error {
	run, err := fleet.Preview(ctx, request)
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(run)
	}
	settings := "the settings " + analysis.Printable(string(run.Settings))
	if string(run.Settings) == "{}" {
		settings = "the default settings"
	}
	fmt.Printf("A run would cover %s, with %s.\n", countHouseholds(run.Total), settings)
	if run.Experiment {
		fmt.Println("It would be an experiment, and leave the current patterns alone.")
	}
	return nil
}

func (c *enqueueCmd) start(ctx context.Context, fleet *jobs.Fleet, request jobs.Request) (*storage.Run, error) {
	if fleet.Queue.Embedded() {
		return c.runHere(ctx, fleet, request)
	}
	run, err := fleet.Start(ctx, request)
	if err != nil || !c.Wait {
		return run, err
	}
	return waitForRun(ctx, fleet, run)
}

// runHere starts a run and works until it is over, and so is any that an earlier process left
// behind. An interrupt cancels it.
func (f workerFlags) runHere(ctx context.Context, fleet *jobs.Fleet, request jobs.Request) (*storage.Run, error) {
	left, err := fleet.CarryOn(ctx)
	if err != nil {
		return nil, err
	}
	run, err := fleet.Start(ctx, request)
	if run == nil {
		return nil, err
	}
	// The worker outlasts an interrupt, to store what the cancelled run has done.
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	f.spareCollector()
	go func() { stopped <- f.work(lasting, fleet); stop() }()
	defer func() { stop(); <-stopped }()
	defer context.AfterFunc(ctx, func() {
		if _, err := jobs.Cancel(lasting, fleet.Store, run.ID); err != nil {
			stop()
		}
	})()
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	for _, earlier := range left {
		fmt.Fprintf(os.Stderr, "Carrying on run %s, which was left unfinished.\n", earlier.ID)
		if _, err := waitForRun(ctx, fleet, earlier); err != nil && ctx.Err() == nil {
			return nil, err
		}
	}
	return waitForRun(lasting, fleet, run)
}

func waitForRun(ctx context.Context, fleet *jobs.Fleet, run *storage.Run) (*storage.Run, error) {
	bar := newProgress(int64(max(run.Total, 1)), "Refreshing")
	defer func() { _ = bar.Finish() }()
	warned := fleet.Queue.Embedded()
	over, err := fleet.Wait(ctx, run.ID, func(latest *storage.Run) {
		_ = bar.Set(min(latest.Settled(), run.Total)) // a bar is no reason to fail
		if !warned && !latest.Held(time.Now()) && time.Since(latest.Updated) > 5*time.Second {
			warned = true
			fmt.Fprintf(os.Stderr, "No worker has taken run %s. Is `hearth worker` running, with the same --redis and --store?\n", run.ID)
		}
	})
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("stopped waiting; the run goes on, until: hearth runs %s --cancel", run.ID)
	}
	return over, err
}

// commandLog is the log of a command that prints its own account, failed households included.
func commandLog() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
}
