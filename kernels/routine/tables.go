package routine

import (
	"slices"
	"strings"

	"github.com/hearth/hearth/kernels/table"
)

// Tables returns the result in flat form. The zero Result gives the same tables with no rows.
// Columns about amounts are null for a sensor, and those about uses for a meter.
func (r *Result) Tables() []table.Table {
	text, integer, number, date := columnsOf(table.Text), columnsOf(table.Integer), columnsOf(table.Number), columnsOf(table.Date)
	define := func(name string, groups ...[]table.Column) table.Table {
		return table.Table{Name: name, Columns: append(text("channel"), slices.Concat(groups...)...)}
	}
	routines := define("routines", text("routine"), number("share"), integer("days"), date("first_day", "last_day"),
		number("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
		text("description"), number("amount_per_day"), text("unit"))
	periods := define("periods", text("routine", "start", "end"), integer("start_minute", "minutes"),
		number("probability", "amount_per_hour", "times_usual"), text("unit"))
	expected := define("expected", integer("weekday", "hour"), number("probability", "amount"), text("unit"))
	changes := define("changes", text("change"), date("date"), text("kind", "routine"), integer("minutes"),
		number("uses_per_day_before", "uses_per_day_after"), text("periods_before", "periods_after", "description"),
		number("amount_per_day_before", "amount_per_day_after"), text("unit"))
	channels := define("channels", integer("automatic", "days"), number("uses_per_day", "amount_per_day", "base_load"),
		text("unit"), number("interval_minutes"), text("drift"))

	for i := range r.Channels {
		rows := channelRows{&r.Channels[i], table.OfText(r.Channels[i].Channel)}
		rows.addRoutines(&routines, &periods)
		rows.addExpected(&expected)
		rows.addChanges(&changes)
		rows.addSummary(&channels)
	}
	return []table.Table{routines, periods, expected, changes, channels}
}

func columnsOf(kind table.Type) func(names ...string) []table.Column {
	return func(names ...string) (list []table.Column) {
		for _, name := range names {
			list = append(list, table.Column{Name: name, Type: kind})
		}
		return list
	}
}

// channelRows writes one channel's rows.
type channelRows struct {
	*Channel
	name table.Cell
}

func (c channelRows) ofAmount(x float64) table.Cell {
	return table.Cell{Valid: c.Amounts != nil, Number: x}
}

func (c channelRows) ofUses(x float64) table.Cell {
	return table.Cell{Valid: c.Amounts == nil, Number: x}
}

func (c channelRows) unit() table.Cell {
	if c.Amounts == nil {
		return table.Cell{}
	}
	return textOrNull(c.Unit)
}

func textOrNull(text string) table.Cell { return table.Cell{Valid: text != "", Text: text} }

func (c channelRows) addRoutines(routines, periods *table.Table) {
	for i := range c.Routines {
		r := &c.Routines[i]
		var first, last table.Cell
		if n := len(r.Days); n > 0 {
			first, last = table.OfDate(r.Days[0]), table.OfDate(r.Days[n-1])
		}
		id := table.OfText(r.ID)
		row := append(make([]table.Cell, 0, len(routines.Columns)), c.name, id, table.OfNumber(r.Share), table.OfInteger(len(r.Days)), first, last)
		for _, share := range r.Weekdays {
			row = append(row, table.OfNumber(share))
		}
		routines.Add(append(row, table.OfText(c.Describe(r)), c.ofAmount(r.AmountPerDay), c.unit())...)
		for _, p := range r.Periods {
			periods.Add(c.name, id, table.OfText(p.Start.String()), table.OfText(p.End.String()),
				table.OfInteger(int(p.Start)), table.OfInteger(p.Minutes()), table.OfNumber(p.Probability),
				c.ofAmount(p.AmountPerHour), c.ofAmount(p.TimesUsual), c.unit())
		}
	}
}

func (c channelRows) addExpected(expected *table.Table) {
	width := len(expected.Columns)
	cells := make([]table.Cell, 0, 7*hours*width)
	for weekday, row := range c.Forecast() {
		for hour, x := range row {
			// Weekdays are numbered as in ISO 8601: Monday is 1.
			cells = append(cells, c.name, table.OfInteger(weekday+1), table.OfInteger(hour), c.ofUses(x), c.ofAmount(x), c.unit())
			expected.Add(slices.Clip(cells[len(cells)-width:])...)
		}
	}
}

func (c channelRows) addChanges(changes *table.Table) {
	for i := range c.Changes {
		change := &c.Changes[i]
		before, after := change.Before, change.After
		changes.Add(c.name, table.OfText(change.ID), table.OfDate(change.Date), table.OfText(string(change.Kind)),
			textOrNull(change.Routine), table.Cell{Valid: change.Minutes != 0, Integer: int64(change.Minutes)},
			c.ofUses(before.UsesPerDay), c.ofUses(after.UsesPerDay),
			table.OfText(strings.Join(times(before.Periods), " ")), table.OfText(strings.Join(times(after.Periods), " ")),
			table.OfText(c.DescribeChange(change)), c.ofAmount(before.AmountPerDay), c.ofAmount(after.AmountPerDay), c.unit())
	}
}

func (c channelRows) addSummary(channels *table.Table) {
	automatic, amounts := 0, Amounts{}
	if c.Automatic {
		automatic = 1
	}
	if c.Amounts != nil {
		amounts = *c.Amounts
	}
	channels.Add(c.name, table.OfInteger(automatic), table.OfInteger(c.Days), c.ofUses(c.UsesPerDay),
		c.ofAmount(amounts.AmountPerDay), c.ofAmount(amounts.BaseLoad), c.unit(), c.ofAmount(amounts.IntervalMinutes),
		textOrNull(c.DescribeDrift()))
}
