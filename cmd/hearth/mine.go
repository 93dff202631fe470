package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/timeline"
)

type mineCmd struct {
	Files []string `arg:"" name:"file" help:"Event files or folders; - is standard input."`
	JSON  bool     `help:"Print one line of JSON for each household and analysis."`

	Settings analysis.Settings `embed:""`
	Input    fileFlags         `embed:""`
}

func (mineCmd) Help() string {
	return `Examples:

  hearth mine history.csv --timezone Europe/London
  hearth mine exports/ --analysis rules --json`
}

// mined is one household's turn in the output.
type mined struct {
	printed []byte
	err     error
}

func (c *mineCmd) Run(ctx context.Context) error {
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

	now, done, failed := time.Now(), 0, 0
	out := bufio.NewWriterSize(os.Stdout, 1<<16)
	bar := newPipedProgress(int64(len(logs)), "mining")
	err = analysis.InOrder(ctx, len(logs), func(i int) mined {
		log := logs[i]
		logs[i] = nil // its memory serves the households still to come
		m := c.mine(log, now)
		if m.err != nil {
			m.err = fmt.Errorf("household %q: %w", log.Household, m.err)
		}
		return m
	}, func(m mined) error {
		_ = bar.Add(1)
		if m.err != nil {
			failed++
			fmt.Fprintln(os.Stderr, "hearth:", m.err)
			return nil
		}
		if done++; done > 1 && !c.JSON {
			_ = out.WriteByte('\n') // a failed write shows again in the next
		}
		_, err := out.Write(m.printed)
		return err
	})
	_ = bar.Finish()
	if err != nil {
		return err
	}
	if err := out.Flush(); err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("%d of %d households failed", failed, len(logs))
}

func (c *mineCmd) mine(log *timeline.Log, now time.Time) mined {
	home, err := analysis.Resolve(log, c.Settings.Reading, timeline.Settings{})
	if err != nil {
		return mined{err: err}
	}
	artifacts, err := analysis.Mine(home, c.Settings, now)
	if err != nil {
		return mined{err: err}
	}
	printed, err := formatArtifacts(artifacts, c.JSON)
	return mined{printed, err}
}

// formatArtifacts is what `mine` and `show` print for one household.
func formatArtifacts(artifacts []*analysis.Artifact, asJSON bool) (printed []byte, err error) {
	for i, a := range artifacts {
		if asJSON {
			line, err := a.MarshalJSON()
			if err != nil {
				return nil, err
			}
			printed = append(append(printed, line...), '\n')
			continue
		}
		if i > 0 {
			printed = append(printed, '\n')
		}
		printed = append(printed, a.Text()...)
	}
	return printed, nil
}
