package routine

import (
	"strings"

	"github.com/hearth/hearth/kernels/table"
	"github.com/hearth/hearth/kernels/timeline"
)

// Tables returns the result in flat form. The zero Result gives the same tables with no rows.
func (r *Result) Tables() []table.Table {
	columns := func(kind table.Type, names ...string) (list []table.Column) {
		for _, name := range names {
			list = append(list, table.Column{Name: name, Type: kind})
		}
		return list
	}
	define := func(name string, groups ...[]table.Column) table.Table {
		t := table.Table{Name: name, Columns: columns(table.Text, "channel")}
		for _, group := range groups {
			t.Columns = append(t.Columns, group...)
		}
		return t
	}
	routines := define("routines", columns(table.Text, "routine"), columns(table.Number, "share"),
		columns(table.Integer, "days"), columns(table.Date, "first_day", "last_day"),
		columns(table.Number, "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
		columns(table.Text, "description"))
	periods := define("periods", columns(table.Text, "routine", "start", "end"),
		columns(table.Integer, "start_minute", "minutes"), columns(table.Number, "probability"))
	expected := define("expected", columns(table.Integer, "weekday", "hour"), columns(table.Number, "probability"))
	changes := define("changes", columns(table.Text, "change"), columns(table.Date, "date"), columns(table.Text, "kind", "routine"),
		columns(table.Integer, "minutes"), columns(table.Number, "uses_per_day_before", "uses_per_day_after"),
		columns(table.Text, "periods_before", "periods_after", "description"))

	for i := range r.Channels {
		c := &r.Channels[i]
		channel := table.OfText(c.Channel)
		for _, routine := range c.Routines {
			id, row := table.OfText(routine.ID), make([]table.Cell, 0, len(routines.Columns))
			row = append(row, channel, id, table.OfNumber(routine.Share), table.OfInteger(len(routine.Days)), table.Cell{}, table.Cell{})
			if n := len(routine.Days); n > 0 {
				row[4], row[5] = table.OfDate(routine.Days[0]), table.OfDate(routine.Days[n-1])
			}
			for _, share := range routine.Weekdays {
				row = append(row, table.OfNumber(share))
			}
			routines.Add(append(row, table.OfText(routine.Sentence()))...)
			for _, p := range routine.Periods {
				periods.Add(channel, id, table.OfText(p.Start.String()), table.OfText(p.End.String()),
					table.OfInteger(int(p.Start)), table.OfInteger(p.Minutes()), table.OfNumber(p.Probability))
			}
		}
		cells := make([]table.Cell, 0, 7*hours*len(expected.Columns))
		for weekday, row := range c.Expected {
			for hour, chance := range row {
				// Weekdays are numbered as in ISO 8601: Monday is 1.
				cells = append(cells, channel, table.OfInteger(weekday+1), table.OfInteger(hour), table.OfNumber(chance))
				expected.Add(cells[len(cells)-len(expected.Columns) : len(cells) : len(cells)]...)
			}
		}
		for _, change := range c.Changes {
			var routine, minutes table.Cell
			if change.Routine != "" {
				routine = table.OfText(change.Routine)
			}
			if change.Minutes != 0 {
				minutes = table.OfInteger(change.Minutes)
			}
			changes.Add(channel, table.OfText(change.ID), table.OfDate(change.Date), table.OfText(string(change.Kind)), routine, minutes,
				table.OfNumber(change.Before.UsesPerDay), table.OfNumber(change.After.UsesPerDay),
				table.OfText(strings.Join(times(change.Before.Periods), " ")), table.OfText(strings.Join(times(change.After.Periods), " ")),
				table.OfText(change.Sentence()))
		}
	}
	return []table.Table{routines, periods, expected, changes}
}

// Alert is a change or a quiet day.
type Alert struct {
	Key     string // the same from night to night, given KeepIDs; unique within the household
	Channel string
	Kind    string // a ChangeKind, or "quiet"
	Date    timeline.Date
	Text    string
}

// Alerts lists the result's changes and quiet days, channel by channel.
func (r *Result) Alerts() (alerts []Alert) {
	for i := range r.Channels {
		c := &r.Channels[i]
		for _, change := range c.Changes {
			alerts = append(alerts, Alert{c.Channel + "/" + change.ID, c.Channel, string(change.Kind), change.Date, change.Sentence()})
		}
		for _, q := range c.Quiet {
			alerts = append(alerts, Alert{c.Channel + "/quiet-" + q.Date.String(), c.Channel, "quiet", q.Date, q.Sentence()})
		}
	}
	return alerts
}
