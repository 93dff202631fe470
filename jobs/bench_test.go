//go:build integration

package jobs

import (
	"context"
	"flag"
	"log/slog"
	"runtime/debug"
	"testing"
	"time"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/storetest"
)

var benchHouseholds = flag.Int("households", 3000, "the size of BenchmarkFleet's fleet")

// BenchmarkFleet takes one fleet of half-year households through runs of each kind in turn, with one
// worker at its default settings, and reports their rates as ratios:
//
//	full/bare        a full run, to the same with the analysis left out
//	distant/near     one with 20 ms added to S3 and 1 ms to Redis, to one through the same relays with none
//	unchanged/full   a run in which nothing changed, to a full one
//
// It also reports the seconds that one household takes on demand while a full run is in flight.
func BenchmarkFleet(b *testing.B) {
	ctx, minio, redis := b.Context(), storetest.Minio(b), storetest.Redis(b)
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as `hearth worker` does
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(DefaultMemory))
	open := func(s3, redis string) *Fleet {
		queue := must(OpenQueue(RedisOptions{URL: "redis://" + redis}))
		b.Cleanup(queue.Close)
		return New(must(storage.Open(ctx, storetest.S3{Endpoint: "http://" + s3}.Bucket(b, "fleet"))), queue, slog.New(slog.DiscardHandler))
	}
	direct := open(minio.Addr, redis.Addr)
	near := open(storetest.Distant(b, minio.Addr, 0), storetest.Distant(b, redis.Addr, 0))
	distant := open(storetest.Distant(b, minio.Addr, 20*time.Millisecond), storetest.Distant(b, redis.Addr, time.Millisecond))
	homes := synth.Fleet{Model: must(synth.Preset("2AP_D")), Seed: 1}
	fill(ctx, direct.Store, homes, *benchHouseholds)

	sample, _ := homes.Household(0)
	canned := must(analyse(sample, timeline.Settings{}, analysis.Settings{}, nil, time.Now()))
	bare := func(*timeline.Log, timeline.Settings, analysis.Settings, routine.Memory, time.Time) (*findings, error) {
		found := *canned // so that as many bytes are written
		return &found, nil
	}
	timed := func(f *Fleet, analyse analyser, force bool, meanwhile ...func(*storage.Run)) float64 {
		w := f.NewWorker(WorkerOptions{})
		w.analyse = analyse
		working, stop := context.WithCancel(ctx)
		stopped := make(chan error)
		go func() { stopped <- w.Run(working) }()
		run := must(direct.Wait(ctx, must(f.Start(ctx, Request{All: true, Force: force})).ID, func(run *storage.Run) {
			for _, do := range meanwhile {
				do(run)
			}
		}))
		stop()
		if check(<-stopped); run.Failed > 0 || force && run.Unchanged > len(meanwhile) || !force && run.Mined > 0 {
			b.Fatalf("the run ended as %+v", run)
		}
		return run.Finished.Sub(run.Started).Seconds()
	}
	var urgent time.Duration
	timed(direct, analyse, true, func(full *storage.Run) { // after this one, every run replaces what is there
		if began := time.Now(); urgent == 0 && full.Mined > 0 {
			run := must(direct.Start(ctx, Request{Households: []string{sample.Household}, Force: true}))
			must(direct.Wait(ctx, run.ID, func(*storage.Run) {}))
			urgent = time.Since(began)
		}
	})

	var seconds struct{ bare, full, unchanged, near, distant float64 }
	for b.Loop() {
		seconds.bare += timed(direct, bare, true)
		seconds.full += timed(direct, analyse, true)
		seconds.unchanged += timed(direct, analyse, false)
		seconds.near += timed(near, analyse, true)
		seconds.distant += timed(distant, analyse, true)
	}
	done := float64(b.N * *benchHouseholds)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(urgent.Seconds(), "on-demand-s")
	b.ReportMetric(done/seconds.full, "mined/s")
	b.ReportMetric(done/seconds.unchanged, "unchanged/s")
	b.ReportMetric(seconds.bare/seconds.full, "full/bare")
	b.ReportMetric(seconds.near/seconds.distant, "distant/near")
	b.ReportMetric(seconds.full/seconds.unchanged, "unchanged/full")
}
