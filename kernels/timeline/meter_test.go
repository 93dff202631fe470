package timeline

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

// meterLog has a row every so many minutes for ten days, but none where at gives NaN.
func meterLog(channel string, every int, at func(minute int) float64) *Log {
	log := &Log{}
	for minute := 0; minute < 10*1440; minute += every {
		if x := at(minute); x == x {
			log.Append(Event{
				Time:    Stamp{Nanos: (int64(firstDate.Midnight()) + int64(minute)*60) * second},
				Channel: channel, Value: strconv.FormatFloat(x, 'f', -1, 64),
			})
		}
	}
	return log
}

func evening(minute int, busy, idle float64) float64 {
	if hour := minute % 1440 / 60; hour == 18 || hour == 19 {
		return busy
	}
	return idle
}

func TestMetersAreToldFromPlugsAndReadings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	load := func(m int) float64 { return evening(m, 1.2, 0.15) * (0.5 + random.Float64()) }
	house := func(m int) float64 { return evening(m, 2400, 120) * (0.5 + random.Float64()) }
	plug := func(m int) float64 { return evening(m, 2400, 0.4) }
	room := func(m int) float64 { return 21 + 2*math.Sin(float64(m)*2*math.Pi/1440) }
	for _, c := range []struct {
		name  string
		every int
		at    func(minute int) float64
		kind  Kind
		unit  string
	}{
		{"kwh", 60, load, Amount, "kWh"},
		{"USAGE (kWh)", 15, load, Amount, "kWh"},
		{"GasM3", 30, load, Amount, "m³"},
		{"Electricity low tariff", 60, load, Amount, ""},
		{"value", 30, load, Amount, ""},
		{"litres", 60, func(m int) float64 { return evening(m, 1, 0) }, Amount, "litres"},
		{"water", 7, func(m int) float64 { return float64(m / 3) }, Amount, ""},
		{"Aggregate", 1, house, Amount, "kWh"},
		{"channel_1", 1, house, Amount, "kWh"},
		{"sensor.shelly_em_power", 1, house, Amount, "kWh"},
		{"mains_kw", 60, load, Amount, "kWh"},
		{"sensor.kettle_power", 1, plug, Level, ""},
		{"sensor.kettle_power", 60, plug, Level, ""},
		{"Water heater", 1, plug, Level, ""},
		{"plug_current_consumption", 1, plug, Level, ""},
		{"value", 60, room, Reading, ""},
		{"water temperature", 60, load, Reading, ""},
		{"energy cost", 60, load, Reading, ""},
		{"cpu usage", 60, load, Reading, ""},
	} {
		got := inUTC(meterLog(c.name, c.every, c.at)).Channels[0]
		if got.Kind != c.kind || got.Meter != nil && got.Meter.Unit != c.unit || got.Kind == Amount && len(got.Uses) > 0 {
			t.Errorf("%s, every %d minutes: got a %s with %d uses and the meter %v", c.name, c.every, got.Kind, len(got.Uses), got.Meter != nil)
		}
	}
}

func TestKindOverridesTheGuessBothWays(t *testing.T) {
	for name, kind := range map[string]Kind{"kwh": Level, "kettle": Amount} {
		log := meterLog(name, 1, func(m int) float64 { return evening(m, 2400, 0) })
		c := Resolve(log, time.UTC, time.UTC, Settings{Kind: map[string]Kind{name: kind}}).Channels[0]
		if c.Kind != kind || (len(c.Uses) == 10) != (kind == Level) || kind == Amount && math.Abs(c.Meter.Total-48) > 1e-6 {
			t.Errorf("%s: a %s with %d uses", name, c.Kind, len(c.Uses))
		}
	}
}

func TestEachFormOfMeterGivesItsAmounts(t *testing.T) {
	// One unit an hour flows from 18:00 to 20:00, and nothing otherwise.
	counter := func(m int) float64 { return float64(m/1440*2) + min(2, max(0, float64(m%1440-1080)/60)) }
	during := func(from, to int, x float64, at func(int) float64) func(int) float64 {
		return func(m int) float64 {
			if from <= m && m < to {
				return x
			}
			return at(m)
		}
	}
	running := func(m int) float64 { return 5000 + counter(m) }
	for name, c := range map[string]struct {
		channel        string
		at             func(minute int) float64
		total, evening float64 // in all, and placed between 18:00 and 20:00
		days           int
	}{
		"each interval":       {"kwh", func(m int) float64 { return evening(m, 0.5, 0) }, 20, 20, 10},
		"watts":               {"mains (W)", func(m int) float64 { return evening(m, 1000, 0) }, 20, 20, 10},
		"running":             {"kwh", running, 20, 20, 10},
		"reset each day":      {"kwh", func(m int) float64 { return counter(m % 1440) }, 20, 20, 10},
		"a dropout to zero":   {"kwh", during(3000, 3120, 0, running), 20, 20, 10},
		"a spike":             {"kwh", during(3000, 3030, 999999, running), 20, 20, 10},
		"a new meter":         {"kwh", during(0, 6*1440, math.NaN(), running), 8, 8, 4},
		"replaced by another": {"kwh", func(m int) float64 { return running(m) - float64(m/7200*4700) }, 20, 20, 10},
		"two days' gap":       {"kwh", during(2*1440, 4*1440, math.NaN(), running), 20, 16, 8},
		"only changes": {"kwh", func(m int) float64 {
			if m > 0 && running(m) == running(m-30) {
				return math.NaN()
			}
			return running(m)
		}, 20, 20, 10},
		"an error code": {"kwh", during(3000, 3030, 4294967295, func(m int) float64 { return evening(m, 0.5, 0) }), 20, 20, 10},
	} {
		got := inUTC(meterLog(c.channel, 30, c.at)).Channels[0]
		if got.Meter == nil {
			t.Errorf("%s: a %s", name, got.Kind)
			continue
		}
		placed, days := 0.0, 0
		for _, p := range got.Meter.Portions {
			placed += evening(p.Wall.Clock()/60, float64(p.Amount), 0)
		}
		for _, run := range got.Covered {
			days += run.Len()
		}
		if math.Abs(got.Meter.Total-c.total) > 1e-6 || math.Abs(placed-c.evening) > 1e-6 || days != c.days || got.Meter.Interval != 30*time.Minute {
			t.Errorf("%s: %v in all and %v in the evenings of %d days, every %v", name, got.Meter.Total, placed, days, got.Meter.Interval)
		}
	}
}

func TestADayOfZerosIsAnOutageForElectricityButNotForWater(t *testing.T) {
	for name, want := range map[string]bool{"kwh": false, "litres": true} {
		c := inUTC(meterLog(name, 60, func(m int) float64 {
			if m/1440 == 4 {
				return 0
			}
			return evening(m, 9, 2)
		})).Channels[0]
		if c.Covers(firstDate+4) != want || !c.Covers(firstDate+5) {
			t.Errorf("%s covers %v", name, c.Covered)
		}
	}
}
