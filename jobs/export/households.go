package export

import (
	"math"
	"time"

	"github.com/hearth/hearth/kernels/table"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
)

var (
	householdColumns = []table.Column{
		{Name: "status", Type: table.Text},
		{Name: "checked_at", Type: table.Time},
		{Name: "silent", Type: table.Integer},
		{Name: "last_event", Type: table.Time},
		{Name: "hours_since_last_event", Type: table.Number},
		{Name: "timezone", Type: table.Text},
		{Name: "first_day", Type: table.Date},
		{Name: "last_day", Type: table.Date},
		{Name: "channels", Type: table.Integer},
		{Name: "events", Type: table.Integer},
		{Name: "rejected_rows", Type: table.Integer},
		{Name: "failure_cause", Type: table.Text},
		{Name: "export_error", Type: table.Text},
	}
	silenceColumns = []table.Column{
		{Name: "channel", Type: table.Text},
		{Name: "last_event", Type: table.Time},
	}
)

// householdTables says how a household stood at its latest run. With no outcome they have no rows.
func householdTables(o *storage.Outcome, fault string) []table.Table {
	households := table.Table{Name: "households", Columns: householdColumns}
	silences := table.Table{Name: "silent_channels", Columns: silenceColumns}
	if o == nil {
		return []table.Table{households, silences}
	}
	silent, hours := table.OfInteger(0), table.Cell{}
	if o.Silent {
		silent = table.OfInteger(1)
	}
	if !o.LastEvent.IsZero() {
		hours = table.OfNumber(math.Round(10*max(0, o.At.Sub(o.LastEvent).Hours())) / 10)
	}
	households.Add(text(string(o.Status)), instant(o.At), silent, instant(o.LastEvent), hours,
		text(o.Timezone), date(o.From), date(o.To),
		table.OfInteger(o.Channels), table.OfInteger(o.Rows), table.OfInteger(o.Rejected), text(o.Cause), text(fault))
	for _, s := range o.SilentChannels {
		silences.Add(table.OfText(s.Channel), instant(s.LastEvent))
	}
	return []table.Table{households, silences}
}

// An outcome leaves at zero what it does not know, and these make that null.

func text(s string) table.Cell { return table.Cell{Valid: s != "", Text: s} }

func date(d timeline.Date) table.Cell { return table.Cell{Valid: d != 0, Integer: int64(d)} }

func instant(t time.Time) table.Cell { return table.Cell{Valid: !t.IsZero(), Integer: t.UnixMicro()} }
