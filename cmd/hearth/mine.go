package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/hearth/hearth/cmd/hearth/internal/monitor"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
)

type mineCmd struct {
	Files []string `arg:"" name:"file" help:"Event files or folders; - is standard input."`
	JSON  bool     `help:"Print one line of JSON for each household and analysis."`
	HTML  string   `placeholder:"FILE" help:"Write the results as one web page that needs no other file."`

	Settings analysis.Settings `embed:""`
	Input    fileFlags         `embed:""`
}

func (mineCmd) Help() string {
	return `Examples:

  hearth mine history.csv --timezone Europe/London
  hearth mine exports/ --analysis rules --json
  hearth mine history.csv --html report.html`
}

// mostPages keeps a report to a size that a browser opens.
const mostPages = 200

// mined is one household's turn in the output.
type mined struct {
	printed []byte
	page    monitor.Page
	err     error
}

func (c *mineCmd) Run(ctx context.Context) error {
	if err := c.Settings.Validate(); err != nil {
		return usageError{err}
	}
	if err := checkReportPath(c.HTML); err != nil {
		return err
	}
	collectClosely()
	logs, report, err := c.Input.readFiles(ctx, c.Files)
	if err != nil {
		return err
	}
	warnRejected(report)
	if err := c.Settings.Reading.Unmatched(logs); err != nil {
		return usageError{err}
	}

	if c.HTML != "" && len(logs) > mostPages {
		return usagef("--html takes up to %d households, and these files hold %d: for a fleet use `hearth ingest` and `hearth monitor`", mostPages, len(logs))
	}
	read := &report
	if len(logs) > 1 {
		read = nil // the counts are not kept by household
	}

	var pages []monitor.Page
	now, done, failed := time.Now(), 0, 0
	out := bufio.NewWriterSize(os.Stdout, 1<<16)
	bar := newPipedProgress(int64(len(logs)), "mining")
	err = analysis.InOrder(ctx, len(logs), func(i int) mined {
		log := logs[i]
		logs[i] = nil // its memory serves the households still to come
		m := c.mine(log, read, now)
		if m.err != nil {
			m.err = fmt.Errorf("household %q: %w", log.Household, m.err)
		}
		return m
	}, func(m mined) error {
		_ = bar.Add(1)
		if m.err != nil {
			failed++
			_, err := fmt.Fprintln(os.Stderr, "hearth:", analysis.Printable(m.err.Error()))
			return err
		}
		if c.HTML != "" {
			pages = append(pages, m.page)
		}
		if done++; done > 1 && !c.JSON && c.HTML == "" {
			_ = out.WriteByte('\n') // a failed write shows again in the next
		}
		_, err := out.Write(m.printed)
		return err
	})
	_ = bar.Finish()
	if err == nil && len(pages) > 0 {
		err = writeReport(c.HTML, pages...)
	}
	if err = cmp.Or(err, out.Flush()); err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("%d of %d households failed", failed, len(logs))
}

func (c *mineCmd) mine(log *timeline.Log, read *archive.Report, now time.Time) mined {
	home, err := analysis.Resolve(log, c.Settings.Reading, timeline.Settings{})
	if err != nil {
		return mined{err: err}
	}
	artifacts, err := analysis.Mine(home, c.Settings, now)
	if err != nil {
		return mined{err: err}
	}
	var m mined
	if c.HTML != "" {
		m.page, m.err = monitor.Draw(monitor.Household{Name: home.Name, Artifacts: artifacts, Home: home, Read: read})
	}
	if m.err == nil && (c.JSON || c.HTML == "") {
		m.printed, m.err = formatArtifacts(artifacts, c.JSON)
	}
	return m
}
