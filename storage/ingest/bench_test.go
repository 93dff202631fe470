package ingest

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

// BenchmarkIngest takes a CSV file into an empty directory. If HEARTH_PYTHON names an interpreter
// with polars, it also reports how many times as fast as polars that is.
func BenchmarkIngest(b *testing.B) {
	for _, c := range []struct {
		name             string
		households, days int
	}{{"1000 half years", 1000, 182}, {"5000 single days", 5000, 1}} {
		b.Run(c.name, func(b *testing.B) {
			source := exportOf(b, c.households, c.days)
			python, polars := os.Getenv("HEARTH_PYTHON"), 0.0
			for b.Loop() {
				result, err := Run(b.Context(), storeAt(b, b.TempDir()), []string{source}, Options{})
				if check(b, err); result.New != result.Rows.Events || result.New == 0 {
					b.Fatalf("result = %+v", result)
				}
				if python != "" {
					b.StopTimer()
					output, err := exec.Command(python, "testdata/timing.py", source, b.TempDir()).CombinedOutput()
					seconds, _ := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
					if err != nil || seconds == 0 {
						b.Fatalf("%v: %s", err, output)
					}
					polars += seconds
					b.StartTimer()
				}
			}
			if python != "" {
				b.ReportMetric(polars/b.Elapsed().Seconds(), "x-polars")
			}
		})
	}
}

func exportOf(b *testing.B, households, days int) string {
	model, err := synth.Preset("2AP_D")
	check(b, err)
	const first = 20094 // 2025-01-06
	fleet := synth.Fleet{Model: model, Seed: 1, Dates: timeline.Dates{From: first, To: first + timeline.Date(days) - 1}}

	f, err := os.Create(filepath.Join(b.TempDir(), "export.csv"))
	check(b, err)
	defer f.Close()
	w := bufio.NewWriter(f)
	_, _ = w.WriteString(header) // Flush reports a failure
	for i := range households {
		log, _ := fleet.Household(i)
		for _, e := range eventsOf(log) {
			at := time.Unix(0, e.Time.Nanos).UTC().Format(time.RFC3339)
			_, _ = w.WriteString(log.Household + "," + at + "," + e.Channel + "," + e.Value + "\n")
		}
	}
	check(b, w.Flush())
	check(b, f.Sync()) // so that writing it out is not timed later
	return f.Name()
}
