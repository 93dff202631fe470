//go:build integration

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/storetest"
)

const fleetPassword = "open-sesame"

// fleetTest runs hearth's processes on a real Redis and a real S3 server, with a proxy before that.
type fleetTest struct {
	testing.TB
	ctx   context.Context
	dir   string
	env   []string
	minio storetest.S3
	s3    *storetest.Proxy
	store *storage.Store
}

func newFleetTest(t *testing.T) *fleetTest {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 6*time.Minute)
	t.Cleanup(cancel)
	return startFleetServers(ctx, t)
}

func startFleetServers(ctx context.Context, t testing.TB) *fleetTest {
	minio, redis := storetest.Minio(t), storetest.Redis(t, "--requirepass", fleetPassword)
	f := &fleetTest{TB: t, minio: minio.S3, ctx: ctx, dir: t.TempDir(), s3: minio.Proxy(t)}
	f.env = append(f.s3.Env("fleet"), "HEARTH_REDIS=redis://:"+fleetPassword+"@"+redis.Addr)
	var err error
	f.store, err = storage.Open(ctx, minio.Bucket(t, "fleet"))
	f.ok(err)
	return f
}

func (f *fleetTest) ok(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

// fleetProcess is a hearth that runs in the background.
type fleetProcess struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	wait           func() error
}

func (f *fleetTest) start(args ...string) *fleetProcess {
	p := &fleetProcess{Cmd: exec.CommandContext(f.ctx, "hearth", args...)}
	p.Dir, p.Env, p.Stdout, p.Stderr = f.dir, append(os.Environ(), f.env...), &p.stdout, &p.stderr
	f.ok(p.Start())
	p.wait = sync.OnceValue(p.Wait)
	f.Cleanup(func() {
		if p.kill(); f.Failed() {
			f.Logf("hearth %q:\n%.4000s", args, &p.stderr)
		}
	})
	return p
}

func (p *fleetProcess) kill() {
	_ = p.Process.Kill() // it may have ended already
	_ = p.wait()
}

func (f *fleetTest) run(args ...string) []byte {
	f.Helper()
	p := f.start(args...)
	f.ok(p.wait())
	return p.stdout.Bytes()
}

func (f *fleetTest) fill(households int) {
	f.run("synth", "--households", strconv.Itoa(households), "--days", "60", "--store", f.s3.Location("fleet"))
}

func (f *fleetTest) eventually(what string, holds func() bool) {
	f.Helper()
	for !holds() {
		if time.Sleep(50 * time.Millisecond); f.ctx.Err() != nil {
			f.Fatalf("it never happened that %s", what)
		}
	}
}

func (f *fleetTest) runs() []*storage.Run {
	runs, err := f.store.Runs(f.ctx, 0)
	f.ok(err)
	return runs
}

// holdAfter lets so many requests of a kind through, and holds the rest until release is called.
func (f *fleetTest) holdAfter(count int64, kind string) (reached <-chan struct{}, release func()) {
	held, reach := context.WithCancel(f.ctx)
	open, release := context.WithCancel(f.ctx)
	var seen atomic.Int64
	f.s3.Intercept(func(r *http.Request) int {
		if strings.HasPrefix(storetest.Describe(r), kind) && seen.Add(1) > count {
			reach()
			<-open.Done()
		}
		return 0
	})
	f.Cleanup(reach)
	return held.Done(), release
}

// expectMined waits for the only run, and checks that it mined each household once.
func (f *fleetTest) expectMined(households int) {
	f.Helper()
	f.eventually("the run ended", func() bool { runs := f.runs(); return len(runs) == 1 && runs[0].Over() })
	run, seen := f.runs()[0], map[string]bool{}
	for o, err := range f.store.Outcomes(f.ctx, run.ID) {
		f.ok(err)
		text, err := f.store.Artifact(f.ctx, "", o.Household, "routines")
		if f.ok(err); seen[o.Household] || !json.Valid(text) {
			f.Errorf("%s is counted twice, or has a torn artifact", o.Household)
		}
		seen[o.Household] = true
	}
	if run.Stage != storage.Done || run.Total != households || run.Mined != households || run.Settled() != households || len(seen) != households {
		f.Errorf("the run has %d outcomes and ended as %+v", len(seen), run)
	}
}

// A killed worker's tasks count as alive for half a minute more.
func TestFleetOutlivesAKilledWorker(t *testing.T) {
	f := newFleetTest(t)
	f.fill(200)
	reached, release := f.holdAfter(50, "PUT fleet/state/") // between an artifact and its state
	worker := f.start("worker")
	f.run("enqueue", "--all")
	<-reached
	worker.kill()
	release()
	f.start("worker")
	f.expectMined(200)
}

func TestFleetGivesWhatMineGives(t *testing.T) {
	f := newFleetTest(t)
	const households = 1100 // more than one shard
	f.run("synth", "--households", strconv.Itoa(households), "--days", "42", "-o", "fleet.csv")
	f.run("ingest", "fleet.csv")
	f.start("worker")
	f.start("worker")
	var record struct{ Total, Mined int }
	if f.ok(json.Unmarshal(f.run("enqueue", "--all", "--wait", "--json"), &record)); record.Total != households || record.Mined != households {
		t.Errorf("enqueue printed %+v", record)
	}
	f.expectMined(households)
	compared := 0
	for want := range bytes.Lines(f.run("mine", "fleet.csv", "--json")) {
		var head struct{ Household string }
		f.ok(json.Unmarshal(want, &head))
		got, err := f.store.Artifact(f.ctx, "", head.Household, "routines")
		if f.ok(err); !bytes.Equal(got, bytes.TrimSpace(want)) {
			t.Fatalf("the store has\n%s\nand mine gives\n%s", got, want)
		}
		compared++
	}
	if compared != households {
		t.Errorf("mine gave %d households", compared)
	}
}

func TestFleetOutlivesAKilledEnqueuer(t *testing.T) {
	for name, redis := range map[string]bool{"on Redis": true, "embedded": false} {
		t.Run(name, func(t *testing.T) {
			f := newFleetTest(t)
			f.fill(40)
			args, request, count := []string{"enqueue", "--all", "--wait"}, "LIST fleet/erased/", int64(1) // as it lists the fleet
			if !redis {
				args, request, count = append(args, "--redis="), "PUT fleet/state/", 10
			}
			reached, release := f.holdAfter(count, request)
			enqueuer := f.start(args...)
			<-reached
			enqueuer.kill()
			release()
			f.start("worker")
			f.expectMined(40)
		})
	}
}

func TestFleetRaisesTheAlertsOfAKilledAndCancelledRun(t *testing.T) {
	f := newFleetTest(t)
	const households = 30
	// ingestDays stores an event an hour on each channel, for a range of days before now.
	now := time.Now().UTC()
	ingestDays := func(from, to int, channels ...string) {
		rows := []byte("household,time,channel,value\n")
		for h := range households {
			for hour := -24 * from; hour < -24*to; hour++ {
				at := now.Add(time.Duration(hour) * time.Hour).Format(time.RFC3339)
				for _, channel := range channels {
					rows = fmt.Appendf(rows, "h%d,%s,%s,%s\n", h, at, channel, []string{"on", "off"}[hour&1])
				}
			}
		}
		f.ok(os.WriteFile(filepath.Join(f.dir, "rows.csv"), rows, 0o600))
		f.run("ingest", "rows.csv")
	}
	enqueue := []string{"enqueue", "--all", "--redis="}
	ingestDays(12, 5, "door", "kettle")
	f.run(enqueue...)
	ingestDays(5, 0, "door") // each kettle falls silent

	reached, release := f.holdAfter(10, "PUT fleet/state/")
	enqueuer := f.start(enqueue...)
	<-reached
	enqueuer.kill()
	release()
	f.run("runs", "last", "--cancel")
	f.run(enqueue...)

	silent := 0
	for _, run := range f.runs() {
		silent += bytes.Count(f.run("runs", run.ID, "--alerts", "--json"), []byte(`"kind":"channel_silent"`))
	}
	if silent != households {
		t.Errorf("%d of %d households had their alert", silent, households)
	}
}

func TestFleetWorkerStopsCleanly(t *testing.T) {
	f := newFleetTest(t)
	f.fill(200)
	reached, release := f.holdAfter(50, "PUT fleet/patterns/")
	probes := storetest.FreeAddr(t)
	worker := f.start("worker", "--metrics-listen", probes, "--log-level", "debug")
	f.run("enqueue", "--all")
	<-reached
	for path, want := range map[string]string{"/healthz": "ok", "/readyz": "ok", "/metrics": "hearth_backlog_households"} {
		response, err := http.Get("http://" + probes + path)
		f.ok(err)
		body, _ := io.ReadAll(response.Body)
		if response.Body.Close(); !strings.Contains(string(body), want) {
			t.Errorf("%s answered %s", path, body)
		}
	}
	f.ok(worker.Process.Signal(syscall.SIGTERM))
	release()
	f.ok(worker.wait())
	for line := range strings.Lines(worker.stderr.String()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, fleetPassword) || strings.Contains(line, storetest.SecretKey) {
			t.Errorf("the worker logged %s", line)
		}
	}
	f.start("worker")
	f.expectMined(200)
}

func TestFleetSchedulersTakeADropToAnExport(t *testing.T) {
	f := newFleetTest(t)
	drops := filepath.Join(f.dir, "drops")
	f.ok(os.Mkdir(drops, 0o755))
	f.start("worker")
	args := []string{"scheduler", "--cron", "*/4 * * * * *", "--source", "drops", "--export", "tables", "--export-format", "csv"}
	reached, release := f.holdAfter(0, "PUT fleet/events/")
	first := f.start(args...)
	f.eventually("a night passed", func() bool { runs := f.runs(); return len(runs) > 0 && runs[len(runs)-1].Good() })
	f.run("synth", "--households", "3", "--days", "60", "-o", "new.csv")
	f.ok(os.Rename(filepath.Join(f.dir, "new.csv"), filepath.Join(drops, "new.csv")))

	<-reached
	f.start(args...)
	f.start(args...)
	first.kill() // in the middle of its ingest
	release()
	f.eventually("three nights had the households", func() bool {
		return len(slices.DeleteFunc(f.runs(), func(run *storage.Run) bool { return !run.Good() || run.Total != 3 })) >= 3
	})
	mined, runs := 0, f.runs()
	for i, run := range runs {
		if mined += run.Mined; i > 0 && (!run.Good() || run.Finished.After(runs[i-1].Started)) {
			t.Errorf("a run failed, or overlaps the next: %+v", run)
		}
	}
	tables, _ := filepath.Glob(filepath.Join(f.dir, "tables", "households*.csv"))
	if len(tables) != 1 || mined != 3 {
		t.Fatalf("%d households were mined, and exported as %q", mined, tables)
	}
	if text, err := os.ReadFile(tables[0]); err != nil || !strings.Contains(string(text), "home-000003") {
		t.Errorf("the export has %s, %v", text, err)
	}
}
