package timeline

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

const firstDate Date = 20_094 // Monday 2025-01-06

// addMeter adds a row every five minutes.
func addMeter(log *Log, channel string, days int, at func(minute int) float64) *Log {
	for minute := 0; minute < days*1440; minute += 5 {
		log.Append(Event{
			Time:    Stamp{Nanos: (int64(firstDate.Midnight()) + int64(minute)*60) * second},
			Channel: channel, Value: strconv.FormatFloat(at(minute), 'f', 4, 64),
		})
	}
	return log
}

func TestLevelsAreToldFromReadings(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	daily := func(minute int) float64 { return math.Sin(float64(minute) * 2 * math.Pi / 1440) }
	room := func(minute int) float64 { return 21 + 2*daily(minute) + rng.Float64()/10 }
	zeroIf := func(out bool, x float64) float64 {
		if out {
			return 0
		}
		return x
	}
	during := func(minute, from, to int, x float64) float64 {
		return zeroIf(minute%1440 < from || minute%1440 >= to, x*(1+rng.Float64()/20))
	}
	for name, tc := range map[string]struct {
		at   func(minute int) float64
		uses int // none means that it must be a reading
	}{
		"room":                       {at: room},
		"room, rare dropouts":        {at: func(m int) float64 { return zeroIf(rng.IntN(50) == 0, room(m)) }},
		"room, many dropouts":        {at: func(m int) float64 { return zeroIf(rng.IntN(3) == 0, room(m)) }},
		"room, out for a week":       {at: func(m int) float64 { return zeroIf(m/1440/7 == 1, room(m)) }},
		"room, out for hours":        {at: func(m int) float64 { return zeroIf(m/500%3 == 0, room(m)) }},
		"lamp":                       {func(m int) float64 { return during(m, 1020, 1380, 60) }, 20},
		"garden, frost":              {at: func(m int) float64 { return 3 + 6*daily(m) + rng.NormFloat64() }},
		"garden, spring":             {at: func(m int) float64 { return 8 + 6*daily(m) + rng.Float64() }},
		"running total":              {at: func(m int) float64 { return float64(m) / 100 }},
		"total, reset each day":      {at: func(m int) float64 { return float64(max(0, m%1440-400)) / 100 }},
		"kettle":                     {func(m int) float64 { return during(m, 420, 425, 2500) }, 20},
		"kettle in kilowatts":        {func(m int) float64 { return 0.0004 + during(m, 420, 425, 2.5) }, 20},
		"television on standby":      {func(m int) float64 { return 8 + rng.Float64() + during(m, 1080, 1380, 110) }, 20},
		"office, on most of the day": {func(m int) float64 { return during(m, 360, 1320, 200) }, 20},
		"kettle with one glitch":     {func(m int) float64 { return during(m, 420, 425, 2500) + zeroIf(m != 420, 4e9) }, 20},
		"dishwasher": {func(m int) float64 {
			return during(m, 600, 620, 2100) + during(m, 620, 650, 70) + during(m, 660, 680, 2100)
		}, 20},
	} {
		c := inUTC(addMeter(&Log{}, "c", 20, tc.at)).Channels[0]
		if len(c.Uses) != tc.uses || (c.Kind == Reading) != (tc.uses == 0) {
			t.Errorf("%s: a %s with %d uses above %v, want %d uses", name, c.Kind, len(c.Uses), c.Threshold, tc.uses)
		}
	}
}

func TestDaylightIsNoAppliance(t *testing.T) {
	sun := func(minute int) float64 { return max(0, 900*math.Sin(float64(minute)*2*math.Pi/1440)) }
	if c := inUTC(addMeter(&Log{}, "sensor.hall_illuminance", 5, sun)).Channels[0]; c.Kind != Reading {
		t.Errorf("got a %s", c.Kind)
	}
}
