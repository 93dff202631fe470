package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/hearth/hearth/kernels/timeline"
)

// householdAccount is what inspect says of one household.
type householdAccount struct {
	Household string           `json:"household"`
	Timezone  string           `json:"timezone"`
	ZoneFrom  string           `json:"timezone_from"`
	From      timeline.Date    `json:"from,omitzero"`
	To        timeline.Date    `json:"to,omitzero"`
	Channels  []channelAccount `json:"channels"`
}

type channelAccount struct {
	Channel   string        `json:"channel"`
	Kind      timeline.Kind `json:"kind"`
	Threshold *float64      `json:"threshold,omitempty"`
	Automatic bool          `json:"automatic,omitempty"`
	*MeterAccount
	Rows          int     `json:"rows"`
	Uses          int     `json:"uses"`
	MedianSeconds float64 `json:"median_seconds,omitempty"` // of the uses that have an end
	DaysWithData  int     `json:"days_with_data"`
	// Gaps are the dates without data, within those that the household has.
	Gaps []timeline.Dates `json:"gaps"`
}

// MeterAccount lets a user check a meter against a bill.
type MeterAccount struct {
	Total           float64 `json:"total"`
	Unit            string  `json:"unit"`
	IntervalSeconds float64 `json:"interval_seconds"`
}

func (c *inspectCmd) account(log *timeline.Log, home *timeline.Home) householdAccount {
	h := householdAccount{Household: home.Name, Timezone: home.Zone.String(), From: home.Heard.From, To: home.Heard.To}
	switch {
	case home.ZoneAssumed:
		h.ZoneFrom = "assumed"
	case log.Zone != "":
		h.ZoneFrom = "the file"
	case c.Reading.Timezone != "":
		h.ZoneFrom = "--timezone"
	case timeline.CarriedZone(log) == nil:
		h.ZoneFrom = "--input-timezone"
	default:
		h.ZoneFrom = "the rows' offsets"
	}
	h.Channels = make([]channelAccount, len(home.Channels))
	for i := range home.Channels {
		h.Channels[i] = accountOfChannel(&home.Channels[i], home.Heard)
	}
	return h
}

func accountOfChannel(c *timeline.Channel, heard timeline.Dates) channelAccount {
	a := channelAccount{Channel: c.Name, Kind: c.Kind, Rows: c.Rows, Uses: len(c.Uses), Gaps: []timeline.Dates{}}
	if c.Kind == timeline.Level {
		a.Threshold = new(c.Threshold)
	}
	if a.Automatic = c.Automatic; c.Meter != nil {
		// Adding up leaves errors in the last digits.
		a.MeterAccount = &MeterAccount{math.Round(c.Meter.Total*1e6) / 1e6, c.Meter.Unit, c.Meter.Interval.Seconds()}
	}
	var lengths []time.Duration
	for _, use := range c.Uses {
		if use.End != 0 {
			lengths = append(lengths, use.End.Sub(use.Start))
		}
	}
	if slices.Sort(lengths); len(lengths) > 0 {
		a.MedianSeconds = lengths[len(lengths)/2].Seconds()
	}
	next := heard.From
	for _, run := range append(slices.Clip(c.Covered), timeline.Dates{From: heard.To + 1, To: heard.To}) {
		if run.From > next && heard.From != 0 {
			a.Gaps = append(a.Gaps, timeline.Dates{From: next, To: run.From - 1})
		}
		a.DaysWithData, next = a.DaysWithData+run.Len(), run.To+1
	}
	return a
}

func (h householdAccount) String() string {
	var b strings.Builder
	dates := "no day with data"
	if h.From != 0 {
		dates = fmt.Sprintf("%s to %s", h.From, h.To)
	}
	zone := "from " + h.ZoneFrom
	if h.ZoneFrom == "assumed" {
		zone = "assumed; set the home's own with --timezone"
	}
	fmt.Fprintf(&b, "%s: %s, in %s (%s)\n", inspectedName(h.Household), dates, h.Timezone, zone)
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  CHANNEL\tKIND\tTHRESHOLD\tROWS\tUSES\tMEDIAN USE\tDAYS\tNO DATA")
	for _, c := range h.Channels {
		threshold, median := "-", "-"
		if c.Threshold != nil {
			threshold = humanize.FtoaWithDigits(*c.Threshold, 3)
		}
		if c.MedianSeconds > 0 {
			median = max(time.Second, time.Duration(c.MedianSeconds*float64(time.Second)).Round(time.Second)).String()
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\t%s\t%d\t%s\n", inspectedName(c.Channel), c.Kind, threshold,
			humanize.Comma(int64(c.Rows)), humanize.Comma(int64(c.Uses)), median, c.DaysWithData, inspectedGaps(c.Gaps))
	}
	_ = table.Flush() // to memory
	for _, c := range h.Channels {
		b.WriteString(c.notes())
	}
	return b.String()
}

// notes says what the table has no room for.
func (c channelAccount) notes() (lines string) {
	name := inspectedName(c.Channel)
	if m := c.MeterAccount; m != nil {
		interval := strings.TrimSpace(humanize.RelTime(time.Time{}, time.Time{}.Add(time.Duration(m.IntervalSeconds*float64(time.Second))), "", ""))
		unit := cmp.Or(m.Unit, "(its name has no unit)")
		lines += fmt.Sprintf("  %s adds up to %s %s, with readings %s apart.\n", name, humanize.CommafWithDigits(m.Total, 3), unit, interval)
	}
	if c.Automatic {
		lines += fmt.Sprintf("  %s is automatic, so it has no routines and is no part of the whole home.\n", name)
	}
	return lines
}

func inspectedName(name string) string { return strings.Join(strings.Fields(name), " ") }

func inspectedGaps(gaps []timeline.Dates) string {
	if len(gaps) == 0 {
		return "-"
	}
	days := 0
	for _, gap := range gaps {
		days += gap.Len()
	}
	longest := slices.MaxFunc(gaps, func(a, b timeline.Dates) int { return a.Len() - b.Len() })
	when := longest.From.String()
	if longest.Len() > 1 {
		when += " to " + longest.To.String()
	}
	if len(gaps) > 1 {
		when = "longest " + when
	}
	return english.Plural(days, "day", "") + ", " + when
}
