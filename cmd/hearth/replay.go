package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/routine"
)

type replayCmd struct {
	Files []string      `arg:"" name:"file" help:"Event files or folders; - is standard input."`
	At    routine.Clock `default:"06:00" placeholder:"TIME" help:"When each night's run happens, on the household's clock (06:00 by default)."`
	JSON  bool          `help:"Print one line of JSON for each household and night."`

	Settings analysis.Settings `embed:""`
	Input    fileFlags         `embed:""`
}

func (replayCmd) Help() string {
	return `Each night sees only the rows up to that time, and remembers the night before as a worker does. The text shows the nights on which something new was said.

Examples:

  hearth replay history.csv --timezone Europe/London
  hearth replay exports/ --at 02:30 --json`
}

func (c *replayCmd) Run(ctx context.Context) error {
	if err := c.Settings.Validate(); err != nil {
		return usageError{err}
	}
	logs, report, err := c.Input.readFiles(ctx, c.Files)
	if err != nil {
		return err
	}
	warnRejected(report)
	if err := c.Settings.Reading.Unmatched(logs); err != nil {
		return usageError{err}
	}
	type replayed struct {
		nights []jobs.Night
		err    error
	}
	out := bufio.NewWriterSize(os.Stdout, 1<<16)
	bar := newPipedProgress(int64(len(logs)), "replaying")
	err = analysis.InOrder(ctx, len(logs), func(i int) replayed {
		nights, err := jobs.Replay(ctx, logs[i], c.Settings, int(c.At))
		if err != nil {
			err = fmt.Errorf("household %q: %w", logs[i].Household, err)
		}
		return replayed{nights, err}
	}, func(r replayed) error {
		_ = bar.Add(1)
		if r.err != nil {
			return r.err
		}
		return c.print(out, r.nights)
	})
	_ = bar.Finish()
	return cmp.Or(err, out.Flush())
}

func (c *replayCmd) print(out io.Writer, nights []jobs.Night) error {
	if !c.JSON {
		_, err := io.WriteString(out, analysis.Printable(describeNights(nights)))
		return err
	}
	encoder := json.NewEncoder(out)
	for _, night := range nights {
		if err := encoder.Encode(night); err != nil {
			return err
		}
	}
	return nil
}

// describeNights writes a line for each thing that a night said and the night before did not.
func describeNights(nights []jobs.Night) string {
	if len(nights) == 0 {
		return ""
	}
	var b strings.Builder
	first, last := nights[0], nights[len(nights)-1]
	fmt.Fprintf(&b, "%s: %s, %s to %s\n", inspectedName(first.Household), english.Plural(len(nights), "night", ""), first.Date, last.Date)
	var before jobs.Night
	for _, night := range nights {
		say := func(format string, text string) { fmt.Fprintf(&b, "  %s  "+format+"\n", night.Date, text) }
		if ids := slices.Sorted(slices.Values(night.Routines)); !slices.Equal(ids, slices.Sorted(slices.Values(before.Routines))) {
			say("routines: %s", cmp.Or(strings.Join(ids, ", "), "none"))
		}
		for _, id := range night.Changes {
			if !slices.Contains(before.Changes, id) {
				say("change told: %s", id)
			}
		}
		for _, id := range before.Changes {
			if !slices.Contains(night.Changes, id) {
				say("change no longer listed: %s", id)
			}
		}
		for _, alert := range night.Alerts {
			say("alert: %s", alert.Text)
		}
		before = night
	}
	return b.String()
}
