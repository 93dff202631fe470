package wavelet

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/lanes"
)

// BenchmarkForward transforms half a year of days to five levels. If HEARTH_PYTHON names an
// interpreter that has PyWavelets, it also times that in float32, and reports the ratio of the
// best time of each.
func BenchmarkForward(b *testing.B) {
	const days, levels = 182, 5
	for _, w := range []Wavelet{Haar, DB4} {
		for _, bins := range []int{96, 1440} {
			b.Run(fmt.Sprintf("%v-%d", w, bins), func(b *testing.B) {
				tr, signals, coefficients := Transform{Wavelet: w, Levels: levels}, noise(1, bins, days), lanes.New(bins, days)
				best := time.Hour
				for b.Loop() {
					start := time.Now()
					tr.Forward(coefficients, signals)
					best = min(best, time.Since(start))
				}
				python := os.Getenv("HEARTH_PYTHON")
				if python == "" {
					return
				}
				peer := exec.Command(python, "-W", "ignore", "testdata/timing.py", w.String(), strconv.Itoa(levels), strconv.Itoa(bins), strconv.Itoa(days))
				peer.Stderr = os.Stderr
				out, err := peer.Output()
				if err != nil {
					b.Fatal(err)
				}
				nanos, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(nanos/float64(best), "x-pywavelets")
			})
		}
	}
}
