// Package analysis takes a household's events to its artifacts. It is the one path that `mine`
// and the worker share.
package analysis

import (
	"fmt"
	"strings"

	"github.com/hearth/hearth/kernels/activity"
	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/rule"
	"github.com/hearth/hearth/kernels/situation"
	"github.com/hearth/hearth/kernels/table"
	"github.com/hearth/hearth/kernels/timeline"
)

// Name identifies an analysis in flags, settings, keys and artifacts.
type Name string

// The analyses.
const (
	Routines   Name = "routines"
	Activities Name = "activities"
	Rules      Name = "rules"
	Situations Name = "situations"
)

// Result is what a kernel found. It encodes as a JSON object with at least one field.
type Result interface {
	// Text describes the result for a person, in lines that end with a newline.
	Text() string
	// Headline describes it in a few words, for lists.
	Headline() string
	// Tables flattens it. An empty result gives the same tables with no rows.
	Tables() []table.Table
}

// Tuning holds each analysis's own settings.
type Tuning struct {
	Routines   routine.Settings   `json:"routines,omitzero" embed:"" group:"Routines"`
	Activities activity.Settings  `json:"activities,omitzero" embed:"" group:"Activities"`
	Rules      rule.Settings      `json:"rules,omitzero" embed:"" group:"Rules"`
	Situations situation.Settings `json:"situations,omitzero" embed:"" group:"Situations"`
}

var analyses = []entry{
	{
		name: Routines, version: routine.Version, mine: mineRoutines,
		validate: func(t Tuning) error { return t.Routines.Validate() },
		empty:    func() Result { return new(routine.Result) },
	},
	define(Activities, activity.Version, activity.Mine, func(t Tuning) activity.Settings { return t.Activities }),
	define(Rules, rule.Version, rule.Mine, func(t Tuning) rule.Settings { return t.Rules }),
	define(Situations, situation.Version, situation.Mine, func(t Tuning) situation.Settings { return t.Situations }),
}

// Memory is what one night's analyses hand to the next, so that their results hold still.
type Memory = routine.Memory

func mineRoutines(home *timeline.Home, window timeline.Window, t Tuning, memory *Memory) (result Result, err error) {
	result, *memory, err = routine.MineAfter(*memory, home, window, t.Routines)
	return result, err
}

type entry struct {
	name     Name
	version  int
	validate func(Tuning) error
	mine     func(*timeline.Home, timeline.Window, Tuning, *Memory) (Result, error)
	empty    func() Result
}

func define[S interface{ Validate() error }, R any, P interface {
	*R
	Result
}](name Name, version int, mine func(*timeline.Home, timeline.Window, S) (P, error), own func(Tuning) S) entry {
	return entry{
		name:     name,
		version:  version,
		validate: func(t Tuning) error { return own(t).Validate() },
		mine: func(home *timeline.Home, window timeline.Window, t Tuning, _ *Memory) (Result, error) {
			return mine(home, window, own(t))
		},
		empty: func() Result { return P(new(R)) },
	}
}

// Names returns every analysis, routines first.
func Names() []Name {
	names := make([]Name, len(analyses))
	for i, a := range analyses {
		names[i] = a.name
	}
	return names
}

func lookup(name Name) (entry, error) {
	var known []string
	for _, a := range analyses {
		if a.name == name {
			return a, nil
		}
		known = append(known, string(a.name))
	}
	return entry{}, fmt.Errorf("there is no analysis %q: choose from %s", name, strings.Join(known, ", "))
}

// Validate reports a name that is no analysis.
func (n Name) Validate() error {
	_, err := lookup(n)
	return err
}

// Schemas returns the analysis's tables with no rows.
func (n Name) Schemas() []table.Table {
	a, err := lookup(n)
	if err != nil {
		return nil
	}
	return a.empty().Tables()
}
