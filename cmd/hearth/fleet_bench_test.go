//go:build integration

package main

import (
	"flag"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

var fleetSize = flag.Int("fleet-size", 10_000, "the households in BenchmarkFleetMemory")

// BenchmarkFleetMemory takes half-year households through one nightly run, with a process for each
// role. It reports each one's peak resident megabytes in the first quarter of the run and in all of it.
func BenchmarkFleetMemory(b *testing.B) {
	for b.Loop() {
		f := startFleetServers(b.Context(), b)
		f.env = append(f.env, f.minio.Env("fleet")...) // the proxy would slow it
		f.putArchives(*fleetSize)
		probes := map[string]string{}
		for role, args := range map[string][]string{
			"worker": nil, "scheduler": {"--cron", "@yearly", "--export", "tables"}, "monitor": {"--listen", storetest.FreeAddr(b)},
		} {
			probes[role] = storetest.FreeAddr(b)
			f.start(append([]string{role, "--metrics-listen", probes[role]}, args...)...)
		}
		peaks, run := map[string]float64{}, new(storage.Run)
		for ; !run.Over(); time.Sleep(time.Second) {
			if runs := f.runs(); len(runs) > 0 {
				run = runs[0]
			}
			for role, address := range probes {
				size := residentMegabytes(address)
				if peaks[role+"-MB"] = max(peaks[role+"-MB"], size); run.Settled() <= *fleetSize/4 {
					peaks[role+"-early-MB"] = peaks[role+"-MB"]
				}
			}
		}
		if !run.Good() || run.Mined != *fleetSize {
			b.Fatalf("the run ended as %+v", run)
		}
		for unit, peak := range peaks {
			b.ReportMetric(peak, unit)
		}
		b.ReportMetric(0, "ns/op")
	}
}

// putArchives fills the store with one request for each household.
func (f *fleetTest) putArchives(count int) {
	model, err := synth.Preset("2AP_D")
	f.ok(err)
	var group errgroup.Group
	group.SetLimit(32)
	for i := range count {
		group.Go(func() error {
			log, _ := synth.Fleet{Model: model, Seed: 1}.Household(i)
			data, err := archive.Encode(nil, log)
			if err == nil {
				_, err = f.store.Bucket().Put(f.ctx, f.store.EventsFolder(log.Household)+"events.parquet", data, bucket.Always())
			}
			return err
		})
	}
	f.ok(group.Wait())
}

var residentMetric = regexp.MustCompile(`(?m)^process_resident_memory_bytes (\S+)`)

// residentMegabytes is zero for a process that is not serving yet.
func residentMegabytes(address string) (megabytes float64) {
	response, err := http.Get("http://" + address + "/metrics")
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if match := residentMetric.FindSubmatch(text); match != nil {
		megabytes, _ = strconv.ParseFloat(string(match[1]), 64)
	}
	return megabytes / 1e6
}
