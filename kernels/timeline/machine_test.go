package timeline

import (
	"math/rand/v2"
	"testing"
	"time"
)

// usesLog has four weeks of uses, each next minutes after the one before and lasting so many
// minutes. A length of zero writes no "off".
func usesLog(first, length float64, next func(minute float64) float64) *Log {
	log := &Log{}
	add := func(minute float64, value string) {
		log.Append(Event{Time: Stamp{Nanos: int64((float64(firstDate.Midnight()) + minute*60) * 1e9)}, Channel: "c", Value: value})
	}
	for minute := first; minute < 28*1440; minute += next(minute) {
		if add(minute, "on"); length > 0 {
			add(minute+length, "off")
		}
	}
	return log
}

func TestMachinesAreKnownByHowTheyBehave(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	about := func(minutes, spread float64) func(float64) float64 {
		return func(float64) float64 { return minutes + spread*(2*random.Float64()-1) }
	}
	daily := func(hour, spread float64) func(float64) float64 {
		return func(minute float64) float64 {
			return float64(int(minute)/1440+1)*1440 + hour*60 + spread*random.Float64() - minute
		}
	}
	byDay := func(next func(float64) float64) func(float64) float64 {
		return func(minute float64) float64 {
			if int(minute)%1440 > 22*60 {
				return daily(6, 30)(minute)
			}
			return next(minute)
		}
	}
	atRandom := func(float64) float64 { return 2 + 60*random.ExpFloat64() }
	for name, c := range map[string]struct {
		log       *Log
		automatic bool
	}{
		"a compressor":                   {usesLog(0, 20, about(70, 15)), true},
		"a heartbeat":                    {usesLog(0, 0, about(5, 0.1)), true},
		"a daily heartbeat":              {usesLog(840, 0, daily(14, 30)), true},
		"a timer in the small hours":     {usesLog(130, 9, daily(2, 30)), true},
		"a thermostat that sleeps":       {usesLog(360, 12, byDay(about(40, 8))), true},
		"a door at any hour":             {usesLog(0, 0.2, atRandom), false},
		"a door by day":                  {usesLog(360, 0.2, byDay(atRandom)), false},
		"a pill box at eight":            {usesLog(480, 0.5, daily(8, 20)), false},
		"a motion sensor that is polled": {usesLog(360, 0.5, byDay(about(2, 0.1))), false},
	} {
		if got := inUTC(c.log).Channels[0].Automatic; got != c.automatic {
			t.Errorf("%s: automatic is %v", name, got)
		}
		overridden := Resolve(c.log, time.UTC, time.UTC, Settings{Automatic: map[string]bool{"C": !c.automatic}})
		if overridden.Channels[0].Automatic == c.automatic {
			t.Errorf("%s: the override does nothing", name)
		}
	}
}
