package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hearth/hearth/cmd/hearth/internal/compare"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/routine/score"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/generated"
)

type evalRoutinesCmd struct {
	Files      []string `arg:"" optional:"" name:"file" help:"Event files to score on, with --truth. Without them the paper's data sets are generated."`
	Truth      string   `placeholder:"FILE" help:"Each day's true routine, in the columns household, channel, date and routine."`
	Preset     []string `placeholder:"NAME" help:"The data sets to generate: 1AP_S, 2AP_S, 1AP_D and 2AP_D (the default), or mixed."`
	Households int      `default:"50" placeholder:"N" help:"Generated households in each data set (${default} by default)."`
	Seed       uint64   `default:"1" placeholder:"N" help:"The generator's seed (${default} by default)."`
	Plots      string   `placeholder:"DIR" help:"Write the PC1-PC2 plots into this folder."`
	PlotFormat string   `enum:"png,svg,pdf" default:"png" placeholder:"FORMAT" help:"png (the default), svg or pdf."`
	JSON       bool     `help:"Print one line of JSON for each data set."`

	Tuning  compare.Tuning    `embed:"" group:"The published pipelines"`
	Reading timeline.Settings `embed:"" group:"Zones and values"`
	Input   fileFlags         `embed:""`
}

func (evalRoutinesCmd) Help() string {
	return `Examples:

  hearth eval routines --plots plots
  hearth eval routines --preset 2AP_D --coefficients 200
  hearth eval routines fleet.csv --truth truth.csv`
}

// evalRoutinesData is a data set: households by number, each with its truth by channel.
type evalRoutinesData struct {
	name       string
	households int
	household  func(i int) (*timeline.Log, map[string]score.Truth)
}

func (c *evalRoutinesCmd) Run(ctx context.Context) error {
	switch {
	case (len(c.Files) > 0) != (c.Truth != ""):
		return usagef("a log and its --truth go together; give neither to score on generated data")
	case len(c.Files) > 0 && len(c.Preset) > 0:
		return usagef("give a log or --preset, not both")
	case c.Households < 1 || c.Households > 100_000:
		return usagef("--households %d: give 1 to 100000", c.Households)
	}
	if err := cmp.Or(c.Tuning.Validate(), analysis.ValidateReading(c.Reading)); err != nil {
		return usageError{err}
	}
	load := c.generate
	if len(c.Files) > 0 {
		load = c.read
	}
	data, err := load(ctx)
	if err != nil {
		return err
	}
	sets := make([]compare.Set, len(data))
	for i, d := range data {
		if sets[i], err = c.score(ctx, d); err == nil && c.Plots != "" {
			err = sets[i].SavePlots(c.Plots, c.PlotFormat)
		}
		if err == nil && c.JSON {
			err = json.NewEncoder(os.Stdout).Encode(sets[i])
		}
		if err != nil {
			return err
		}
	}
	if c.JSON {
		return nil
	}
	return compare.Print(os.Stdout, sets)
}

func (c *evalRoutinesCmd) generate(context.Context) (data []evalRoutinesData, err error) {
	if len(c.Preset) == 0 {
		c.Preset = synth.Presets()
	}
	for _, name := range c.Preset {
		fleet := synth.Fleet{Model: synth.Mixed{}, Seed: c.Seed}
		if name = strings.ToLower(name); name != "mixed" {
			if fleet.Model, err = synth.Preset(name); err != nil {
				return nil, usagef("--preset %w, or mixed", err)
			}
			name = synth.PresetName(name)
		}
		data = append(data, evalRoutinesData{name, c.Households, func(i int) (*timeline.Log, map[string]score.Truth) {
			log, truth := fleet.Household(i)
			return log, truth.ByChannel()
		}})
	}
	return data, nil
}

func (c *evalRoutinesCmd) read(ctx context.Context) ([]evalRoutinesData, error) {
	logs, report, err := c.Input.readFiles(ctx, c.Files)
	if err != nil {
		return nil, err
	}
	warnRejected(report)
	if err := c.Reading.Unmatched(logs); err != nil {
		return nil, usageError{err}
	}
	only := "" // whom a truth file without a household column is about
	if len(logs) == 1 {
		only = logs[0].Household
	}
	truths, err := generated.ReadTruth(ctx, c.Truth, cmp.Or(c.Input.Household, only), archive.DateOrder(strings.ToLower(c.Input.DateOrder)))
	if err != nil {
		return nil, err
	}
	for _, channels := range truths {
		maps.DeleteFunc(channels, func(name string, _ score.Truth) bool {
			selects := func(pattern string) bool { return timeline.Matches(pattern, name) }
			return name != "" && len(c.Reading.Channel) > 0 && !slices.ContainsFunc(c.Reading.Channel, selects)
		})
	}
	known := slices.DeleteFunc(logs, func(log *timeline.Log) bool { return len(truths[log.Household]) == 0 })
	if len(known) < len(logs) || len(known) < len(truths) {
		fmt.Fprintf(os.Stderr, "The log has %d households and the truth %d; %d can be scored.\n", len(logs), len(truths), len(known))
	}
	return []evalRoutinesData{{"log", len(known), func(i int) (*timeline.Log, map[string]score.Truth) {
		return known[i], truths[known[i].Household]
	}}}, nil
}

func (c *evalRoutinesCmd) score(ctx context.Context, d evalRoutinesData) (compare.Set, error) {
	type tried struct {
		trials []compare.Trial
		err    error
	}
	var trials []compare.Trial
	now, bar := time.Now(), newProgress(int64(max(d.households, 1)), d.name)
	defer func() { _ = bar.Finish() }()
	err := analysis.InOrder(ctx, d.households, func(i int) (t tried) {
		log, truths := d.household(i)
		home, err := analysis.Resolve(log, c.Reading, timeline.Settings{})
		if err == nil && len(truths) > 0 {
			t.trials, err = c.Tuning.Try(home, truths, now, i == 0)
		}
		if err != nil {
			t.err = fmt.Errorf("household %q: %w", log.Household, err)
		}
		return t
	}, func(t tried) error {
		_ = bar.Add(1)
		trials = append(trials, t.trials...)
		return t.err
	})
	if err == nil && len(trials) == 0 {
		err = errors.New("no household has both events and a truth")
	}
	if err != nil {
		return compare.Set{}, err
	}
	return compare.Summarise(d.name, trials), nil
}
