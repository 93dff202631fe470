package jobs

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/storetest"
)

// fallSilent mines so many households, and moves on to a night on which each has one alert to raise.
func (r *rig) fallSilent(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("silent-%02d", i))
		r.add(clockwork(names[i], history, onTime, never), upTo(history.To))
	}
	r.night(history.To)
	stop := r.work()
	r.run(everyone)
	stop()
	r.night(history.To + 1)
	return names
}

// expectOneAlertEach checks the alerts that all runs list, count and post.
func (r *rig) expectOneAlertEach(names []string) {
	r.t.Helper()
	raised, counted := map[string]int{}, 0
	for _, run := range must(r.direct.Runs(r.ctx, 0)) {
		counted += run.Alerts
		for alert, err := range r.direct.Alerts(r.ctx, run.ID) {
			check(err)
			raised[alert.Household]++
			if alert.Run != run.ID {
				r.t.Errorf("run %s lists %+v", run.ID, alert)
			}
		}
	}
	for _, name := range names {
		if raised[name] != 1 {
			r.t.Errorf("%s has %d alerts", name, raised[name])
		}
	}
	var posted atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { posted.Add(1) }))
	defer receiver.Close()
	check(r.PostAlerts(r.ctx, must(NewWebhook(receiver.URL, "key"))))
	if counted != len(names) || posted.Load() != int64(len(names)) {
		r.t.Errorf("of %d alerts the runs count %d, and %d were posted", len(names), counted, posted.Load())
	}
}

func TestAlertsOutliveARunThatIsCancelledWithNoOwner(t *testing.T) {
	// The owner's last act is the write before the one that is refused.
	for _, refused := range []string{"/outcomes/", "/alerts/", "/record.json"} {
		for _, force := range []bool{false, true} {
			t.Run(fmt.Sprint("no ", strings.Trim(refused, "/"), ", force ", force), func(t *testing.T) {
				r := newRig(t)
				names := r.fallSilent(5)
				var storing, dead atomic.Bool
				r.s3.Intercept(func(req *http.Request) int {
					request := storetest.Describe(req)
					if !strings.HasPrefix(request, "PUT fleet/runs/") {
						return 0
					}
					if strings.Contains(request, "/outcomes/") {
						storing.Store(true)
					}
					if storing.Load() && strings.Contains(request, refused) {
						dead.Store(true)
					}
					if dead.Load() {
						return http.StatusForbidden
					}
					return 0
				})
				stop := r.work()
				run := r.start(everyone)
				r.eventually("the households were mined", dead.Load)
				stop()
				r.s3.Intercept(nil)
				r.eventually("the run was cancelled", func() bool {
					return must(Cancel(r.ctx, r.direct, run.ID)).Stage == storage.Cancelled
				})

				r.work()
				for range 3 {
					r.run(Request{All: true, Force: force})
				}
				r.expectOneAlertEach(names)
			})
		}
	}
}

func TestAnAlertOutlivesAnOutcomeThatLacksIt(t *testing.T) {
	r := newRig(t)
	names := r.fallSilent(1)
	// The store takes the household's new state, but its answer is lost and it stays away.
	var written atomic.Bool
	r.s3.Intercept(func(req *http.Request) int {
		request := storetest.Describe(req)
		if request == "PUT fleet/state/"+names[0] {
			r.s3.Forward(req)
			written.Store(true)
		}
		if written.Load() && strings.HasSuffix(request, "fleet/state/"+names[0]) {
			return http.StatusForbidden
		}
		return 0
	})
	r.pace.retry /= 20
	r.work()
	r.expect(r.run(everyone), 0, 0, 1)
	r.s3.Intercept(nil)
	r.run(everyone)
	r.run(everyone)
	r.expectOneAlertEach(names)
}
