// Package synth generates households with planted routines, and the truth to score a miner by.
package synth

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hearth/hearth/kernels/routine/score"
	"github.com/hearth/hearth/kernels/timeline"
)

// A Model draws the habits of a fleet's households: [Descriptors], [Mixed] or one fixed [Home].
type Model interface {
	// Draw returns the habits of household i over the dates.
	Draw(random *rand.Rand, i int, dates timeline.Dates) Home
}

// Fleet is an endless numbered set of households. Each depends only on the fleet and its own
// number, so they can be generated in any order and from any number of goroutines.
type Fleet struct {
	Model  Model
	Seed   uint64
	Dates  timeline.Dates // zero means HalfYear()
	Zone   *time.Location // nil means UTC
	Prefix string         // of the households' names; by default their kind of home
}

// HalfYear returns the 26 weeks from Monday 6 January 2025.
func HalfYear() timeline.Dates {
	from := timeline.DateOf(time.Date(2025, time.January, 6, 0, 0, 0, 0, time.UTC))
	return timeline.Dates{From: from, To: from + 181}
}

// Truth is what was planted in a household.
type Truth struct {
	Home Home
	Days []Day // by channel, then by date
}

// Day is a day on which at least one of a routine's periods happened on a channel. Other days
// show nothing of their routine, so no miner can be held to them.
type Day struct {
	Channel string
	Date    timeline.Date
	Routine int // the index in Channel.Routines
}

// ByChannel returns the planted days of each channel that has any.
func (t Truth) ByChannel() map[string]score.Truth {
	truths := map[string]score.Truth{}
	for _, day := range t.Days {
		if truths[day.Channel] == nil {
			truths[day.Channel] = score.Truth{}
		}
		truths[day.Channel][day.Date] = day.Routine
	}
	return truths
}

// Household returns household i, counted from 0, with its rows in time order.
func (f Fleet) Household(i int) (*timeline.Log, Truth) {
	// Neighbouring states of a PCG give related streams, so scramble the seed and number first.
	random := rand.New(rand.NewPCG(scramble(f.Seed), scramble(scramble(f.Seed)+uint64(i))))
	dates := cmp.Or(f.Dates, HalfYear())
	home := f.Model.Draw(random, i, dates)
	log := &timeline.Log{Household: fmt.Sprintf("%s-%06d", cmp.Or(f.Prefix, home.Kind, "home"), i+1)}
	if f.Zone != nil {
		log.Zone = f.Zone.String()
	}
	openings, days := home.live(random, dates)
	home.write(log, openings, dates, clock{zone: cmp.Or(f.Zone, time.UTC)}, random)
	return log, Truth{home, days}
}

// scramble is the output step of SplitMix64.
func scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
