package forecast

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/timeline"
)

const monday timeline.Date = 20_094

// forecastError returns the root mean square error, against the truth of the week after, of a
// forecast from 26 weeks that have noise with a standard deviation of 0.3.
func forecastError(truth func(day, hour int) float64, changed int) float64 {
	const days = 182
	random := rand.New(rand.NewPCG(1, 2))
	x, dates := lanes.New(hours, days), make([]timeline.Date, days)
	for day := range dates {
		dates[day] = monday + timeline.Date(day)
		for h := range hours {
			x.Row(h)[day] = float32(truth(day, h) + 0.3*random.NormFloat64())
		}
	}
	var squares float64
	for w, row := range new(Forecaster).Week(x, dates, changed, true) {
		for h, v := range row {
			squares += math.Pow(float64(v)-truth(days+w, h), 2)
		}
	}
	return math.Sqrt(squares / (7 * hours))
}

func bump(hour, at int) float64 { return 1 + math.Exp(-math.Pow(float64(hour-at), 2)/2) }

func TestTheForecastFollowsWhatIsThereAndNotTheNoise(t *testing.T) {
	// The mean of each weekday's days would be off by 0.059 from noise alone, and that of all days by 0.022.
	for name, c := range map[string]struct {
		truth   func(day, hour int) float64
		changed int
		most    float64
	}{
		"every day alike": {func(_, h int) float64 { return bump(h, 7) }, 0, 0.03},
		"later weekends":  {func(day, h int) float64 { return bump(h, 7+3*(day%7/5)) }, 0, 0.045},
		"one odd weekday": {func(day, h int) float64 { return bump(h, 7+8*(day%7/6)) }, 0, 0.055},
		"a rising load":   {func(day, h int) float64 { return bump(h, 7) * (1 + float64(day)/182) }, 0, 0.15},
		"a new habit":     {func(day, h int) float64 { return bump(h, 7+8*min(1, day/154)) }, 154, 0.1},
	} {
		if got := forecastError(c.truth, c.changed); got > c.most {
			t.Errorf("%s: off by %.3f", name, got)
		}
	}
}

func TestOneDayIsItsOwnForecast(t *testing.T) {
	x := lanes.New(hours, 1)
	x.Row(7)[0] = 2
	if week := new(Forecaster).Week(x, []timeline.Date{monday}, 0, false); week[3][7] != 2 || week[3][8] != 0 {
		t.Error(week[3])
	}
}
