package activity

import (
	"math/rand/v2"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// Generate returns the labelled log of an invented resident, from Monday 2025-01-06 on. Sensors
// are shared between activities, miss some uses and fire at random.
func Generate(days int, seed uint64) *timeline.Log {
	habits := []struct {
		name          string
		hour, minutes float64
		chance        float64
		atEnds        string   // fires as it begins and ends
		during        []string // each fires a few times
	}{
		{"sleep", 0.4, 370, 1, "bedroom door", []string{"bed"}},
		{"toilet", 7.4, 4, 1, "bathroom door", []string{"flush"}},
		{"shower", 7.7, 12, 0.8, "bathroom door", []string{"shower", "basin"}},
		{"breakfast", 8.1, 15, 0.9, "", []string{"fridge", "cupboard", "kettle"}},
		{"out", 9, 420, 0.7, "front door", nil},
		{"drink", 17.3, 3, 0.6, "", []string{"kettle", "cupboard"}},
		{"dinner", 18.5, 45, 0.9, "", []string{"fridge", "cupboard", "cooker"}},
		{"television", 20, 100, 0.8, "sofa", []string{"sofa"}},
		{"toilet", 22.8, 4, 1, "bathroom door", []string{"flush", "basin"}},
	}
	random, log := rand.New(rand.NewPCG(seed, 0)), &timeline.Log{Household: "generated"}
	zero := time.Date(2025, 1, 6, 0, 0, 0, 0, time.UTC).UnixNano()
	add := func(minute, minutes float64, channel, value string) {
		at := func(minute float64) timeline.Stamp {
			return timeline.Stamp{Nanos: zero + int64(60*minute)*int64(time.Second)}
		}
		log.Append(timeline.Event{Time: at(minute), End: at(minute + minutes), Channel: channel, Value: value})
	}
	fire := func(minute float64, channel string) {
		if channel != "" && random.Float64() < 0.95 {
			add(minute, 0.05+random.Float64()/4, channel, "on")
		}
	}
	free := 0.0 // the minute at which the last activity ended
	for day := range days {
		midnight := float64(day) * 24 * 60
		for _, h := range habits {
			if random.Float64() >= h.chance {
				continue
			}
			start := max(free+2, midnight+60*h.hour+40*(random.Float64()-0.5))
			length := h.minutes * (0.8 + 0.4*random.Float64())
			add(start, length, timeline.Labels, h.name)
			fire(start, h.atEnds)
			fire(start+length-0.3, h.atEnds)
			for _, channel := range h.during {
				for range 1 + int(length/20) + random.IntN(2) {
					fire(start+length*random.Float64(), channel)
				}
			}
			free = start + length
		}
		for _, stray := range []string{"fridge", "cupboard", "basin"} {
			fire(midnight+60*(17+6*random.Float64()), stray)
		}
	}
	return log
}
