package analysis

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
)

const benchHouseholds = 500

// BenchmarkArchiveToArtifact is a worker's own work for one household, on one core. Given
// HEARTH_PYTHON and HEARTH_SCOREBOARD, it takes the scoreboard's households and also reports how
// many times faster it is than the fastest peer on them.
func BenchmarkArchiveToArtifact(b *testing.B) {
	logs, peerSeconds := benchFleet(b)
	archives := make([][]byte, len(logs))
	for i, log := range logs {
		var err error
		if archives[i], err = archive.Encode(nil, log); err != nil {
			b.Fatal(err)
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	b.ReportAllocs()
	for n := 0; b.Loop(); n++ {
		i := n % len(logs)
		log, _, err := archive.Decode(b.Context(), "events.parquet", archives[i], archive.Options{Household: logs[i].Household, Now: longAfter})
		if err != nil {
			b.Fatal(err)
		}
		if _, err := mineLog(b, log, Settings{})[0].MarshalJSON(); err != nil {
			b.Fatal(err)
		}
	}
	if peerSeconds > 0 {
		b.ReportMetric(peerSeconds/benchHouseholds/(b.Elapsed().Seconds()/float64(b.N)), "x-fastest-peer")
	}
}

func benchFleet(b *testing.B) (logs []*timeline.Log, peerSeconds float64) {
	python, scoreboard := os.Getenv("HEARTH_PYTHON"), os.Getenv("HEARTH_SCOREBOARD")
	if python == "" || scoreboard == "" {
		model, err := synth.Preset("2AP_D")
		if err != nil {
			b.Fatal(err)
		}
		for i := range benchHouseholds {
			log, _ := synth.Fleet{Model: model, Seed: 1}.Household(i)
			logs = append(logs, log)
		}
		return logs, 0
	}

	// The peer prints its time after start-up last, on standard error.
	run := func(script string, args ...string) (stdout []byte, stderr string) {
		var errors bytes.Buffer
		cmd := exec.Command(python, append([]string{"-B", filepath.Join(scoreboard, script)}, args...)...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "POLARS_MAX_THREADS=1", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"), &errors
		stdout, err := cmd.Output()
		if err != nil {
			b.Fatal(err, errors.String())
		}
		return stdout, errors.String()
	}
	csv, _ := run("planted.py", "2AP_D", "--households", strconv.Itoa(benchHouseholds))
	path := filepath.Join(b.TempDir(), "fleet.csv")
	if err := os.WriteFile(path, csv, 0o600); err != nil {
		b.Fatal(err)
	}
	logs, _, err := archive.ReadAll(b.Context(), []archive.Source{archive.Bytes(path, csv)}, archive.Options{Now: longAfter})
	if err != nil {
		b.Fatal(err)
	}
	_, said := run("peer.py", "fastest", path)
	if peerSeconds, err = strconv.ParseFloat(strings.TrimSpace(said), 64); err != nil {
		b.Fatal(err)
	}
	return logs, peerSeconds
}
