package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/activity"
	"github.com/hearth/hearth/kernels/svm"
	"github.com/hearth/hearth/kernels/timeline"
)

type evalActivitiesCmd struct {
	Files []string `arg:"" optional:"" name:"file" help:"Event files with labels in the channel \"activity\". With none, a generated home is scored."`
	JSON  bool     `help:"Print one line of JSON for each household and kernel."`
	Folds int      `default:"60" help:"Train at most this many times. With more labelled days, several are left out at once."`
	Seed  uint64   `default:"1" help:"The seed of the generated home."`

	Settings activity.Settings `embed:"" group:"Activities"`
	Homes    evalHomeFlags     `embed:""`
}

func (evalActivitiesCmd) Help() string {
	return `Scores all four kernels, unless --kernel names one. Examples:

  hearth eval activities labelled.csv
  hearth eval activities labelled.csv --features raw --kernel radial --grid-search`
}

// evalActivityDays is the length of the generated home's log.
const evalActivityDays = 14

func (c *evalActivitiesCmd) Run(ctx context.Context) error {
	if err := c.Settings.Validate(); err != nil {
		return usageError{err}
	}
	if c.Folds < 2 {
		return usagef("--folds is %d: it must be at least 2", c.Folds)
	}
	score := func(home *timeline.Home, window timeline.Window) error { return c.score(ctx, home, window) }
	if len(c.Files) > 0 {
		return c.Homes.eachHome(ctx, c.Files, score)
	}
	home, err := analysis.Resolve(activity.Generate(evalActivityDays, c.Seed), timeline.Settings{}, timeline.Settings{})
	if err != nil {
		return err
	}
	return score(home, timeline.Window{Dates: home.Heard})
}

func (c *evalActivitiesCmd) score(ctx context.Context, home *timeline.Home, window timeline.Window) error {
	trial, err := activity.NewTrial(home, window, c.Settings, c.Folds)
	if err != nil {
		return err
	}
	kernels := svm.Kernels()
	if c.Settings.Kernel != "" {
		kernels = []svm.Kernel{c.Settings.Kernel}
	}
	var evaluations []*activity.Evaluation
	bar := newProgress(int64(len(kernels)*trial.Folds()), "training")
	for _, kernel := range kernels {
		e, err := trial.Run(ctx, kernel, func() { _ = bar.Add(1) })
		if err != nil {
			_ = bar.Finish()
			return err
		}
		evaluations = append(evaluations, e)
	}
	_ = bar.Finish()

	if !c.JSON {
		_, err := fmt.Println(analysis.Printable(strings.ReplaceAll(home.Name, "\n", " ") + ": " + activity.Report(evaluations)))
		return err
	}
	for _, e := range evaluations {
		line := struct {
			Household string `json:"household"`
			*activity.Evaluation
		}{home.Name, e}
		if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
			return err
		}
	}
	return nil
}
