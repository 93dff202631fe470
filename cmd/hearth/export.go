package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/hearth/hearth/jobs/export"
	"github.com/hearth/hearth/storage/bucket"
)

type exportCmd struct {
	Dest       string        `arg:"" name:"dir" help:"A folder or s3://bucket/prefix. An earlier export there is replaced."`
	Format     export.Format `enum:"parquet,csv" default:"parquet" env:"HEARTH_EXPORT_FORMAT" help:"parquet or csv."`
	Experiment string        `name:"run" placeholder:"RUN" help:"Export this experiment's results rather than the current ones."`

	Store storeFlags `embed:""`
}

func (exportCmd) Help() string {
	return `Examples:

  hearth export tables --format csv
  hearth export s3://warehouse/hearth --store s3://fleet/hearth`
}

func (c *exportCmd) Run(ctx context.Context) error {
	dest, err := bucket.Open(c.Dest, c.Store.s3Options())
	if err != nil {
		return usageError{err}
	}
	store, err := c.Store.openStore(ctx)
	if err != nil {
		return err
	}
	bar := newProgress(-1, "exporting")
	manifest, err := export.Write(ctx, store, dest, export.Options{
		Format: c.Format, Run: c.Experiment, Progress: func() { _ = bar.Add(1) },
	})
	_ = bar.Finish()
	if manifest == nil {
		return err
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "Exported %s households to %s\n", humanize.Comma(int64(manifest.Households)), dest)
	for _, t := range manifest.Tables {
		fmt.Fprintf(out, "  %s\t%s rows\t%s\n", t.File, humanize.Comma(t.Rows), humanize.Bytes(uint64(t.Bytes)))
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return err
}
