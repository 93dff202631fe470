package jobs

import (
	"context"
	"time"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
)

// Night is what the nightly run would have said of a household on the morning after a date.
type Night struct {
	Household string          `json:"household"`
	Date      timeline.Date   `json:"date"`
	Routines  []string        `json:"routines"` // the ids in the first channel
	Changes   []string        `json:"changes"`  // likewise
	Score     *float64        `json:"score"`    // how unusual the day was, if that can be said
	Alerts    []storage.Alert `json:"alerts"`   // raised that night
}

// Replay takes a household through a night for each of its dates, with the worker's analysis and
// memory. Each night sees the rows up to the time of day at, in minutes on the household's clock.
func Replay(ctx context.Context, log *timeline.Log, settings analysis.Settings, at int) ([]Night, error) {
	history, zone, err := analysis.History(log, settings.Reading)
	if err != nil {
		return nil, err
	}
	first, last := history.Span()
	lastDate := timeline.DateOf(last.In(zone))
	if settings.Until != 0 {
		lastDate = min(lastDate, settings.Until)
	}
	// Older rows are in no result, and reading them each night would take quadratic time.
	lookBack := time.Duration(2*settings.CoveredDays()) * day

	var nights []Night
	var remembered memo
	for date := timeline.DateOf(first.In(zone)); date <= lastDate && ctx.Err() == nil; date++ {
		now := time.Date(1970, 1, 2+int(date), 0, at, 0, 0, zone)
		found, err := analyse(history.Before(timeline.At(now), lookBack), timeline.Settings{}, settings, remembered.Memory, now)
		if err != nil {
			return nil, err
		}
		t := task{Run: date.String(), Household: log.Household}
		remembered = remembered.after(t, found)
		nights = append(nights, reportNight(t, date, found, &remembered))
	}
	return nights, ctx.Err()
}

func reportNight(t task, date timeline.Date, found *findings, remembered *memo) Night {
	night := Night{Household: t.Household, Date: date, Routines: []string{}, Changes: []string{}, Alerts: []storage.Alert{}}
	if found.routines != nil && len(found.routines.Channels) > 0 {
		home := &found.routines.Channels[0]
		for _, r := range home.Routines {
			night.Routines = append(night.Routines, r.ID)
		}
		for _, c := range home.Changes {
			night.Changes = append(night.Changes, c.ID)
		}
	}
	for i, told := range remembered.Told {
		if told.Run == t.Run {
			told.Run = ""
			night.Alerts = append(night.Alerts, told.Alert)
			remembered.Told[i] = settled(told.Alert) // no run can lose it
		}
	}
	return night
}
