package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/synth/like"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/generated"
	"github.com/hearth/hearth/storage/zones"
)

// synthFlags describe a generated fleet.
type synthFlags struct {
	Preset     string        `placeholder:"NAME" help:"One of the paper's data sets, 1AP_S, 2AP_S, 1AP_D or 2AP_D (the default), or mixed for ten kinds of home."`
	Like       []string      `placeholder:"FILE" sep:"none" help:"Fit the descriptors to this real log, and generate look-alikes. Repeatable."`
	Situations *float64      `placeholder:"DENSITY" help:"Generate phones with planted situations in place of routines: 1 for app uses, less (such as 0.05) for sparse ratings."`
	Households *int          `placeholder:"N" help:"How many households (1 by default; with mixed 10, with --like one for each real home)."`
	Days       int           `default:"182" placeholder:"N" help:"How many days (${default} by default)."`
	Until      timeline.Date `default:"2025-07-06" placeholder:"DATE" help:"The last day (${default} by default)."`
	Seed       uint64        `default:"1" placeholder:"N" help:"The same seed gives the same households (${default} by default)."`
	Prefix     string        `placeholder:"TEXT" help:"Name the households TEXT-000001 and so on."`

	Descriptors synthDescriptors  `embed:"" group:"Descriptors, which change the preset's"`
	Reading     timeline.Settings `embed:"" group:"Zones and values"`
	Input       fileFlags         `embed:""`
}

type synthDescriptors struct {
	Periods  *int           `placeholder:"N" help:"Active periods a day."`
	Delta    *time.Duration `placeholder:"TIME" help:"The width of the window in which a period begins: 10m for S (same), 2h for D (different)."`
	Length   *time.Duration `placeholder:"TIME" help:"The length of a period (45m)."`
	Missing  *float64       `placeholder:"CHANCE" help:"The chance that a period is missed (0.1)."`
	Duration *time.Duration `placeholder:"TIME" help:"The median time for which the door is open (10s)."`
	Inside   *float64       `placeholder:"N" help:"Mean openings in a period (5)."`
	Outside  *float64       `placeholder:"N" help:"Mean stray openings a day (0.5)."`
	Routines *int           `placeholder:"N" help:"Kinds of day, from 0 to 7 (2)."`
	Week     string         `placeholder:"LETTERS" help:"Each weekday's routine from Monday, such as AAAAABB (dealt at random by default)."`
}

const (
	synthMostHouseholds = 100_000_000
	synthMostDays       = 7305
	// synthMostUses keeps a household, which is built in memory, to a few hundred MB.
	synthMostUses = 1_000_000
)

// synthFleet is a generated fleet of any kind.
type synthFleet struct {
	size      int
	columns   generated.Columns
	household func(i int) (*timeline.Log, []synth.Day)
}

// atOnce returns how many households may be held in memory together, judging by the first.
func (f synthFleet) atOnce() int {
	first, _ := f.household(0)
	return max(1, 2*synthMostUses/(first.Len()+1))
}

// fleet returns the fleet that the flags describe.
func (f *synthFlags) fleet(ctx context.Context, call *kong.Context) (fleet synthFleet, err error) {
	homes := synth.Fleet{Seed: f.Seed, Prefix: f.Prefix, Dates: timeline.Dates{From: f.Until - timeline.Date(f.Days) + 1, To: f.Until}}
	if err := f.validate(call, homes.Dates); err != nil {
		return fleet, usageError{err}
	}
	if fleet.columns.Timezone = f.Reading.Timezone != ""; fleet.columns.Timezone {
		if homes.Zone, err = zones.Load(f.Reading.Timezone); err != nil {
			return fleet, err
		}
	}
	fleet.size, fleet.household = 1, func(i int) (*timeline.Log, []synth.Day) {
		log, truth := homes.Household(i)
		return log, truth.Days
	}
	switch {
	case f.Situations != nil:
		phones := synth.Situations{Density: *f.Situations, Seed: homes.Seed, Dates: homes.Dates, Zone: homes.Zone, Prefix: homes.Prefix}
		fleet.columns.End, fleet.household = true, func(i int) (*timeline.Log, []synth.Day) {
			log, _ := phones.Household(i)
			return log, nil
		}
	case len(f.Like) > 0:
		fitted, err := f.fit(ctx)
		if err != nil {
			return fleet, err
		}
		homes.Model, fleet.size = fitted, len(fitted)
	case strings.EqualFold(f.Preset, "mixed"):
		homes.Model, fleet.size = synth.Mixed{}, synth.MixedKinds
	default:
		if homes.Model, err = f.Descriptors.over(cmp.Or(f.Preset, "2AP_D"), f.Days); err != nil {
			return fleet, usageError{err}
		}
	}
	synthOverride(&fleet.size, f.Households)
	return fleet, nil
}

func (f *synthFlags) validate(call *kong.Context, dates timeline.Dates) error {
	reading := synthTyped(call, func(flag *kong.Flag) bool {
		return flag.Group != nil && flag.Name != "timezone" && (flag.Group.Key == "Zones and values" || flag.Group.Key == "Reading files")
	})
	described := f.Descriptors != synthDescriptors{}
	switch {
	case f.Households != nil && (*f.Households < 1 || *f.Households > synthMostHouseholds):
		return fmt.Errorf("--households %d: give 1 to %d", *f.Households, synthMostHouseholds)
	case f.Days < 1 || f.Days > synthMostDays:
		return fmt.Errorf("--days %d: give 1 to %d", f.Days, synthMostDays)
	case dates.From.Time(time.UTC).Year() < 1990 || dates.To > timeline.DateOf(time.Now()):
		return fmt.Errorf("--days %d --until %v: the dates must lie between 1990 and today", f.Days, f.Until)
	case f.Situations != nil && !(0 < *f.Situations && *f.Situations <= 1):
		return fmt.Errorf("--situations %v: give a density above 0 and up to 1", *f.Situations)
	case f.Situations != nil && (described || f.Preset != "" || len(f.Like) > 0):
		return errors.New("--situations plants no routines, so leave out --preset, --like and the descriptors")
	case len(f.Like) > 0 && (described || f.Preset != ""):
		return errors.New("--like fits the descriptors itself, so leave out --preset and the descriptors")
	case len(f.Like) == 0 && reading != "":
		return fmt.Errorf("%s says how to read the log of --like; --households N and --prefix TEXT number and name the generated ones", reading)
	case strings.EqualFold(f.Preset, "mixed") && described:
		return errors.New("the descriptors change the paper's presets, and not --preset mixed")
	}
	return analysis.ValidateReading(f.Reading)
}

// over returns a preset with the descriptors that were given laid over it.
func (f synthDescriptors) over(preset string, days int) (synth.Descriptors, error) {
	d, err := synth.Preset(preset)
	if err != nil {
		return d, fmt.Errorf("--preset %w, or mixed", err)
	}
	if d.Week = f.Week; d.Week != "" {
		d.Routines = synth.WeekRoutines(d.Week)
	}
	synthOverride(&d.Periods, f.Periods)
	synthOverride(&d.Delta, f.Delta)
	synthOverride(&d.Length, f.Length)
	synthOverride(&d.Missing, f.Missing)
	synthOverride(&d.Duration, f.Duration)
	synthOverride(&d.Inside, f.Inside)
	synthOverride(&d.Outside, f.Outside)
	synthOverride(&d.Routines, f.Routines)
	if err := d.Validate(); err != nil {
		return d, err
	}
	if uses := float64(days) * (float64(d.Periods)*d.Inside + d.Outside); uses > synthMostUses {
		return d, fmt.Errorf("that is %.0f openings a household, and the most is %d: lower --days, --inside or --outside", uses, synthMostUses)
	}
	return d, nil
}

func synthOverride[T int | float64 | time.Duration](value, given *T) {
	if given != nil {
		*value = *given
	}
}

// fit returns the habits of each real home that has any, over the days that `mine` would cover.
func (f *synthFlags) fit(ctx context.Context) (homes like.Homes, err error) {
	logs, report, err := f.Input.readFiles(ctx, f.Like)
	if err != nil {
		return nil, err
	}
	warnRejected(report)
	if err := f.Reading.Unmatched(logs); err != nil {
		return nil, usageError{err}
	}
	now := time.Now()
	for _, log := range logs {
		home, err := analysis.Resolve(log, f.Reading, timeline.Settings{})
		if err != nil {
			return nil, fmt.Errorf("household %q: %w", log.Household, err)
		}
		if fitted, err := like.Fit(home, analysis.Settings{}.Window(home, now)); err == nil {
			homes = append(homes, fitted)
		} else {
			fmt.Fprintf(os.Stderr, "hearth: household %q is left out: %v\n", log.Household, err)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if len(homes) == 0 {
		return nil, errors.New("--like: no household could be fitted")
	}
	return homes, nil
}
