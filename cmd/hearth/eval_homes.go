package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/timeline"
)

// evalHomeFlags are for an evaluation that scores each household of some files.
type evalHomeFlags struct {
	Days    int               `placeholder:"N" help:"Cover each household's latest N days (182 by default). Activity labels of any age are used."`
	Until   timeline.Date     `placeholder:"DATE" help:"Leave out what came after this date, such as 2025-03-14."`
	Reading timeline.Settings `embed:"" group:"Zones and values"`
	Input   fileFlags         `embed:""`
}

// eachHome calls score for each household. One that cannot be scored does not stop the others.
func (f evalHomeFlags) eachHome(ctx context.Context, files []string, score func(*timeline.Home, timeline.Window) error) error {
	settings := analysis.Settings{Days: f.Days, Until: f.Until, Reading: f.Reading}
	if err := settings.Validate(); err != nil {
		return usageError{err}
	}
	logs, report, err := f.Input.readFiles(ctx, files)
	if err != nil {
		return err
	}
	warnRejected(report)
	if err := f.Reading.Unmatched(logs); err != nil {
		return usageError{err}
	}
	failed := 0
	for _, log := range logs {
		home, err := analysis.Resolve(log, f.Reading, timeline.Settings{})
		if err == nil {
			err = score(home, settings.Window(home, time.Now()))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failed++
			fmt.Fprintf(os.Stderr, "hearth: household %q: %v\n", log.Household, err)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d households could not be scored", failed, len(logs))
	}
	return nil
}
