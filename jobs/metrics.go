package jobs

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/hearth/hearth/storage"
)

// metrics count what this process has done. No label holds a household's name.
type metrics struct {
	outcomes *prometheus.CounterVec
	retries  prometheus.Counter
	stages   *prometheus.HistogramVec
	posts    *prometheus.CounterVec
}

func newMetrics() *metrics {
	m := &metrics{
		outcomes: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "hearth_outcomes_total", Help: "Household tasks that this process has ended, by outcome.",
		}, []string{"outcome"}),
		retries: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "hearth_retries_total", Help: "Household tasks that this process has put back to be tried again.",
		}),
		stages: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "hearth_stage_seconds", Help: "Time that a household spends in each stage of its task.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 4, 10),
		}, []string{"stage"}),
		posts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "hearth_webhook_posts_total", Help: "Alerts posted to the webhook, by result.",
		}, []string{"result"}),
	}
	for _, status := range []storage.Status{storage.StatusMined, storage.StatusUnchanged, storage.StatusFailed} {
		m.outcomes.WithLabelValues(string(status)) // so that a rate sees the first one
	}
	return m
}

// Probes serves /healthz, /readyz and /metrics. They need no login, and name no household.
func (f *Fleet) Probes() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		f.metrics.outcomes, f.metrics.retries, f.metrics.stages, f.metrics.posts, &fleetGauges{fleet: f},
	)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	// Restarting a process mends neither Redis nor the store, so only readiness looks at them.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
		defer cancel()
		if f.Queue.redis.Ping(ctx).Err() != nil {
			http.Error(w, "Redis does not answer", http.StatusServiceUnavailable)
		} else if _, _, err := f.Store.Settings(ctx); err != nil {
			http.Error(w, "the store does not answer", http.StatusServiceUnavailable)
		} else {
			fmt.Fprintln(w, "ok")
		}
	})
	return mux
}

const (
	probeTimeout = 4 * time.Second
	gaugesKeep   = 15 * time.Second
)

var (
	tasksGauge    = prometheus.NewDesc("hearth_queue_tasks", "Household tasks in Redis.", []string{"queue", "state"}, nil)
	backlogGauge  = prometheus.NewDesc("hearth_backlog_households", "Households that unfinished runs have still to do.", nil, nil)
	lastGoodGauge = prometheus.NewDesc("hearth_last_good_run_timestamp_seconds", "When the last good run over the whole fleet finished; 0 if none has.", nil, nil)
	lastRunGauge  = prometheus.NewDesc("hearth_last_run_households", "Households in the last finished run over the whole fleet.", []string{"outcome"}, nil)
)

// fleetGauges reads the state of the whole fleet from Redis and the store, so every process gives
// the same figures. A gauge that cannot be read is left out.
type fleetGauges struct {
	fleet *Fleet

	mu     sync.Mutex
	read   time.Time
	stored []prometheus.Metric

	over sync.Map     // the runs that the next two have taken in, so that each is read once
	last *storage.Run // the last finished run over the whole fleet
	good int64        // when the last good one finished
}

func (g *fleetGauges) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{tasksGauge, backlogGauge, lastGoodGauge, lastRunGauge} {
		out <- desc
	}
}

func (g *fleetGauges) Collect(out chan<- prometheus.Metric) {
	backlog, _ := g.fleet.Queue.Backlog()
	for _, b := range backlog {
		out <- gauge(tasksGauge, b.Pending, b.Queue, "pending")
		out <- gauge(tasksGauge, b.Active, b.Queue, "active")
		out <- gauge(tasksGauge, b.Retrying, b.Queue, "retrying")
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.read) > gaugesKeep {
		g.stored, g.read = g.readStore(), time.Now()
	}
	for _, metric := range g.stored {
		out <- metric
	}
}

func (g *fleetGauges) readStore() (gauges []prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	runs, err := g.fleet.runsThat(ctx, &g.over, func(run *storage.Run) bool {
		if run.All && !run.Experiment && run.Stage == storage.Done {
			if g.last == nil || run.Finished.After(g.last.Finished) {
				g.last = run
			}
			if run.Good() {
				g.good = max(g.good, run.Finished.Unix())
			}
		}
		return !run.Over()
	})
	if err != nil {
		return nil
	}
	left := 0
	for _, run := range runs {
		left += run.Total - run.Settled()
	}
	gauges = append(gauges, gauge(backlogGauge, left), gauge(lastGoodGauge, g.good))
	if run := g.last; run != nil {
		gauges = append(gauges, gauge(lastRunGauge, run.Mined, "mined"), gauge(lastRunGauge, run.Unchanged, "unchanged"), gauge(lastRunGauge, run.Failed, "failed"))
	}
	return gauges
}

func gauge[N int | int64](desc *prometheus.Desc, value N, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
}
