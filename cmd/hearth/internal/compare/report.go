package compare

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/wavelet"
)

// Set is the result on one data set.
type Set struct {
	Name     string             `json:"data_set"`
	Channels int                `json:"channels"` // how many were scored, over all households
	Methods  []Method           `json:"methods"`
	Wavelets map[string]float64 `json:"wavelets"` // APUPM's F1 with each

	first Trial
}

// Method is one method's result on a data set. Scores are means and times are medians, of a channel.
type Method struct {
	Method         routine.Method `json:"method"`
	F1             float64        `json:"f1"`
	Published      float64        `json:"published_f1,omitempty"`
	RightNumber    float64        `json:"right_number"` // the share with as many routines as the truth
	FeaturesBefore int            `json:"features_before"`
	FeaturesAfter  int            `json:"features_after"`
	// Clustering is missing for the default method, in which it is not a step of its own.
	Clustering float64 `json:"clustering_ms,omitempty"`
	Unreduced  float64 `json:"unreduced_clustering_ms,omitempty"` // of the first channel's whole signals
	Mining     float64 `json:"mining_ms"`
	Plot       string  `json:"plot,omitempty"`
}

// Summarise sums up a data set's trials. There must be some, and the first must be thorough.
func Summarise(name string, trials []Trial) Set {
	s := Set{Name: name, Channels: len(trials), Wavelets: map[string]float64{}, first: trials[0]}
	mean := func(of func(Trial) float64) (sum float64) {
		for _, t := range trials {
			sum += of(t)
		}
		return math.Round(1e4*sum/float64(len(trials))) / 1e4
	}
	median := func(of func(Trial) time.Duration) float64 {
		times := make([]time.Duration, len(trials))
		for i, t := range trials {
			times[i] = of(t)
		}
		slices.Sort(times)
		return milliseconds(times[len(times)/2])
	}
	for i, settings := range (Tuning{}).methods() {
		first := s.first.methods[i]
		s.Methods = append(s.Methods, Method{
			Method:         settings.Method,
			F1:             mean(func(t Trial) float64 { return t.methods[i].f1 }),
			Published:      published[settings.Method][name],
			RightNumber:    mean(func(t Trial) float64 { return t.methods[i].rightNumber }),
			FeaturesBefore: first.before,
			FeaturesAfter:  first.after,
			Clustering:     median(func(t Trial) time.Duration { return t.methods[i].clustering }),
			Unreduced:      milliseconds(first.unreducedClustering),
			Mining:         median(func(t Trial) time.Duration { return t.methods[i].mining }),
		})
	}
	for i, w := range wavelet.All() {
		s.Wavelets[w.String()] = mean(func(t Trial) float64 { return t.wavelets[i] })
	}
	return s
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Print writes the results as tables.
func Print(out io.Writer, sets []Set) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(cells ...string) { fmt.Fprintln(w, strings.Join(cells, "\t")) } // Flush reports a failed write
	number := func(format string, v float64) string {
		if v == 0 {
			return "-"
		}
		return fmt.Sprintf(format, v)
	}
	each := func(cells func(Method) []string) {
		for _, s := range sets {
			for _, m := range s.Methods {
				row(append([]string{s.Name, string(m.Method)}, cells(m)...)...)
			}
		}
	}

	row(fmt.Sprintf("F1 of the days, as a mean over %d channel(s) a data set", sets[0].Channels))
	row("data set", "method", "F1", "published", "right number of routines")
	each(func(m Method) []string {
		return []string{fmt.Sprintf("%.3f", m.F1), number("%.3f", m.Published), fmt.Sprintf("%.0f%%", 100*m.RightNumber)}
	})

	row("\nFeatures of a day before and after reduction, and milliseconds for a channel")
	row("data set", "method", "before", "after", "clustering", "clustering unreduced", "whole method")
	each(func(m Method) []string {
		return []string{
			fmt.Sprint(m.FeaturesBefore), fmt.Sprint(m.FeaturesAfter),
			number("%.2f", m.Clustering), number("%.2f", m.Unreduced), number("%.2f", m.Mining),
		}
	})

	row("\nF1 of apupm with each wavelet")
	names := []string{"data set"}
	for _, w := range wavelet.All() {
		names = append(names, w.String())
	}
	row(names...)
	for _, s := range sets {
		cells := []string{s.Name}
		for _, name := range names[1:] {
			cells = append(cells, fmt.Sprintf("%.3f", s.Wavelets[name]))
		}
		row(cells...)
	}

	if sets[0].Methods[0].Plot == "" {
		row("\nAdd --plots DIR for the PC1-PC2 plots.")
	} else {
		row("\nPC1-PC2 plots of the first household")
		each(func(m Method) []string { return []string{m.Plot} })
	}
	return w.Flush()
}
