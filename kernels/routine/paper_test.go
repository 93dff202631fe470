package routine_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/routine/score"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

// paperHome has a steady morning on weekdays and a steady evening at weekends.
func paperHome(days int) (*timeline.Home, timeline.Window, score.Truth) {
	at := func(hour time.Duration, weekdays [7]float64) synth.Routine {
		return synth.Routine{Weekdays: weekdays, Periods: []synth.Period{{Start: hour*time.Hour + 30*time.Minute, Length: time.Hour, Uses: 20}}}
	}
	from := synth.HalfYear().From
	log, truth := synth.Fleet{Dates: timeline.Dates{From: from, To: from + timeline.Date(days) - 1}, Model: synth.Home{Channels: []synth.Channel{{
		Name: "door", On: "open", Off: "closed", Duration: 10 * time.Second,
		Routines: []synth.Routine{at(8, [7]float64{1, 1, 1, 1, 1}), at(18, [7]float64{5: 1, 6: 1})},
	}}}}.Household(0)
	home := timeline.Resolve(log, time.UTC, time.UTC, timeline.Settings{})
	return home, home.Window(days, math.MaxInt32, time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC)), truth.ByChannel()["door"]
}

func TestPublishedPipelinesFindTheMajorityPattern(t *testing.T) {
	home, window, truth := paperHome(182)
	for _, s := range []routine.Settings{
		{Method: routine.APUPM},
		{Method: routine.APUPM, Wavelet: "DB4", Bands: 2},
		{Method: routine.FFT},
		{Method: routine.FFT, Coefficients: 12},
	} {
		result, err := routine.Mine(home, window, s)
		if err != nil || len(result.Channels[0].Routines) < 2 {
			t.Fatalf("%+v: %+v, %v", s, result, err)
		}
		majority, other := result.Channels[0].Routines[0], result.Channels[0].Routines[1]
		if f1 := score.F1(truth, [][]timeline.Date{majority.Days, other.Days}); f1 < 0.9 {
			t.Errorf("%+v: F1 %.3f", s, f1)
		}
		if peak := slices.Index(majority.Profile, slices.Max(majority.Profile)); peak/4 != 8 && peak/4 != 9 {
			t.Errorf("%+v: the pattern peaks in hour %d", s, peak/4)
		}
	}
}

func TestPublishedFeatures(t *testing.T) {
	home, window, _ := paperHome(28)
	boxes := routine.DayBoxes(home, window, "door", 0)
	for s, want := range map[routine.Settings]int{
		{Method: routine.APUPM}: 12, {Method: routine.APUPM, Bands: 3}: 48, {Method: routine.APUPM, Bands: 8}: 1536,
		{Method: routine.FFT}: 12, {Method: routine.FFT, Coefficients: 768}: 1536,
	} {
		if got := routine.NewPipeline(boxes, s).Features; got.Rows != want || got.Lanes != 28 || s.Validate() != nil {
			t.Errorf("%+v: %d features of %d days, want %d", s, got.Rows, got.Lanes, want)
		}
	}
}

func TestPublishedPipelinesTakeOtherBoxes(t *testing.T) {
	home, window, _ := paperHome(182)
	for _, method := range []routine.Method{routine.APUPM, routine.FFT} {
		for _, hours := range []int{3, 12, 168} {
			result, err := routine.Mine(home, window, routine.Settings{Method: method, BoxHours: hours})
			if err != nil || len(result.Channels[0].Routines) == 0 || len(result.Channels[0].Routines[0].Profile) != 4*hours {
				t.Fatalf("%s, %d hours: %+v, %v", method, hours, result, err)
			}
		}
	}
}

func TestPublishedPipelinesRefuse(t *testing.T) {
	home, window, _ := paperHome(500)
	for s, want := range map[routine.Settings]string{
		{Method: routine.APUPM, Wavelet: "db3"}:  `--wavelet "db3" is not one of haar,`,
		{Method: routine.APUPM, Bands: 9}:        "--bands 9: give 1 to 8",
		{Method: routine.FFT, Coefficients: 769}: "--coefficients 769: give 1 to 768",
		{Method: routine.FFT, BoxHours: 1}:       "12000 time boxes",
	} {
		if _, err := routine.Mine(home, window, s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", s, err, want)
		}
	}
}

func TestTheWaveletPipelineComesCloseToThePapersFigures(t *testing.T) {
	const households = 20
	for preset, published := range map[string]float64{"1AP_S": 1, "2AP_S": 0.994, "1AP_D": 1, "2AP_D": 0.933} {
		model, err := synth.Preset(preset)
		if err != nil {
			t.Fatal(err)
		}
		var f1 float64
		for i := range households {
			log, truth := synth.Fleet{Model: model, Seed: 11}.Household(i)
			home, window := resolved(log)
			result, err := routine.Mine(home, window, routine.Settings{Method: routine.APUPM})
			if err != nil {
				t.Fatal(err)
			}
			var days [][]timeline.Date
			for _, r := range result.Channels[0].Routines {
				days = append(days, r.Days)
			}
			f1 += score.F1(truth.ByChannel()["fridge"], days) / households
		}
		if f1 < published-0.005 {
			t.Errorf("%s: F1 %.3f, where the paper has %v", preset, f1, published)
		}
	}
}
