package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/table"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
)

type inspectCmd struct {
	Files []string `arg:"" name:"file" help:"Event files or folders; - is standard input."`
	Uses  bool     `xor:"output" help:"Print every use, as the CSV household,channel,start,end."`
	JSON  bool     `xor:"output" help:"Print the account as JSON, with every household."`

	Reading timeline.Settings `embed:"" group:"Zones and values"`
	Input   fileFlags         `embed:""`
}

func (inspectCmd) Help() string {
	return `Shows the columns chosen, the rows rejected, each household's zone, and each channel's kind, threshold and uses. The flags that correct them here do the same for mine and ingest.

Examples:

  hearth inspect history.csv
  hearth inspect plug.csv --threshold kettle=500 --uses
  hearth inspect events.jsonl --map time=eventTime --map channel=device.name`
}

// inspectedHouseholds is how many households the text describes.
const inspectedHouseholds = 10

func (c *inspectCmd) Run(ctx context.Context) error {
	if err := analysis.ValidateReading(c.Reading); err != nil {
		return usageError{err}
	}
	logs, report, err := c.Input.readFiles(ctx, c.Files)
	if err != nil {
		return err
	}
	if err := c.Reading.Unmatched(logs); err != nil {
		return usageError{err}
	}
	out := bufio.NewWriterSize(os.Stdout, 1<<16)
	switch {
	case c.Uses:
		warnRejected(report)
		fmt.Fprintln(out, "household,channel,start,end")
		err = eachInspected(ctx, c, logs, usesCSV, func(rows []byte) { _, _ = out.Write(rows) })
	case c.JSON:
		err = c.printJSON(ctx, out, logs, report)
	default:
		err = c.printText(ctx, out, logs, report)
	}
	return cmp.Or(err, out.Flush()) // a failed write shows again here
}

// eachInspected resolves and describes the households on all cores, and uses them in order.
func eachInspected[T any](ctx context.Context, c *inspectCmd, logs []*timeline.Log, describe func(*timeline.Log, *timeline.Home) T, use func(T)) error {
	type outcome struct {
		description T
		err         error
	}
	return analysis.InOrder(ctx, len(logs), func(i int) outcome {
		home, err := analysis.Resolve(logs[i], c.Reading, timeline.Settings{})
		if err != nil {
			return outcome{err: fmt.Errorf("household %q: %w", logs[i].Household, err)}
		}
		return outcome{description: describe(logs[i], home)}
	}, func(o outcome) error {
		if o.err == nil {
			use(o.description)
		}
		return o.err
	})
}

func (c *inspectCmd) printJSON(ctx context.Context, out io.Writer, logs []*timeline.Log, report archive.Report) error {
	account := struct {
		archive.Report
		Households []householdAccount `json:"households"`
	}{Report: report}
	err := eachInspected(ctx, c, logs, c.account, func(h householdAccount) { account.Households = append(account.Households, h) })
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(account)
}

func (c *inspectCmd) printText(ctx context.Context, out io.Writer, logs []*timeline.Log, report archive.Report) error {
	var text strings.Builder
	for _, layout := range report.Layouts {
		fmt.Fprintln(&text, layout)
	}
	fmt.Fprintln(&text, report)
	shown := logs[:min(len(logs), inspectedHouseholds)]
	err := eachInspected(ctx, c, shown, c.account, func(h householdAccount) { fmt.Fprint(&text, "\n", h) })
	if len(shown) < len(logs) {
		fmt.Fprintf(&text, "\nThese are the first %d of %d households; --json has them all.\n", len(shown), len(logs))
	}
	fmt.Fprint(out, analysis.Printable(text.String()))
	return err
}

func usesCSV(_ *timeline.Log, home *timeline.Home) []byte {
	var rows, names bytes.Buffer
	quoter := csv.NewWriter(&names)
	for _, channel := range home.Channels {
		names.Reset()
		_ = quoter.Write([]string{usesName(home.Name), usesName(channel.Name), ""}) // to memory
		quoter.Flush()
		for _, use := range channel.Uses {
			row := append(rows.AvailableBuffer(), names.Bytes()[:names.Len()-1]...)
			row = append(use.Start.In(home.Zone).AppendFormat(row, time.RFC3339Nano), ',')
			if use.End != 0 {
				row = use.End.In(home.Zone).AppendFormat(row, time.RFC3339Nano)
			}
			rows.Write(append(row, '\n'))
		}
	}
	return rows.Bytes()
}

// usesName keeps a name from steering a terminal, or running as a spreadsheet's formula.
func usesName(name string) string { return analysis.Printable(table.Inert(name)) }
