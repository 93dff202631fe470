// Package export writes a fleet's results as tables for a warehouse or a spreadsheet.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

// Format is the kind of file that a table becomes, and the file's extension.
type Format string

// The formats.
const (
	Parquet Format = "parquet"
	CSV     Format = "csv"
)

// Options choose what is exported. The zero value is the current results, as Parquet.
type Options struct {
	Format   Format
	Run      string // an experiment, whose results are exported in place of the current ones
	Progress func() // called for each household, on one goroutine
}

// ErrUnreadable means that an export was written, but without some artifacts that are damaged.
var ErrUnreadable = errors.New("the export lacks artifacts that cannot be read")

// inFlight is how many households are fetched at once: enough to hide S3's latency.
const inFlight = 64

// Write exports every household that a run has visited to dest, a file for each table and then the
// manifest. It replaces an earlier export there, which stays whole until the new tables are ready.
func Write(ctx context.Context, store *storage.Store, dest bucket.Bucket, o Options) (*Manifest, error) {
	manifest := &Manifest{Generator: generator, Schema: schema, Format: cmp.Or(o.Format, Parquet), Run: o.Run}
	if manifest.Format != Parquet && manifest.Format != CSV {
		return nil, fmt.Errorf("there is no format %q: choose parquet or csv", o.Format)
	}
	outcomes, err := outcomesOf(ctx, store, o.Run)
	if err != nil {
		return nil, err
	}
	out, err := openFolder(ctx, dest, manifest.Format)
	if err != nil {
		return nil, err
	}
	defer out.abandon()
	// These are there even with no rows, so that queries on them never fail.
	if err := out.write(ctx, append(householdTables(nil, ""), analysis.Routines.Schemas()...), ""); err != nil {
		return nil, err
	}

	var firstFault string
	err = each(ctx, outcomes, func(ctx context.Context, outcome storage.Outcome) (household, error) {
		return load(ctx, store, o.Run, outcome)
	}, func(h household) error {
		if h.outcome == nil {
			return nil
		}
		if manifest.Households++; h.fault != "" {
			manifest.Unreadable++
			firstFault = cmp.Or(firstFault, fmt.Sprintf("%q: %s", h.outcome.Household, h.fault))
		}
		if o.Progress != nil {
			o.Progress()
		}
		tables := householdTables(h.outcome, h.fault)
		for _, result := range h.results {
			tables = append(tables, result.Tables()...)
		}
		return out.write(ctx, tables, h.outcome.Household)
	})
	if err != nil {
		return nil, err
	}
	manifest.Created = time.Now().UTC().Truncate(time.Second)
	if err := out.publish(ctx, manifest); err != nil {
		return nil, err
	}
	if manifest.Unreadable > 0 {
		return manifest, fmt.Errorf("%w, of %d households (see export_error in the households table), such as %s; `hearth enqueue --force` mines them again",
			ErrUnreadable, manifest.Unreadable, firstFault)
	}
	return manifest, nil
}

func outcomesOf(ctx context.Context, store *storage.Store, id string) (iter.Seq2[storage.Outcome, error], error) {
	if id == "" {
		runs, err := store.IndexRuns(ctx)
		if err == nil && len(runs) == 0 {
			err = fmt.Errorf("%s has no results to export: start a run with `hearth enqueue --all`", store)
		}
		return store.Index(ctx), err
	}
	run, err := store.Run(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case !run.Experiment:
		return nil, fmt.Errorf("run %s is no experiment and keeps no results of its own: leave out --run to export the current ones", id)
	case !run.Complete():
		return nil, fmt.Errorf("run %s is %s, not done", id, run.Stage)
	}
	return store.Outcomes(ctx, id), nil
}

// household is what the store has of one. Its results wait their turn as they are, since tables
// take some twenty times the memory. It has no outcome if it is gone from the store.
type household struct {
	outcome *storage.Outcome
	results []analysis.Result
	fault   string
}

// load reads a household's artifacts. One that is damaged must not keep a fleet from its export,
// but a store that fails must.
func load(ctx context.Context, store *storage.Store, run string, o storage.Outcome) (household, error) {
	h := household{outcome: &o}
	for _, name := range slices.Sorted(maps.Keys(o.Headlines)) {
		text, err := store.Artifact(ctx, run, o.Household, name)
		var artifact analysis.Artifact
		switch {
		case errors.Is(err, storage.ErrErased), errors.Is(err, storage.ErrUnknown):
			return household{}, nil
		case err == nil:
			err = artifact.UnmarshalJSON(text)
		case errors.Is(err, bucket.ErrNotFound) && o.Status == storage.StatusFailed:
			continue
		case !errors.Is(err, bucket.ErrNotFound) && !errors.As(err, new(*storage.DataError)):
			return h, err
		}
		if err != nil {
			h.fault = cmp.Or(h.fault, name+": "+err.Error())
			continue
		}
		h.results = append(h.results, artifact.Result)
	}
	return h, nil
}

// each loads households side by side, and hands them to use in order, on one goroutine.
func each(ctx context.Context, outcomes iter.Seq2[storage.Outcome, error],
	load func(context.Context, storage.Outcome) (household, error), use func(household) error,
) error {
	group, ctx := errgroup.WithContext(ctx)
	turns := make(chan chan household, inFlight)
	group.Go(func() error {
		defer close(turns)
		for outcome, err := range outcomes {
			if err != nil {
				return err
			}
			turn := make(chan household, 1)
			select {
			case turns <- turn:
			case <-ctx.Done():
				return ctx.Err()
			}
			group.Go(func() error {
				h, err := load(ctx, outcome)
				turn <- h
				return err
			})
		}
		return nil
	})
	group.Go(func() error {
		for turn := range turns {
			if err := use(<-turn); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}
