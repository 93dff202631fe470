package jobs

import (
	"time"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
)

// findings is all that a worker takes from a household's events.
type findings struct {
	at        time.Time
	documents map[string][]byte // by analysis
	summary   storage.Summary
	staleAt   time.Time
	memory    routine.Memory
	method    string          // as in memo
	routines  *routine.Result // nil unless that analysis was chosen
	news      []routine.Alert

	usualSilence   time.Duration
	silentChannels []storage.Silence
}

type analyser func(log *timeline.Log, stored timeline.Settings, settings analysis.Settings, memory routine.Memory, now time.Time) (*findings, error)

func analyse(log *timeline.Log, stored timeline.Settings, settings analysis.Settings, memory routine.Memory, now time.Time) (*findings, error) {
	home, err := analysis.Resolve(log, settings.Reading, stored)
	if err != nil {
		return nil, err
	}
	artifacts, err := analysis.MineAfter(&memory, home, settings, now)
	if err != nil {
		return nil, err
	}
	head := artifacts[0].Header
	found := &findings{
		at: now.UTC(), documents: map[string][]byte{}, staleAt: analysis.StaleAt(home, settings, now), memory: memory,
		method: settings.Digest(),
		summary: storage.Summary{
			Timezone: head.Timezone, From: head.From, To: head.To,
			Channels: len(home.Channels), Rows: log.Len(), Headlines: map[string]string{},
		},
	}
	for _, artifact := range artifacts {
		if routines, ok := artifact.Result.(*routine.Result); ok {
			found.routines, found.news = routines, routines.Alerts()
		}
		name := string(artifact.Analysis)
		if found.documents[name], err = artifact.MarshalJSON(); err != nil {
			return nil, err
		}
		found.summary.Headlines[name] = artifact.Result.Headline()
	}
	found.listen(home)
	return found, nil
}

// A channel is silent when the household has been heard without it for twice its usual silence,
// and for two whole days at least. With a few rows nothing is usual yet.
const (
	leastChannelSilence = 2 * day
	leastRows           = 10
)

// listen finds when the household was last heard, how long it usually goes unheard, and which
// channels have fallen silent.
func (f *findings) listen(home *timeline.Home) {
	var last timeline.Instant
	for i := range home.Channels {
		c := &home.Channels[i]
		if c.Last == 0 || c.Name == timeline.Labels {
			continue
		}
		if last = max(last, c.Last); c.Rows >= leastRows && (f.usualSilence == 0 || c.UsualSilence < f.usualSilence) {
			f.usualSilence = c.UsualSilence
		}
		at := c.Last.In(home.Zone)
		if c.Rows >= leastRows && heardAfter(home, timeline.DateOf(at), max(leastChannelSilence, 2*c.UsualSilence)) {
			f.silentChannels = append(f.silentChannels, storage.Silence{Channel: c.Name, LastEvent: at})
		}
	}
	if last != 0 {
		f.summary.LastEvent = last.In(home.Zone)
	}
}

// heardAfter reports whether the days after a date on which the household has data add up to
// length. Days on which everyone was away do not count against one channel, nor does the last
// day, which may have only begun.
func heardAfter(home *timeline.Home, date timeline.Date, length time.Duration) bool {
	for d := home.Heard.To - 1; d > date && length > 0; d-- {
		for i := range home.Channels {
			if home.Channels[i].Covers(d) {
				length -= day
				break
			}
		}
	}
	return length <= 0
}
