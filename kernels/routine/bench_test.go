package routine_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

// BenchmarkMine times a household from its uses to its encoded result.
func BenchmarkMine(b *testing.B) {
	var mansion synth.Home
	for i := range 200 {
		mansion.Channels = append(mansion.Channels, sensor(fmt.Sprint("door", i), workerDoor().Channels[0].Routines...))
	}
	for _, c := range []struct {
		name             string
		home             synth.Home
		days, households int
	}{
		{"half-year", workerDoor(), 182, 50},
		{"overlapping", door(kettle(0.4, 0.15), kettle(0.15, 0.4)), 182, 50},
		{"changed", lateRiser(), 182, 50},
		{"week", workerDoor(), 7, 50},
		{"ten-years", workerDoor(), 3650, 3},
		{"dense", synth.Home{Channels: []synth.Channel{motion("kitchen", 8, 12.5, 18)}}, 182, 1},
		{"200-channels", mansion, 182, 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			// Several households, so that the branch predictor cannot learn one.
			homes, dates := make([]*timeline.Home, c.households), timeline.Dates{From: firstDay, To: firstDay + timeline.Date(c.days) - 1}
			for i := range homes {
				log, _ := synth.Fleet{Model: c.home, Dates: dates}.Household(i)
				homes[i] = timeline.Resolve(log, time.UTC, time.UTC, timeline.Settings{})
			}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				home := homes[i%len(homes)]
				if _, err := json.Marshal(mustMine(b, home, home.Window(c.days, math.MaxInt32, longPast))); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
