package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/situation"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

type evalSituationsCmd struct {
	Files  []string `arg:"" optional:"" name:"file" help:"Event files or folders. Without any, households are generated."`
	Cutoff float64  `placeholder:"CHANCE" help:"An item counts as predicted from this chance: 0.2 by default, or 0.5 for ratings."`

	Density    float64 `default:"1" group:"Generated households" help:"The share of entries that are known: 1 for uses, less for ratings."`
	Households int     `default:"10" group:"Generated households" help:"How many to generate."`
	Seed       uint64  `default:"1" group:"Generated households" help:"Another seed gives other households."`

	Settings situationFlags `embed:""`
	Input    fileFlags      `embed:""`
}

func (evalSituationsCmd) Help() string {
	return `Examples:

  hearth eval situations --density 0.05
  hearth eval situations phone.csv --target app`
}

// situationTrial is one household's part in the comparison.
type situationTrial struct {
	scores             []situation.Score
	planted, recovered int
	err                error
}

func (c *evalSituationsCmd) Run(ctx context.Context) error {
	settings := c.Settings.analysis()
	switch err := settings.Validate(); {
	case err != nil:
		return usageError{err}
	case !(c.Density > 0 && c.Density <= 1):
		return usagef("--density is %v: give a share above 0 and up to 1, such as 0.05", c.Density)
	case !(c.Cutoff >= 0 && c.Cutoff <= 1):
		return usagef("--cutoff is %v: give a chance between 0 and 1", c.Cutoff)
	case c.Households < 1:
		return usagef("--households is %d: give 1 or more", c.Households)
	}
	n, household := c.Households, synth.Situations{Density: c.Density, Seed: c.Seed}.Household
	if len(c.Files) > 0 {
		logs, err := c.Settings.read(ctx, c.Input, c.Files)
		if err != nil {
			return err
		}
		n, household = len(logs), func(i int) (*timeline.Log, []situation.Planted) { return logs[i], nil }
	}

	var total situationTrial
	bar := newProgress(int64(n), "comparing")
	err := analysis.InOrder(ctx, n, func(i int) situationTrial {
		log, planted := household(i)
		trial, err := c.compare(log, planted, settings)
		if err != nil {
			trial.err = fmt.Errorf("household %q is left out: %w", log.Household, err)
		}
		return trial
	}, func(trial situationTrial) error {
		_ = bar.Add(1)
		if trial.err != nil {
			fmt.Fprintln(os.Stderr, "hearth:", trial.err)
		}
		total.planted, total.recovered = total.planted+trial.planted, total.recovered+trial.recovered
		if total.scores == nil {
			total.scores = trial.scores
			return nil
		}
		for i, score := range trial.scores {
			total.scores[i].Add(score)
		}
		return nil
	})
	_ = bar.Finish()
	if err != nil {
		return err
	}
	return total.print()
}

func (c *evalSituationsCmd) compare(log *timeline.Log, planted []situation.Planted, s analysis.Settings) (trial situationTrial, err error) {
	home, err := analysis.Resolve(log, s.Reading, timeline.Settings{})
	if err != nil {
		return trial, err
	}
	began := time.Now()
	window := s.Window(home, began)
	trial.scores, err = situation.Compare(home, window, s.Situations, c.Cutoff, func() time.Duration { return time.Since(began) })
	if err != nil || planted == nil {
		return trial, err
	}
	result, err := situation.Mine(home, window, s.Situations)
	if err == nil {
		trial.planted, trial.recovered = len(planted), result.Recovered(planted)
	}
	return trial, err
}

func (t situationTrial) print() error {
	if t.scores == nil {
		return errors.New("no household has anything to predict")
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "split\tmethod\tTP rate\tTN rate\taccuracy\thit@1\thit@3\ttime")
	rate := func(part, whole int) string { return fmt.Sprintf("%.3f", float64(part)/float64(max(1, whole))) }
	for _, s := range t.scores {
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%.1f ms\n", s.Split, s.Method,
			rate(s.TruePositives, s.Positives), rate(s.TrueNegatives, s.Negatives),
			rate(s.TruePositives+s.TrueNegatives, s.Positives+s.Negatives),
			rate(s.First, s.Positives), rate(s.FirstThree, s.Positives), s.Time.Seconds()*1000)
	}
	if t.planted > 0 {
		fmt.Fprintf(out, "\nOPC recovered %d of %d planted situations exactly.\n", t.recovered, t.planted)
	}
	return out.Flush()
}
