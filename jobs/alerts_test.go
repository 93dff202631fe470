package jobs

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
)

// clockwork returns a household that uses each channel in the morning and the evening. Late gives
// the minutes by which a day's morning is late; a channel is not used at all on a day that skip names.
func clockwork(name string, dates timeline.Dates, late func(timeline.Date) int, skip func(timeline.Date, string, int) bool) *timeline.Log {
	log := &timeline.Log{Household: name, Zone: "UTC"}
	for d := dates.From; d <= dates.To; d++ {
		for use := range 10 + int(d)*7%5 {
			minute := 7*60 + use*7 + int(d)*13%11 + late(d)
			if use >= 6 {
				minute = 18*60 + use*7 + int(d)*7%13
			}
			for i, channel := range []string{"fridge", "kettle"} {
				if at := d.Time(time.UTC).Add(time.Duration(minute+i) * time.Minute); !skip(d, channel, use) {
					log.Append(timeline.Event{Time: timeline.Stamp{Nanos: at.UnixNano()}, Channel: channel, Value: "on"})
					log.Append(timeline.Event{Time: timeline.Stamp{Nanos: at.UnixNano() + 20e9}, Channel: channel, Value: "off"})
				}
			}
		}
	}
	return log
}

func onTime(timeline.Date) int              { return 0 }
func never(timeline.Date, string, int) bool { return false }

// nights replays a household's memo night by night. Delivered gives the dates in the store on each
// night. It returns the alerts as "night kind channel", and checks that a repeat gives the same.
func nights(t *testing.T, log *timeline.Log, count int, delivered func(night int) timeline.Dates) (told []string) {
	var m memo
	var had timeline.Dates
	for night := range count {
		now := (history.To + timeline.Date(night) + 1).Time(time.UTC).Add(6 * time.Hour)
		job := task{Run: fmt.Sprint("run", night), Household: log.Household}
		if dates := delivered(night); dates != had {
			rows := &timeline.Log{Household: log.Household, Zone: log.Zone}
			for i := range log.Len() {
				if e := log.Event(i); dates.Holds(timeline.DateOf(time.Unix(0, e.Time.Nanos).UTC())) {
					rows.Append(e)
				}
			}
			m, had = m.after(job, must(analyse(rows, timeline.Settings{}, analysis.Settings{}, m.Memory, now))), dates
		} else {
			m, _ = m.withSilence(job, now)
		}
		text := must(json.Marshal(m))
		m = memo{}
		check(json.Unmarshal(text, &m))
		if _, news := m.withSilence(job, now); news {
			t.Errorf("night %d: a repeat of the task has news", night)
		}
		for _, alert := range m.Told {
			if alert.Run == job.Run && alert.Kind != "fell" { // when fewer uses become a change is the kernel's to test
				told = append(told, strings.TrimSpace(fmt.Sprint(night, " ", alert.Kind, " ", alert.Channel)))
			}
		}
	}
	return told
}

func TestAlertsComeOnce(t *testing.T) {
	t.Parallel()
	all := timeline.Dates{From: history.From - 60, To: history.To + 40}
	through := func(last func(night int) int) func(int) timeline.Dates {
		return func(night int) timeline.Dates {
			return timeline.Dates{From: all.From, To: history.To + timeline.Date(last(night))}
		}
	}
	daily := through(func(night int) int { return night })
	lateFrom := func(first timeline.Date) func(timeline.Date) int {
		return func(d timeline.Date) int { return 120 * min(1, max(0, int(d-first+1))) }
	}
	for name, c := range map[string]struct {
		late      func(timeline.Date) int
		skip      func(timeline.Date, string, int) bool
		delivered func(int) timeline.Dates
		want      []string
	}{
		"nothing happens":            {onTime, never, daily, nil},
		"the household falls silent": {onTime, never, through(func(night int) int { return min(night, 3) }), []string{"4 silent"}},
		"it falls silent, returns and falls silent again": {onTime, never, through(func(night int) int {
			if night < 6 {
				return min(night, 3)
			}
			return min(night, 12)
		}), []string{"4 silent", "13 silent"}},
		"a channel falls silent": {onTime, func(d timeline.Date, c string, _ int) bool { return d > history.To+2 && c == "kettle" }, daily, []string{"3 quiet kettle", "4 quiet kettle", "5 channel_silent kettle"}},
		"a holiday is no channel's fault": {onTime, func(d timeline.Date, c string, _ int) bool {
			return d > history.To+2 && (d < history.To+9 || d == history.To+9 && c == "kettle")
		}, daily, []string{"3 silent"}},
		"it was silent before the first run": {onTime, never, through(func(int) int { return -3 }), nil},
		"events always come two days late":   {onTime, never, through(func(night int) int { return night - 2 }), nil},
		"events come weekly":                 {onTime, never, through(func(night int) int { return night / 7 * 7 }), []string{"1 silent"}},
		"a change from before the first run": {lateFrom(history.To - 30), never, daily, nil},
		"a backfill shows a change": {lateFrom(history.To - 20), never, func(night int) timeline.Dates {
			return timeline.Dates{From: max(all.From, history.To-timeline.Date(15+200*night)), To: history.To + timeline.Date(night)}
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, nights(t, clockwork("h", all, c.late, c.skip), 24, c.delivered)); diff != "" {
				t.Error(diff)
			}
		})
	}
	t.Run("a new change", func(t *testing.T) {
		told := nights(t, clockwork("h", all, lateFrom(history.To+2), never), 40, daily)
		if len(told) != 1 || !strings.HasSuffix(told[0], "shifted *") {
			t.Errorf("the alerts were %q, want one shift of the whole home", told)
		}
	})
	t.Run("a quiet day", func(t *testing.T) {
		quiet := func(d timeline.Date, _ string, use int) bool {
			return (d == history.To+3 || d == history.To-2) && use != 8
		}
		told := nights(t, clockwork("h", all, onTime, quiet), 12, daily)
		if !slices.Equal(told, []string{"3 quiet *"}) {
			t.Errorf("the alerts were %q, want the quiet day of night 3", told)
		}
	})
}

func TestAnUpgradeTellsOnlyRecentChanges(t *testing.T) {
	t.Parallel()
	now := (history.To + 1).Time(time.UTC).Add(6 * time.Hour)
	for _, c := range []struct {
		age      timeline.Date
		upgraded bool
		want     int
	}{{40, false, 1}, {40, true, 0}, {16, true, 1}} {
		late := func(d timeline.Date) int { return 120 * min(1, max(0, int(d-history.To+c.age))) }
		log := clockwork("h", timeline.Dates{From: history.To - 120, To: history.To}, late, never)
		found := must(analyse(log, timeline.Settings{}, analysis.Settings{}, nil, now))
		last := memo{At: now.Add(-day), Summary: found.summary, Method: found.method}
		if c.upgraded {
			last.Method = ""
		}
		told := slices.DeleteFunc(last.after(task{Run: "tonight"}, found).Told, func(a toldAlert) bool { return a.Run == "" })
		if len(told) != c.want {
			t.Errorf("%+v: the alerts were %+v", c, told)
		}
	}
}

func TestAlertsReachTheRunAndTheWebhook(t *testing.T) {
	r := newRig(t)
	const secret = "0123456789abcdef"
	var mu sync.Mutex
	var posts int
	var received []storage.Alert
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, mac := must(io.ReadAll(req.Body)), hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "%s.%s.%s", req.Header.Get("webhook-id"), req.Header.Get("webhook-timestamp"), body)
		var alert storage.Alert
		if check(json.Unmarshal(body, &alert)); alert.ID != req.Header.Get("webhook-id") ||
			req.Header.Get("webhook-signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) {
			t.Errorf("%s came with %v", body, req.Header)
		}
		if posts++; posts%2 == 1 {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		received = append(received, alert)
	}))
	defer receiver.Close()

	logs := map[string]*timeline.Log{}
	for _, name := range []string{"gone-1", "gone-2", "gone-3", "here"} {
		logs[name] = clockwork(name, timeline.Dates{From: history.From, To: history.To + 5}, onTime, never)
		r.add(logs[name], upTo(history.To))
	}
	r.night(history.To)
	r.work()
	for range 2 {
		r.schedule("30 2 * * *", func(s *Scheduler) {
			s.Webhook = must(NewWebhook(receiver.URL, "whsec_"+base64.StdEncoding.EncodeToString([]byte(secret))))
		})
	}
	var runs []*storage.Run
	for night := range 3 {
		r.add(logs["here"], upTo(history.To+timeline.Date(night)))
		r.night(history.To + timeline.Date(night))
		runs = append(runs, r.finish(r.nightly(night + 1)[0]))
	}
	if runs[0].Alerts != 0 || runs[1].Alerts != 3 || runs[2].Alerts != 0 || runs[2].Silent != 3 || runs[2].Unchanged != 3 {
		t.Errorf("the runs counted %+v, %+v and %+v", runs[0].Counts, runs[1].Counts, runs[2].Counts)
	}
	r.eventually("the alerts were posted", func() bool { return must(r.direct.Run(r.ctx, runs[1].ID)).Posted == 1 })
	mu.Lock()
	defer mu.Unlock()
	slices.SortFunc(received, func(a, b storage.Alert) int { return strings.Compare(a.Household, b.Household) })
	// Each of the two schedulers may send what the other got through before a failure.
	if diff := cmp.Diff(must(r.direct.ShardAlerts(r.ctx, runs[1].ID, 0)), slices.Compact(received)); diff != "" {
		t.Error(diff)
	}
}

func TestWebhookErrorsKeepSecrets(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	_, err := must(NewWebhook(gone.URL+"/hooks/sesame", "key")).send(t.Context(), storage.Alert{})
	if err == nil || strings.Contains(err.Error(), "sesame") {
		t.Errorf("posting to nobody gave %v", err)
	}
	for _, wrong := range [][2]string{{"example.test/sesame", "key"}, {gone.URL, ""}, {gone.URL, "whsec_sesame!"}} {
		if _, err := NewWebhook(wrong[0], wrong[1]); err == nil || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%q gave %v", wrong, err)
		}
	}
}
