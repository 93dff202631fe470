package rule

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// Experiment is a test with known answers. In each hour A1 takes one of three values and decides
// the shapes of A3 and A4. Independently, A2 takes one of four and decides those of A5 and A6.
type Experiment struct {
	Hours int
	Noise float64 // the deviation of what is added to each sample, as a share of its channel's amplitude
	Seed  uint64
}

// Outcome is how much of an experiment's truth was found.
type Outcome struct {
	Planted int `json:"planted"` // rules from a driver's value to a follower's shape
	// Found counts those with a confidence of 99% whose shape has a state of its own.
	Found int `json:"found"`
	// Mixed counts the rules that span the two groups, which are all false.
	Mixed       int  `json:"mixed"`
	GroupsRight bool `json:"groups_right"`
	// Chance counts the rules and groups found when every channel follows a driver of its own.
	Chance int `json:"chance"`
}

// shape gives a follower's value from the share of the hour that has passed and a wave's angle.
type shape func(passed, angle float64) float64

type follower struct {
	name      string
	amplitude float64
	shapes    []shape // for each of its driver's values
}

type driver struct {
	name      string
	first     int // its values count up from here
	followers []follower
}

func drivers() []driver {
	ramp := func(rise float64) shape { return func(passed, _ float64) float64 { return rise * passed } }
	wave := func(phase float64) shape { return func(_, angle float64) float64 { return math.Sin(angle + phase) } }
	one := func(_, _ float64) float64 { return 1 }
	return []driver{
		{"A1", 0, []follower{
			{"A3", 1000, []shape{ramp(1000), one, ramp(-1000)}},
			{"A4", 1, []shape{wave(0), one, wave(math.Pi)}},
		}},
		{"A2", 6, []follower{
			{"A5", 1000, []shape{ramp(2000), ramp(1500), one, ramp(-1000)}},
			{"A6", 1, []shape{wave(0), one, wave(math.Pi), wave(math.Pi / 2)}},
		}},
	}
}

// home generates a sample a minute. Unless linked, each follower ignores its driver.
func (e Experiment) home(linked bool) *timeline.Home {
	random, log := rand.New(rand.NewPCG(e.Seed, 0)), new(timeline.Log)
	start := time.Date(2025, 1, 6, 0, 0, 0, 0, time.UTC)
	add := func(minute int, channel, value string) {
		at := timeline.Stamp{Nanos: start.Add(time.Duration(minute) * time.Minute).UnixNano()}
		log.Append(timeline.Event{Time: at, Channel: channel, Value: value})
	}
	for _, d := range drivers() {
		for hour := range e.Hours {
			mode := random.IntN(len(d.followers[0].shapes))
			add(60*hour, d.name, strconv.Itoa(d.first+mode))
			for _, f := range d.followers {
				if !linked {
					mode = random.IntN(len(f.shapes))
				}
				for minute := range 60 {
					value := f.shapes[mode](float64(minute)/60, 2*math.Pi*float64(minute)/20+0.1*random.NormFloat64())
					add(60*hour+minute, f.name, strconv.FormatFloat(value+e.Noise*f.amplitude*random.NormFloat64(), 'f', 3, 64))
				}
			}
		}
	}
	return timeline.Resolve(log, time.UTC, time.UTC, timeline.Settings{})
}

// Run generates the experiment and scores each of some settings on it.
func (e Experiment) Run(settings ...Settings) ([]Outcome, error) {
	linked, unlinked := e.home(true), e.home(false)
	window := timeline.Window{Dates: linked.Heard}
	var outcomes []Outcome
	for _, s := range settings {
		found, err := Mine(linked, window, s)
		if err != nil {
			return nil, err
		}
		chance, err := Mine(unlinked, window, s)
		if err != nil {
			return nil, err
		}
		o := score(found)
		o.Chance = len(chance.Rules) + chance.MoreRules + len(chance.Groups)
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

func score(r *Result) (o Outcome) {
	var groups [][]string
	groupOf := map[string]string{}
	for _, d := range drivers() {
		group := []string{d.name}
		for _, f := range d.followers {
			group = append(group, f.name)
			o.Planted, o.Found = o.Planted+len(f.shapes), o.Found+countFound(r.Rules, d.name, f.name)
		}
		for _, name := range group {
			groupOf[name] = d.name
		}
		groups = append(groups, group)
	}
	o.GroupsRight = slices.EqualFunc(groups, r.Groups, slices.Equal)
	for _, rule := range r.Rules {
		touched := map[string]bool{}
		for _, side := range []map[string]string{rule.If, rule.Then} {
			for channel := range side {
				touched[groupOf[channel]] = true
			}
		}
		o.Mixed += len(touched) - 1
	}
	return o
}

// countFound returns the number of a follower's states that exactly one value of its driver gives.
func countFound(rules []Rule, driver, follower string) (found int) {
	givenBy := map[string]int{}
	for _, rule := range rules {
		if state := rule.Then[follower]; state != "" && len(rule.If) == 1 && rule.If[driver] != "" && rule.Confidence >= 0.99 {
			givenBy[state]++
		}
	}
	for _, values := range givenBy {
		if values == 1 {
			found++
		}
	}
	return found
}

// Validate reports an experiment that cannot be run.
func (e Experiment) Validate() error {
	switch {
	case e.Hours < 1 || e.Hours > 50_000:
		return fmt.Errorf("--hours is %d: it must be from 1 to 50000", e.Hours)
	case !(e.Noise >= 0 && e.Noise <= 100):
		return fmt.Errorf("--noise is %g: it must be from 0 to 100", e.Noise)
	}
	return nil
}
