package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage/generated"
)

type synthCmd struct {
	Output string `short:"o" placeholder:"FILE" help:"Write the events to this .csv or .csv.gz file, and not to standard output."`
	Truth  string `placeholder:"FILE" help:"Write each day's planted routine to this CSV file."`

	Fleet synthFlags `embed:""`
	Store storeFlags `embed:""`
}

func (synthCmd) Help() string {
	return `The events go to standard output, to --output, or with --store on the command line into a store.

Examples:

  hearth synth --preset 2AP_D --households 100 -o fleet.csv --truth truth.csv
  hearth synth --periods 3 --week AAAAABB --delta 1h --missing 0.2 | hearth mine -
  hearth synth --preset mixed --households 10000 --store trial-data
  hearth synth --like history.csv --timezone Europe/London -o shareable.csv`
}

// synthTyped returns the first flag on the command line itself that is chosen, or "".
func synthTyped(call *kong.Context, chosen func(*kong.Flag) bool) string {
	for _, step := range call.Path {
		if step.Flag != nil && chosen(step.Flag) {
			return "--" + step.Flag.Name
		}
	}
	return ""
}

func (c *synthCmd) Run(ctx context.Context, call *kong.Context) error {
	// HEARTH_STORE alone must not send generated households into the fleet's store.
	toStore := synthTyped(call, func(f *kong.Flag) bool { return f.Name == "store" }) != ""
	if err := c.checkFiles(toStore); err != nil {
		return usageError{err}
	}
	fleet, err := c.Fleet.fleet(ctx, call)
	if err != nil {
		return err
	}
	if toStore {
		err = c.store(ctx, fleet)
	} else {
		c.Output = cmp.Or(c.Output, "-")
	}
	if err != nil || c.Output+c.Truth == "" {
		return err
	}
	return c.write(ctx, fleet)
}

func (c *synthCmd) checkFiles(toStore bool) error {
	if toStore && c.Output != "" {
		return errors.New("give --output or --store, not both")
	}
	if c.Truth != "" && c.Fleet.Situations != nil {
		return errors.New("--truth lists routines, and --situations plants none")
	}
	if c.Truth != "" && !toStore && synthSameFile(cmp.Or(c.Output, "-"), c.Truth) {
		return fmt.Errorf("--truth %s is where the events go: give it a file of its own", c.Truth)
	}
	for _, path := range []string{c.Output, c.Truth} {
		if path == "" || path == "-" {
			continue
		}
		if slices.ContainsFunc(c.Fleet.Like, func(real string) bool { return synthSameFile(real, path) }) {
			return fmt.Errorf("%s is the real log, and would be overwritten", path)
		}
		if err := generated.CheckName(path); err != nil {
			return err
		}
	}
	return nil
}

func synthSameFile(a, b string) bool {
	first, _ := os.Stat(a) // SameFile is false for a file that is not there
	second, _ := os.Stat(b)
	return filepath.Clean(a) == filepath.Clean(b) || os.SameFile(first, second)
}

// write streams the events and the truth to those of the two files that are named.
func (c *synthCmd) write(ctx context.Context, fleet synthFleet) (err error) {
	var files [2]*generated.File
	headers := [2]string{fleet.columns.Header(), generated.TruthHeader}
	for i, path := range []string{c.Output, c.Truth} {
		if path != "" {
			if files[i], err = generated.Create(path, headers[i]); err != nil {
				return err
			}
			defer func() { err = files[i].Finish(err) }()
		}
	}
	bar := newProgress(int64(fleet.size), "generating")
	if c.Output == "-" || c.Truth == "-" {
		bar = newPipedProgress(int64(fleet.size), "generating")
	}
	defer func() { _ = bar.Finish() }()
	format := func(i int) (text [2][]byte) {
		log, days := fleet.household(i)
		if files[0] != nil {
			text[0] = fleet.columns.Append(make([]byte, 0, 64*log.Len()), log)
		}
		if files[1] != nil {
			text[1] = generated.AppendTruth(nil, log.Household, days)
		}
		return text
	}
	emit := func(text [2][]byte) error {
		_ = bar.Add(1)
		for i, file := range files {
			if file != nil {
				if _, err := file.Write(text[i]); err != nil {
					return err
				}
			}
		}
		return nil
	}
	for from, step := 0, fleet.atOnce(); from < fleet.size && err == nil; from += step {
		err = analysis.InOrder(ctx, min(step, fleet.size-from), func(i int) [2][]byte { return format(from + i) }, emit)
	}
	return err
}

// synthWriters is enough households in flight to hide a store's latency.
const synthWriters = 32

func (c *synthCmd) store(ctx context.Context, fleet synthFleet) error {
	store, err := c.Store.openStoreToWrite(ctx)
	if err == nil {
		err = store.Claim(ctx, false)
	}
	if err != nil {
		return err
	}
	var next, written atomic.Int64
	bar := newProgress(int64(fleet.size), "generating")
	group, ctx := errgroup.WithContext(ctx)
	for range min(synthWriters, fleet.atOnce()) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < fleet.size && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				log, _ := fleet.household(i)
				if wrote, err := generated.Put(ctx, store, log); err != nil {
					return err
				} else if wrote {
					written.Add(1)
				}
				_ = bar.Add(1)
			}
			return ctx.Err()
		})
	}
	err = group.Wait()
	_ = bar.Finish()
	if err == nil {
		fmt.Fprintf(os.Stderr, "Added %d of %d households to %s. Mine them with: hearth enqueue --all --store %[3]s\n", written.Load(), fleet.size, c.Store.Store)
	}
	return err
}
