// Package compare repeats the evaluation of Tolas, Portase and Potolea (IoTBDS 2024): it scores the
// routine methods against the true routine of each day.
package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/cluster"
	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/routine/score"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/kernels/wavelet"
)

// published is the paper's Table 2, measured on its authors' own generated data.
var published = map[routine.Method]map[string]float64{
	routine.FFT:   {"1AP_S": 0.997, "2AP_S": 0.988, "1AP_D": 0.997, "2AP_D": 0.409},
	routine.APUPM: {"1AP_S": 1, "2AP_S": 0.994, "1AP_D": 1, "2AP_D": 0.933},
}

// Tuning sets the published pipelines' inputs. Zero means the default.
type Tuning struct {
	Wavelet      string `placeholder:"NAME" help:"APUPM's wavelet in the main table (db4 by default)."`
	Bands        int    `placeholder:"N" help:"The wavelet bands that APUPM keeps (F-DWT; 1 by default)."`
	Coefficients int    `placeholder:"N" help:"The coefficients that the Fourier pipeline keeps (6 by default)."`
}

// methods returns the settings that are compared, in the order of the tables.
func (t Tuning) methods() []routine.Settings {
	return []routine.Settings{
		{Method: routine.FFT, Coefficients: t.Coefficients},
		{Method: routine.APUPM, Wavelet: t.Wavelet, Bands: t.Bands},
		{Method: routine.Default},
	}
}

// Validate reports a setting that cannot be used.
func (t Tuning) Validate() error {
	methods := t.methods()
	return cmp.Or(methods[0].Validate(), methods[1].Validate())
}

// Trial is how each method did on one channel of one home.
type Trial struct {
	household, channel string
	methods            []outcome
	wavelets           []float64 // APUPM's F1 with each
}

type outcome struct {
	f1, rightNumber     float64
	before, after       int // features of a day
	clustering, mining  time.Duration
	unreducedClustering time.Duration // only if asked for
	days                scatter       // likewise
}

// Try scores every method on the channels that have a truth, in order of name. The truth of a
// channel named "" is that of the first channel mined: the only one, or the whole home. If
// thorough is set it also does what is needed just once for a data set.
func (t Tuning) Try(home *timeline.Home, truths map[string]score.Truth, now time.Time, thorough bool) ([]Trial, error) {
	window, err := windowOf(home, truths, now)
	if err != nil {
		return nil, err
	}
	channels := slices.Sorted(maps.Keys(truths))
	trials := make([]Trial, len(channels))
	settings := t.methods()
	for _, w := range wavelet.All() {
		settings = append(settings, routine.Settings{Method: routine.APUPM, Wavelet: w.String(), Bands: t.Bands})
	}
	for n, s := range settings {
		start := time.Now()
		result, err := routine.Mine(home, window, s)
		if err != nil {
			return nil, err
		}
		mining := time.Since(start) / time.Duration(max(len(result.Channels), 1))
		for i, name := range channels {
			at := slices.IndexFunc(result.Channels, func(c routine.Channel) bool { return name == "" || c.Channel == name })
			if at < 0 {
				return nil, fmt.Errorf("the truth names channel %q, of which the log has no uses", name)
			}
			found, trial := &result.Channels[at], &trials[i]
			o := judge(found, truths[name])
			if n >= len(t.methods()) {
				trial.wavelets = append(trial.wavelets, o.f1)
				continue
			}
			o.mining = mining
			o.measure(home, window, result.DayStart, found, s, thorough && i == 0)
			trial.household, trial.channel, trial.methods = home.Name, found.Channel, append(trial.methods, o)
		}
	}
	return trials, nil
}

// windowOf returns the days from the truth's first to its last.
func windowOf(home *timeline.Home, truths map[string]score.Truth, now time.Time) (timeline.Window, error) {
	var dates []timeline.Date
	for _, truth := range truths {
		dates = slices.AppendSeq(dates, maps.Keys(truth))
	}
	if !slices.ContainsFunc(dates, home.Heard.Holds) {
		return timeline.Window{}, fmt.Errorf("the truth has no date in the log, which runs from %v to %v", home.Heard.From, home.Heard.To)
	}
	span := timeline.Dates{From: slices.Min(dates), To: slices.Max(dates)}
	return home.Window(span.Len(), span.To, now), nil
}

func judge(found *routine.Channel, truth score.Truth) (o outcome) {
	var days [][]timeline.Date
	for _, r := range found.Routines {
		days = append(days, r.Days)
	}
	if o.f1 = score.F1(truth, days); len(days) == truth.Routines() {
		o.rightNumber = 1
	}
	return o
}

// measure counts the method's features and times its clustering.
func (o *outcome) measure(home *timeline.Home, window timeline.Window, dayStart routine.Clock, found *routine.Channel, s routine.Settings, thorough bool) {
	if s.Method == routine.Default {
		var dates []timeline.Date
		var points [][]float32
		for _, day := range routine.Days(home, window, found.Channel, dayStart) {
			dates, points = append(dates, day.Date), append(points, day.Features)
		}
		features := cluster.FromPoints(points)
		if o.before, o.after = routine.Bins, features.Rows; thorough {
			o.days = newScatter(features, dates, found)
		}
		return
	}
	boxes := routine.DayBoxes(home, window, found.Channel, dayStart)
	p := routine.NewPipeline(boxes, s)
	timed := func(features lanes.Matrix) time.Duration {
		start := time.Now()
		routine.PaperClusters(features)
		return time.Since(start)
	}
	o.before, o.after, o.clustering = p.Signals.Rows, p.Features.Rows, timed(p.Features)
	if thorough {
		dates := make([]timeline.Date, boxes.Len())
		for i, start := range boxes.Starts {
			dates[i] = start.Date()
		}
		o.unreducedClustering, o.days = timed(p.Signals), newScatter(p.Features, dates, found)
	}
}
