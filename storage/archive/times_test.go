package archive

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestTimeSpellings(t *testing.T) {
	for want, cells := range map[string][]string{
		"2025-03-14T19:05:10": {
			"2025-03-14T19:05:10", "2025-03-14 19:05:10", " 2025-03-14t19:05:10.000 ", "2025/03/14 19:05:10", "2025.3.14 19.05.10",
			"2025-03-14\u00a019:05:10", "2025-03-14_19-05-10", "20250314T190510", "20250314190510", "14.03.2025 19:05:10",
			"14.3.25, 19:05:10", "14/03/2025 19:05:10", "14-03-2025 19:05:10", "3/14/2025 7:05:10 PM", "3/14/25 7:05:10\u202fp.m.",
			"14 Mar 2025 19:05:10", "14-MAR-25 19:05:10", "March 14th, 2025 at 7:05:10pm", "2025-03-14 19:05:10 CET",
			"Fri, 14 Mar 2025 19:05:10", "2025-03-14 07:05:10 PM",
		},
		"2025-03-14T19:05:10Z": {
			"2025-03-14T19:05:10Z", "2025-03-14 19:05:10 UTC", "2025-03-14T19:05:10+00:00", "2025-03-14 19:05:10+00",
			"2025-03-14 19:05:10 +0000 UTC", "Fri, 14 Mar 2025 19:05:10 GMT", "1741979110", "1741979110.0", "1741979110000",
			"1741979110000000", "1741979110000000000", "1.74197911e9", "1.74197911E12",
		},
		"2025-03-14T19:05:10-05:30":      {"2025-03-14T19:05:10-05:30", "2025-03-14T19:05:10-0530", "Fri Mar 14 2025 19:05:10 GMT-0530 (Somewhere)", "2025-03-14T19:05:10-05:30[America/X]"},
		"2025-03-14T19:05:10.5":          {"2025-03-14 19:05:10.5", "2025-03-14 19:05:10,500", "2025-03-14 19:05:10.50000000049"},
		"2025-03-14T19:05:10.123456789Z": {"2025-03-14T19:05:10.123456789Z", "1741979110.123456789", "1741979110123.456789", "1741979110123456789"},
		"2025-03-14T00:05:00":            {"3/14/2025 12:05 AM", "2025-03-14 0:05", "202503140005"},
		"2025-03-14T12:00:00":            {"3/14/2025 12:00 PM", "3/14/2025 12 PM", "45730.5", "45730,5"},
		"2025-03-15T00:00:00":            {"2025-03-14 24:00:00", "2025-03-14 23:59:60"},
	} {
		for _, cell := range cells {
			// The second row takes the path for a date that repeats.
			logs, _, err := read(t, "a", "time;channel\n"+strings.Repeat(cell+";door\n", 2), Options{})
			if err != nil {
				t.Errorf("%q: %v", cell, err)
			} else if got := spell(logs...); len(got) != 2 || got[0] != "home "+want+" door=" || got[1] != got[0] {
				t.Errorf("%q: got %q, want %s", cell, got, want)
			}
		}
	}
}

func TestTimesThatAreRejected(t *testing.T) {
	for want, cells := range map[Reason][]string{
		ImpossibleDate: {"2025-02-29 10:00", "2025-13-01 10:00", "2025-03-00 10:00", "2025-03-14 25:00:00", "2025-03-14 10:61:00", "31/31/2025 10:00", "2025-03-14 15:00 AM"},
		ClockUnset:     {"1970-01-01T00:00:07Z", "1969-12-31T19:00:00-05:00", "0001-01-01 00:00:00", "1980-01-06 00:00:01", "0", "7000", "-1"},
		ClockAhead:     {"2026-01-03T00:00:00Z", "9999-12-31 23:59:59", "4102444800", "99999999999999999999999"},
		BadTime:        {"", "soon", "2025-03-14 10", "2025-03-14 10:00 tomorrow", "2025-03-14T10:00:00+25:00", "1.74198E+12", "2025-03-1x 10:00:00"},
	} {
		for _, cell := range cells {
			const good = "2025-03-14 09:00:00;door\n"
			_, report, err := read(t, "a", "time;channel\n"+good+cell+";door\n"+good, Options{})
			if err != nil || report.Rejected != 1 || report.Rejections[0].Reason != want || report.Rejections[0].Line != 3 {
				t.Errorf("%q: got %v, %v; want %s in line 3", cell, report, err, want)
			}
		}
	}
}

func TestTimesAgreeWithTheTimePackage(t *testing.T) {
	layouts := []string{time.RFC3339Nano, "2006-01-02 15:04:05.999999999 -0700", "2 Jan 2006 3:04:05.999999999 PM -07:00", "02.01.2006 15:04:05.000000000Z07:00"}
	rapid.Check(t, func(rt *rapid.T) {
		zone := time.FixedZone("", 900*rapid.IntRange(-48, 56).Draw(rt, "quarter hours"))
		at := time.Unix(0, rapid.Int64Range(earliest, now.UnixNano()).Draw(rt, "time")).In(zone)
		cell := at.Format(rapid.SampledFrom(layouts).Draw(rt, "layout"))
		logs, _, err := read(t, "a", "time,channel\n"+cell+",door\n", Options{})
		if err != nil || spellStamp(logs[0].Event(0).Time) != at.Format(time.RFC3339Nano) {
			rt.Fatalf("%q: got %v, %v", cell, spell(logs...), err)
		}
	})
}

func TestDateOrder(t *testing.T) {
	file := func(dates ...string) string {
		return "time,channel\n" + strings.Join(dates, " 07:00,door\n") + " 07:00,door\n"
	}
	// More than a spool holds in memory, so the evidence comes many blocks and a temporary file later.
	long := strings.TrimSuffix(strings.Repeat("03/04/2025 07:00,"+strings.Repeat("d", 200)+"\n", spoolMemory/200), "\n")
	for name, c := range map[string]struct {
		text  string
		order DateOrder
		want  string // the first date, or words of the refusal
	}{
		"a later day":           {file("03/04/2025", "13/04/2025"), "", "2025-04-03"},
		"a later month":         {file("03/04/2025", "03/14/2025"), "", "2025-03-04"},
		"at the very end":       {"time,channel\n" + long + "\n03/14/2025 07:00,door\n", "", "2025-03-04"},
		"either is the same":    {file("03/03/2025"), "", "2025-03-03"},
		"dots":                  {file("03.04.2025"), "", "2025-04-03"},
		"dots, month first":     {file("03.04.2025", "03.14.2025"), "", "2025-03-04"},
		"given":                 {file("03/04/2025"), MonthFirst, "2025-03-04"},
		"given wrongly":         {file("03/04/2025", "03/05/2025", "03/06/2025", "03/13/2025", "03/14/2025"), DayFirst, "none needs it"},
		"year first":            {file("25-03-04"), YearFirst, "2025-03-04"},
		"impossible is no vote": {file("03/04/2025", "03/04/2025", "31/04/2025"), "", "--date-order"},
		"open":                  {file("03/04/2025", "04/04/2025"), "", "--date-order"},
		"short year":            {file("25-03-14"), "", "--date-order"},
		"mixed":                 {file("13/04/2025", "04/14/2025"), "", "not all written in one order"},
		"open only far down":    {file(strings.Repeat("2025-01-01 07:00,door\n", 60_000) + "03/04/2025"), "", "--date-order"},
	} {
		t.Run(name, func(t *testing.T) {
			logs, report, err := ReadAll(t.Context(), []Source{Stream("a", strings.NewReader(c.text))}, Options{Household: "h", DateOrder: c.order})
			got := fmt.Sprint(err)
			if err == nil {
				got = spellStamp(logs[0].Event(0).Time)
				if rows := int64(strings.Count(c.text, "\n") - 1); report.Kept != rows {
					t.Errorf("kept %d rows of %d", report.Kept, rows)
				}
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
