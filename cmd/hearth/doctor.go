package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

type doctorCmd struct {
	ReadOnly bool          `help:"Do not try to write to the store."`
	Patience time.Duration `default:"15s" placeholder:"TIME" help:"How long each check may take (${default} by default)."`

	storeFlags `embed:""`
	redisFlags `embed:""`
}

func (doctorCmd) Help() string {
	return `It exits with 1 if a check fails. A warning is something that works but may surprise.

Example:
  hearth doctor --store s3://homes/hearth --redis redis://localhost:6379`
}

// doctorWarning is a finding that does not fail its check.
type doctorWarning string

func (w doctorWarning) Error() string { return string(w) }

func (c *doctorCmd) Run(ctx context.Context) error {
	if c.Patience <= 0 {
		return usagef("--patience is %s: give a time such as 15s", c.Patience)
	}
	var failed []string
	check := func(name, flags string, try func(context.Context) (string, error)) (passed bool) {
		limited, cancel := context.WithTimeout(ctx, c.Patience)
		defer cancel()
		verdict := "ok"
		finding, err := try(limited)
		switch {
		case ctx.Err() != nil:
			return false
		case errors.As(err, new(doctorWarning)):
			verdict, finding = "warn", err.Error()
		case err != nil:
			verdict, finding, failed = "FAIL", err.Error(), append(failed, name)
			if !strings.Contains(finding, "--") && !strings.Contains(finding, "AWS_") && flags != "" {
				finding += ": check " + flags
			}
		}
		fmt.Printf("%-4s  %-10s  %s\n", verdict, name, analysis.Printable(finding))
		return verdict == "ok"
	}

	var store *storage.Store
	where := "--store"
	if bucket.IsS3(c.Store) {
		where = "--store and --s3-endpoint"
	}
	if check("store", where, func(ctx context.Context) (finding string, err error) {
		if _, err := os.Stat(c.Store); !bucket.IsS3(c.Store) && !strings.Contains(c.Store, "://") && errors.Is(err, fs.ErrNotExist) {
			return "", doctorWarning(c.Store + " does not exist: `hearth ingest` makes it, or check --store")
		}
		store, err = c.openStore(ctx)
		return fmt.Sprint(store, " can be read"), err
	}) {
		if !c.ReadOnly {
			check("writing", where, func(ctx context.Context) (string, error) {
				return "conditional writes are honoured", store.Probe(ctx)
			})
		}
		check("settings", "", func(ctx context.Context) (string, error) {
			settings, err := jobs.ReadSettings(ctx, store)
			return fmt.Sprint("the fleet runs ", strings.Trim(fmt.Sprint(settings.Chosen()), "[]")), err
		})
		check("households", where, func(ctx context.Context) (string, error) {
			for _, err := range store.Households(ctx) {
				return "there are events to mine", err
			}
			return "", doctorWarning("there are none: add some with `hearth ingest`, or check --store")
		})
		check("runs", where, func(ctx context.Context) (string, error) { return doctorLatestRun(ctx, store) })
	}

	var queue *jobs.Queue
	if check("queue", "--redis", func(ctx context.Context) (finding string, err error) {
		if c.Redis == "" {
			return "no --redis, so `enqueue` and `serve` use the embedded queue", nil
		}
		queue, err = c.openQueue(ctx)
		return fmt.Sprint(queue, " answers, and evicts no tasks"), err
	}) && queue != nil {
		defer queue.Close()
		check("workers", "--redis", func(context.Context) (string, error) {
			workers, err := queue.Workers()
			if err == nil && len(workers) == 0 {
				err = doctorWarning("none is running: start `hearth worker` with the same --redis and --store")
			}
			return english.Plural(len(workers), "is running", "are running"), err
		})
	}
	if failed != nil {
		return fmt.Errorf("failed: %s", strings.Join(failed, ", "))
	}
	return ctx.Err()
}

func doctorLatestRun(ctx context.Context, store *storage.Store) (string, error) {
	whole := func(run *storage.Run) bool { return run.All && !run.Experiment }
	runs, err := store.RunsUntil(ctx, whole)
	if err != nil || len(runs) == 0 || !whole(runs[len(runs)-1]) {
		return "none over the whole fleet yet", err
	}
	run := runs[len(runs)-1]
	finding := fmt.Sprintf("the latest over the whole fleet, started %s, is %s", humanize.Time(run.Started), run.Stage)
	switch {
	case len(run.Problems) > 0:
		finding += " (" + run.Problems[0] + ")"
	case run.Failed > 0:
		finding += fmt.Sprintf(", with %d of %d households failed", run.Failed, run.Total)
	case !run.Over() && !run.Held(time.Now()) && time.Since(run.Updated) > time.Minute:
		finding += ", and no worker is carrying it on"
	default:
		return finding, nil
	}
	return "", doctorWarning(finding + ": see `hearth runs " + run.ID + "`")
}
