package jobs

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
)

const day = 24 * time.Hour

// The kinds of alert, beside the kinds of routine change.
const (
	kindQuiet         = "quiet"
	kindSilent        = "silent"
	kindChannelSilent = "channel_silent"
)

const (
	// newsFor is how long a quiet day or a silence is news. A change takes weeks to be sure of.
	newsFor       = 7 * day
	changeNewsFor = 56 * day
	// justFound is the age at which most changes are first found.
	justFound = 21 * day

	evening = 18 * 3600 // in seconds from midnight

	keptWaits   = 8
	longestWait = 35 * day // a longer one is a backfill, not a way of delivering
)

// memo is what a worker keeps of a household from one run to the next, in its state.
type memo struct {
	Run     string          `json:"run"` // that last mined it
	At      time.Time       `json:"at"`
	Summary storage.Summary `json:"summary"`
	Memory  routine.Memory  `json:"memory,omitempty"`
	Method  string          `json:"method,omitempty"` // the digest of the settings and the methods' versions

	// Waits are the latest times, in hours, that new events took to reach the store.
	Waits []int `json:"waits,omitempty"`
	// Overdue is when the household will have been silent for longer than is usual for it.
	Overdue        time.Time         `json:"overdue,omitzero"`
	SilentChannels []storage.Silence `json:"silent_channels,omitempty"`

	// Told holds the alerts that are not news any more.
	Told []toldAlert `json:"told,omitempty"`
}

// toldAlert is an alert that a household has had. While it has a Run, each task of that run
// reports it.
type toldAlert struct {
	storage.Alert
	// Shard is where the run will list the alert. It is nil once nothing is left to confirm.
	Shard *int `json:"shard,omitempty"`
}

// raised returns an alert as news for a task's run.
func raised(alert storage.Alert, t task) toldAlert {
	alert.Run = t.Run
	return toldAlert{alert, &t.Shard}
}

// settled keeps only enough of an alert not to raise it again.
func settled(alert storage.Alert) toldAlert {
	return toldAlert{Alert: storage.Alert{ID: alert.ID, Date: alert.Date}}
}

func (m *memo) silent(now time.Time) bool { return !m.Overdue.IsZero() && now.After(m.Overdue) }

// after returns the memo that follows m when a task has mined the household.
func (m *memo) after(t task, found *findings) memo {
	now, last := found.at, found.summary.LastEvent
	next := memo{Run: t.Run, At: now, Summary: found.summary, Memory: found.memory, Method: found.method, SilentChannels: found.silentChannels, Waits: m.Waits}
	// Events may come late or in weekly drops. Once that has looked like a silence, it is learnt.
	if last.After(m.Summary.LastEvent) && (len(m.Waits) > 0 || m.hasTold(m.silenceAlert(t))) {
		// Halfway between the age that the last night saw, and the one that a missed delivery would show.
		if wait := max(now.Sub(m.Summary.LastEvent)-day/2, now.Sub(last)+day/2); wait < longestWait {
			next.Waits = append(slices.Clone(m.Waits[max(0, len(m.Waits)-keptWaits+1):]), int(wait.Hours()))
		}
	}
	if !last.IsZero() {
		next.Overdue = last.Add(max(day, found.usualSilence*3/2, usualWait(next.Waits)))
	}

	// A first run tells nothing, and nor does one that has been given earlier history.
	backfill := m.At.IsZero() || found.summary.From < m.Summary.From
	// An upgrade or another setting finds older changes in many households at once.
	remined := m.Method != found.method
	live := now.Sub(last) < newsFor
	current := map[string]bool{}
	next.Told = slices.Clone(m.Told)
	offer := func(alert storage.Alert, news bool) {
		current[alert.ID] = true
		next.tell(t, alert, news && !m.At.IsZero())
	}
	for _, n := range found.news {
		age := now.Sub(n.Date.Time(time.UTC))
		alert := newAlert(t, n.Key, n.Kind, n.Channel, n.Date, n.Text)
		own := !n.Shared
		// A day whose events stop before the evening may only be half delivered. The next run will know.
		if whole := timeline.WallOf(last) >= n.Date.Midnight()+evening; n.Kind == kindQuiet && whole && age < newsFor+day {
			offer(alert, own && n.Date >= m.Summary.To-1) // earlier days have been judged before
		} else if n.Kind != kindQuiet && age < changeNewsFor {
			offer(alert, own && live && !backfill && (!remined || age < justFound))
		}
	}
	for _, s := range found.silentChannels {
		text := fmt.Sprintf("%s has sent nothing since %s, while the rest of the household has.", s.Channel, s.LastEvent.Format(alertTime))
		offer(newAlert(t, fmt.Sprint(s.LastEvent.Unix()), kindChannelSilent, s.Channel, timeline.DateOf(s.LastEvent), text), live && !backfill)
	}
	if next.silent(now) {
		offer(next.silenceAlert(t), next.Overdue.After(m.At) || now.Sub(next.Overdue) < newsFor)
	}
	next.Told = slices.DeleteFunc(next.Told, func(told toldAlert) bool {
		return !current[told.ID] && told.Shard == nil && now.Sub(told.Date.Time(time.UTC)) > changeNewsFor
	})
	return next
}

// usualWait is the longest wait but one, so that a single outage does not hide the next.
func usualWait(hours []int) time.Duration {
	if len(hours) == 0 {
		return 0
	}
	return time.Duration(slices.Sorted(slices.Values(hours))[max(0, len(hours)-2)]) * time.Hour
}

// withSilence returns the memo of an unchanged household, and whether it has a new alert.
func (m *memo) withSilence(t task, now time.Time) (memo, bool) {
	next := *m
	if m.silent(now) {
		next.Told = slices.Clone(m.Told)
		next.tell(t, m.silenceAlert(t), true)
	}
	return next, len(next.Told) > len(m.Told)
}

func (m *memo) hasTold(alert storage.Alert) bool {
	return slices.ContainsFunc(m.Told, func(told toldAlert) bool { return told.ID == alert.ID })
}

// tell adds an alert that is not known yet.
func (m *memo) tell(t task, alert storage.Alert, news bool) {
	if m.hasTold(alert) {
		return
	}
	if news {
		m.Told = append(m.Told, raised(alert, t))
	} else {
		m.Told = append(m.Told, settled(alert))
	}
}

const alertTime = "Monday 2 January 2006, 15:04"

func (m *memo) silenceAlert(t task) storage.Alert {
	last := m.Summary.LastEvent
	text := fmt.Sprintf("The household has sent nothing since %s, which is longer than is usual for it.", last.Format(alertTime))
	return newAlert(t, fmt.Sprint(last.Unix()), kindSilent, "", timeline.DateOf(last), text)
}

func newAlert(t task, key, kind, channel string, date timeline.Date, text string) storage.Alert {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", t.Household, channel, key))
	return storage.Alert{ID: hex.EncodeToString(sum[:12]), Household: t.Household, Channel: channel, Kind: kind, Date: date, Text: text}
}
