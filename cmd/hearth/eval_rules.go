package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/rule"
	"github.com/hearth/hearth/kernels/timeline"
)

type evalRulesCmd struct {
	Files []string `arg:"" optional:"" name:"file" help:"Event files. With none, six generated channels with planted rules are scored."`
	JSON  bool     `help:"Print one line of JSON for each household, or each choice of features."`
	Hours int      `default:"1200" group:"Generated channels" help:"The number of hours."`
	Noise float64  `placeholder:"SHARE" group:"Generated channels" help:"The noise on each sample, as a share of its channel's amplitude."`
	Seed  uint64   `default:"1" group:"Generated channels" help:"The seed."`

	Settings rule.Settings `embed:"" group:"Rules"`
	Homes    evalHomeFlags `embed:""`
}

func (evalRulesCmd) Help() string {
	return `With no file, compares the window features on channels with planted rules. With files, finds rules in the first two thirds of each household's time and tests them on the rest. Examples:

  hearth eval rules --noise 0.1
  hearth eval rules history.csv`
}

// evalRulesShown is the number of a household's rules that are printed.
const evalRulesShown = 20

func (c *evalRulesCmd) Run(ctx context.Context) error {
	if err := c.Settings.Validate(); err != nil {
		return usageError{err}
	}
	if len(c.Files) > 0 {
		return c.Homes.eachHome(ctx, c.Files, c.holdOut)
	}
	experiment := rule.Experiment{Hours: c.Hours, Noise: c.Noise, Seed: c.Seed}
	if err := experiment.Validate(); err != nil {
		return usageError{err}
	}
	choices := []rule.Settings{c.Settings}
	if len(c.Settings.WindowFeatures) == 0 {
		choose := func(views ...rule.View) {
			choices = append(choices, c.Settings)
			choices[len(choices)-1].WindowFeatures = views
		}
		for _, view := range rule.Views() {
			choose(view)
		}
		choose(rule.Views()...)
	}
	outcomes, err := experiment.Run(choices...)
	if err != nil {
		return err
	}
	return c.printOutcomes(choices, outcomes)
}

func (c *evalRulesCmd) printOutcomes(choices []rule.Settings, outcomes []rule.Outcome) error {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if !c.JSON {
		fmt.Fprintf(out, "A1 drives A3 and A4, and A2 drives A5 and A6, for %d hours with noise %g.\n\n", c.Hours, c.Noise)
		fmt.Fprintln(out, "Features\tPlanted rules found\tRules across groups\tGroups\tFindings when unlinked")
	}
	for i, o := range outcomes {
		features := "default"
		if views := choices[i].WindowFeatures; len(views) > 0 {
			features = strings.ReplaceAll(strings.Trim(fmt.Sprint(views), "[]"), " ", ",")
		}
		if !c.JSON {
			groups := map[bool]string{true: "right", false: "wrong"}[o.GroupsRight]
			fmt.Fprintf(out, "%s\t%d of %d\t%d\t%s\t%d\n", features, o.Found, o.Planted, o.Mixed, groups, o.Chance)
			continue
		}
		line := struct {
			Features string `json:"features"`
			rule.Outcome
		}{features, o}
		if err := json.NewEncoder(out).Encode(line); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (c *evalRulesCmd) holdOut(home *timeline.Home, window timeline.Window) error {
	retests, err := rule.HoldOut(home, window, c.Settings)
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(struct {
			Household string        `json:"household"`
			Rules     []rule.Retest `json:"rules"`
		}{home.Name, retests})
	}
	var rows strings.Builder
	tested, lifted, before, after := 0, 0, 0.0, 0.0
	for _, r := range retests {
		if r.LaterWindows == 0 {
			continue
		}
		if tested, before, after = tested+1, before+r.Confidence, after+r.LaterConfidence; r.LaterLift > 1 {
			lifted++
		}
		if tested <= evalRulesShown {
			fmt.Fprintf(&rows, "  %9.0f%%  %4.0f%%  %5.1f  %5.1f  When %s, %s\n",
				100*r.Confidence, 100*r.LaterConfidence, r.Lift, r.LaterLift, rule.Describe(r.If), rule.Describe(r.Then))
		}
	}
	text := fmt.Sprintf("%s: %d rules from the first two thirds of the time; %d apply in the rest.\n", strings.ReplaceAll(home.Name, "\n", " "), len(retests), tested)
	if tested > 0 {
		text += fmt.Sprintf("There %d still have a lift above 1, and their mean confidence goes from %.0f%% to %.0f%%.\n\n  Confidence  Later   Lift  Later\n%s",
			lifted, 100*before/float64(tested), 100*after/float64(tested), rows.String())
	}
	_, err = fmt.Println(analysis.Printable(text))
	return err
}
