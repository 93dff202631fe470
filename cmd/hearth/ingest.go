package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/ingest"
	"github.com/hearth/hearth/storage/zones"
)

type ingestCmd struct {
	Sources []string `arg:"" optional:"" name:"source" help:"Files, folders, s3:// prefixes, or - for standard input."`

	Zones   string `aliases:"households" placeholder:"FILE" help:"A CSV table with the columns household and timezone, which gives each household its own zone."`
	Replace bool   `help:"Remove what is stored for a file's channels over the time that it spans, and keep the file's rows instead."`
	From    string `placeholder:"TIME" help:"With --replace: remove from this date or time on, not from the file's first row."`
	To      string `placeholder:"TIME" help:"With --replace: remove up to and including this date or time, not up to the file's last row."`
	Forget  bool   `help:"Drop the overrides that were remembered before."`
	Force   bool   `help:"Read files again that were read before."`
	DryRun  bool   `help:"Say what would change, and write nothing."`
	JSON    bool   `help:"Print the counts as JSON."`

	storeFlags
	fileFlags
	Reading timeline.Settings `embed:"" group:"Zones and values, remembered for each household"`
}

func (ingestCmd) Help() string {
	return `It is safe to stop and to repeat: files that were read before are skipped, and rows that are stored already are not added again. With no source it only corrects what is remembered.

Examples:

    hearth ingest export.csv.gz --timezone Europe/London
    hearth ingest s3://lake/drops --store s3://lake/hearth --zones zones.csv
    hearth ingest corrected.csv --replace --dry-run
    hearth ingest march.csv --replace --from 2025-03-01 --to 2025-03-31
    hearth ingest --household h17 --timezone Europe/Paris --threshold kettle=500`
}

// ingestMemory is where the collector starts to work harder, to keep the process near 512 MB.
const ingestMemory = 400 << 20

func (c *ingestCmd) Run(ctx context.Context) error {
	options, err := c.ingestOptions()
	if err != nil {
		return err
	}
	correcting := len(c.Sources) == 0 && (c.Zones == "" || !options.Overrides.IsZero())
	if correcting && (c.Household == "" || c.Zones != "" || options.Overrides.IsZero()) {
		return usagef("name what to read, as in `hearth ingest export.csv`. To correct zones instead, give --zones FILE, or --household NAME with --timezone ZONE")
	}
	open := c.openStoreToWrite
	if c.DryRun {
		open = c.openStore
	}
	store, err := open(ctx)
	if err != nil {
		return err
	}
	if correcting {
		return c.correct(ctx, store, options.Overrides)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(ingestMemory)
	}

	var bar *progressbar.ProgressBar
	clearBar := func() {
		if bar != nil {
			_ = bar.Finish()
		}
	}
	options.Progress = func(stage string, total int64) func(int64) {
		clearBar()
		bar = newByteProgress(total, stage)
		return func(bytes int64) { _ = bar.Add64(bytes) }
	}
	result, err := ingest.Run(ctx, store, c.Sources, options)
	clearBar()
	return c.report(result, err)
}

func (c *ingestCmd) ingestOptions() (ingest.Options, error) {
	options := ingest.Options{
		S3: c.s3Options(), Overrides: ingest.Overrides{Forget: c.Forget, Settings: c.Reading},
		Force: c.Force, DryRun: c.DryRun,
	}
	err := analysis.ValidateReading(c.Reading)
	if err != nil {
		return options, usageError{err}
	}
	if options.Replace, err = c.bounds(); err != nil {
		return options, err
	}
	if options.Read, err = c.options(); err != nil || c.Zones == "" {
		return options, err
	}
	table, err := os.Open(c.Zones)
	if err != nil {
		return options, fmt.Errorf("--zones: %w", err)
	}
	defer table.Close()
	options.Zones, err = ingest.ReadZones(c.Zones, table, func(zone string) error {
		_, err := zones.Load(zone)
		return err
	})
	return options, err
}

// bounds returns nil without --replace.
func (c *ingestCmd) bounds() (*storage.Bounds, error) {
	if !c.Replace && c.From+c.To != "" {
		return nil, usagef("--from and --to say what --replace removes: give that too")
	} else if !c.Replace {
		return nil, nil
	}
	from, err := parseBound("--from", c.From, 0)
	if err != nil {
		return nil, err
	}
	to, err := parseBound("--to", c.To, 24*time.Hour-time.Nanosecond)
	if err != nil {
		return nil, err
	}
	if c.To != "" && to.Nanos < from.Nanos {
		return nil, usagef("--to %s is before --from %s", c.To, c.From)
	}
	return &storage.Bounds{From: from, To: to}, nil
}

// parseBound reads a time, or a date that stands for that long after its midnight.
func parseBound(flag, text string, intoDay time.Duration) (timeline.Stamp, error) {
	if text == "" {
		return timeline.Stamp{}, nil
	}
	bound, ok := archive.ParseTime(text)
	if !ok {
		return bound, usagef("%s %q: give a date or time between 1990 and 2261, such as 2025-03-01, 2025-03-01T06:00 or 2025-03-01T06:00Z", flag, text)
	}
	if !strings.Contains(text, ":") {
		bound.Nanos += int64(intoDay)
	}
	return bound, nil
}

func (c *ingestCmd) report(result ingest.Result, err error) error {
	switch partial := errors.As(err, new(*ingest.PartialError)); {
	case errors.Is(err, context.Canceled):
		return errors.New("stopped: run the same command again to finish")
	case errors.Is(err, archive.ErrNoHousehold) && result.Files == 0:
		return usageError{err}
	case err != nil && (!partial || result.Files == 0):
		return err
	}
	if result.Unmatched != nil {
		fmt.Fprintln(os.Stderr, "hearth: remembered, but", analysis.Printable(result.Unmatched.Error()))
	}
	if c.JSON {
		return errors.Join(err, json.NewEncoder(os.Stdout).Encode(result))
	}
	fmt.Print(analysis.Printable(result.String()))
	return err
}

func (c *ingestCmd) correct(ctx context.Context, store *storage.Store, overrides ingest.Overrides) error {
	state, err := ingest.Correct(ctx, store, c.Household, overrides, c.DryRun)
	if err != nil {
		return fmt.Errorf("household %q: %w", c.Household, err)
	}
	if !c.JSON {
		verb := "has"
		if c.DryRun {
			verb = "would have"
		}
		fmt.Printf("Household %q %s these settings from its next run: ", c.Household, verb)
	}
	return json.NewEncoder(os.Stdout).Encode(state.Reading)
}
