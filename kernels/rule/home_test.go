package rule

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// script writes a log in minutes from a Monday's midnight, UTC.
type script struct {
	timeline.Log
	*rand.Rand
}

func newScript(seed uint64) *script { return &script{Rand: rand.New(rand.NewPCG(seed, 1))} }

func stamp(minute float64) timeline.Stamp {
	return timeline.Stamp{Nanos: time.Date(2025, 1, 6, 0, 0, 0, 0, time.UTC).UnixNano() + int64(minute*float64(time.Minute))}
}

func (s *script) text(minute float64, channel, value string) {
	s.Append(timeline.Event{Time: stamp(minute), Channel: channel, Value: value})
}

func (s *script) number(minute float64, channel string, value float64) {
	s.text(minute, channel, strconv.FormatFloat(value, 'f', 2, 64))
}

// use turns a switch on for a minute, at some time in the hour.
func (s *script) use(hour int, channel string) {
	minute := 60*float64(hour) + 55*s.Float64()
	s.text(minute, channel, "on")
	s.text(minute+1, channel, "off")
}

func (s *script) chance(p float64) bool { return s.Float64() < p }

func (s *script) home() (*timeline.Home, timeline.Window) {
	home := timeline.Resolve(&s.Log, time.UTC, time.UTC, timeline.Settings{})
	return home, timeline.Window{Dates: home.Heard}
}

func (s *script) mine(t testing.TB, settings Settings) *Result {
	t.Helper()
	home, window := s.home()
	r, err := Mine(home, window, settings)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// sentences returns each rule as "A is x > B is y".
func sentences(r *Result) (all []string) {
	for _, rule := range r.Rules {
		all = append(all, Describe(rule.If)+" > "+Describe(rule.Then))
	}
	return all
}

func stateNames(r *Result, channel string) (names []string) {
	for _, c := range r.Channels {
		for _, s := range c.States {
			if c.Channel == channel {
				names = append(names, s.Name)
			}
		}
	}
	return names
}

// unrelated adds a channel that follows no other. Its sort goes by its number.
func (s *script) unrelated(number, hours int) {
	name, level, mode := fmt.Sprint("c", number), 20.0, 0
	// Some are installed late, together.
	for hour := number / 7 % 2 * hours / 2; hour < hours; hour++ {
		start := 60 * float64(hour)
		switch number % 7 {
		case 0:
			if s.chance(0.3) {
				s.use(hour, name)
			}
		case 1: // on or off for days
			if s.chance(0.02) {
				mode = 1 - mode
			}
			s.text(start, name, []string{"off", "on"}[mode])
		case 2: // a random walk
			for minute := 0.0; minute < 60; minute += 10 {
				level += s.NormFloat64() / 10
				s.number(start+minute, name, level)
			}
		case 3:
			for minute := 0.0; minute < 60; minute += 10 {
				s.number(start+minute, name, 100*s.Float64())
			}
		case 4:
			if s.chance(0.1) {
				mode = s.IntN(5)
			}
			s.text(start, name, []string{"home", "work", "shop", "gym", "park"}[mode])
		case 5: // a running total
			level += s.ExpFloat64() * (2 + math.Sin(float64(hour)/float64(10+number)))
			s.number(start, name, level)
		case 6: // a plug
			if s.number(start, name, 0); s.chance(0.2) {
				s.number(start+20, name, 2000+100*s.Float64())
				s.number(start+23, name, 0)
			}
		}
	}
}
