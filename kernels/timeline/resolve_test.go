package timeline

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// stampOf reads "03-03 07:05:10", with or without an offset, as a time in 2025.
func stampOf(t testing.TB, text string) Stamp {
	t.Helper()
	if at, err := time.Parse("2006-01-02 15:04:05", "2025-"+text); err == nil {
		return Stamp{at.UnixNano(), NoOffset}
	}
	at, err := time.Parse("2006-01-02 15:04:05Z07:00", "2025-"+text)
	if err != nil {
		t.Fatal(err)
	}
	_, offset := at.Zone()
	return Stamp{at.UnixNano(), Offset(offset / 60)}
}

// logOf makes a log of one channel, "c", from rows of "time|value" or "time|value|end".
func logOf(t testing.TB, rows ...string) *Log {
	t.Helper()
	log := &Log{Household: "h"}
	for _, row := range rows {
		fields := strings.Split(row, "|")
		e := Event{Time: stampOf(t, fields[0]), Channel: "c", Value: fields[1]}
		if len(fields) > 2 {
			e.End = stampOf(t, fields[2])
		}
		log.Append(e)
	}
	return log
}

func inUTC(log *Log) *Home { return Resolve(log, time.UTC, time.UTC, Settings{}) }

func describeUses(h *Home, layout string) (uses []string) {
	for _, c := range h.Channels {
		for _, u := range c.Uses {
			text := u.Start.In(h.Zone).Format(layout) + ".."
			if u.End != 0 {
				text += u.End.In(h.Zone).Format(layout)
			}
			if c.Kind == Category {
				text += " " + c.Values[u.Value]
			}
			uses = append(uses, text)
		}
	}
	return uses
}

func TestUses(t *testing.T) {
	for _, tc := range []struct {
		name     string
		rows     string // "clock|value[|end clock]", on one day
		settings Settings
		kind     Kind
		want     string
	}{
		{name: "switch words", rows: "07:00|DoorState.Open 07:01|CLOSED. 08:00|1.0 08:01|ｏｆｆ", kind: Switch, want: "07:00..07:01,08:00..08:01"},
		{name: "phrases", rows: "07:00|door_open 07:01|DOOR-CLOSED 08:00|door_open 08:01|door_not_open", kind: Switch, want: "07:00..07:01,08:00..08:01"},
		{name: "phrases about two things", rows: "07:00|door_open 07:01|window_open", kind: Category, want: "07:00..07:01 door_open,07:01.. window_open"},
		{name: "one odd value", rows: "07:00|on 07:01|tamper 07:02|off", kind: Switch, want: "07:00..07:02"},
		{name: "repeated on", rows: "07:00|on 08:30|on 10:00|on 10:05|off", kind: Switch, want: "07:00..10:05"},
		{name: "lost off", rows: "07:00|on 09:01|on 09:05|off", kind: Switch, want: "07:00..,09:01..09:05"},
		{name: "restart", rows: "07:00|on 07:01|unavailable 07:02|on 07:03|off 08:00|unknown 08:01|off", kind: Switch, want: "07:00..07:03"},
		{name: "long blind spell", rows: "07:00|on 07:01|unavailable 12:00|off", kind: Switch, want: "07:00.."},
		{name: "same time keeps order", rows: "07:00|off 07:00|on 07:01|off", kind: Switch, want: "07:00..07:01"},
		{name: "only on", rows: "07:00|on 07:01|ON 07:01|on", kind: Switch, want: "07:00..,07:01.."},
		{name: "no values", rows: "07:00| 07:01|", kind: Switch, want: "07:00..,07:01.."},
		{name: "intervals", rows: "07:00|on|07:05 07:01|on|07:02 08:00|off|09:00", kind: Switch, want: "07:00..07:05,07:01..07:02"},
		{name: "intervals with amounts", rows: "07:00|1.4|08:00 12:00|0.9|13:00", kind: Switch, want: "07:00..08:00,12:00..13:00"},
		{name: "category", rows: "07:00|Mail 07:05|mail 07:10|Maps 07:20|unknown 07:30|Maps", kind: Category, want: "07:00..07:10 Mail,07:10.. Maps"},
		{name: "ratings", rows: "07:00|sport=1 07:05|sport=1", kind: Category, want: "07:00..07:05 sport=1,07:05.. sport=1"},
		{name: "ignored value", rows: "07:00|Mail 07:05|Lock 07:10|Mail", settings: Settings{IgnoreValue: []string{"lock"}}, kind: Category, want: "07:00.. Mail"},
		{name: "inverted contact", rows: "07:00|false 07:01|true", settings: Settings{On: map[string]string{"C": "False"}}, kind: Switch, want: "07:00..07:01"},
		{name: "decimal commas", rows: "06:00|0,4 07:00|2.104,5 07:02|0,6 09:00|0,4", kind: Level, want: "07:00..07:02"},
		{name: "short dip", rows: "01:00|0 07:00|2000 07:20|3 07:35|2000 07:50|0 09:00|2000 09:02|0 09:10|2000 09:12|0", kind: Level, want: "07:00..07:50,09:00..09:02,09:10..09:12"},
		{name: "given threshold", rows: "06:00|18 07:00|24 08:00|19", settings: Settings{Threshold: map[string]float64{"*": 20}}, kind: Level, want: "07:00..08:00"},
		{name: "given kind", rows: "06:00|3 07:00|4", settings: Settings{Kind: map[string]Kind{"c": "Category"}}, kind: Category, want: "06:00..07:00 3,07:00.. 4"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var rows []string
			for row := range strings.FieldsSeq(tc.rows) {
				f := strings.Split(row, "|")
				for i := 0; i < len(f); i += 2 {
					f[i] = "03-03 " + f[i] + ":00"
				}
				rows = append(rows, strings.Join(f, "|"))
			}
			home := Resolve(logOf(t, rows...), time.UTC, time.UTC, tc.settings)
			if got := strings.Join(describeUses(home, "15:04"), ","); got != tc.want || home.Channels[0].Kind != tc.kind {
				t.Errorf("got %s with %q, want %s with %q", home.Channels[0].Kind, got, tc.kind, tc.want)
			}
		})
	}
}

func TestDuplicatesAndDisorderChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SampledFrom([][]string{{"on", "off", "unknown"}, {"0.4", "2000", "0.5"}, {"a", "b", "c"}, {""}}).Draw(t, "words")
		clean, at := &Log{}, 20_000*day
		var events []Event
		for range rapid.IntRange(1, 60).Draw(t, "rows") {
			at += rapid.Int64Range(1, 20_000).Draw(t, "gap") * second
			e := Event{Time: Stamp{Nanos: at}, Channel: rapid.SampledFrom([]string{"x", "y"}).Draw(t, "channel"), Value: rapid.SampledFrom(words).Draw(t, "value")}
			clean.Append(e)
			events = append(events, slices.Repeat([]Event{e}, rapid.IntRange(1, 3).Draw(t, "copies"))...)
		}
		messy, overlap := &Log{}, &Log{}
		for _, e := range rapid.Permutation(events).Draw(t, "order") {
			overlap.Append(e)
		}
		messy.Extend(overlap)
		messy.Extend(clean)
		if diff := cmp.Diff(describeUses(inUTC(clean), time.RFC3339), describeUses(inUTC(messy), time.RFC3339)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestSpellingsOfAChannelAreOne(t *testing.T) {
	log := &Log{}
	for i, name := range []string{"FRIDGE", "Fridge", "fridge.", "Fridge", "ｆｒｉｄｇｅ", "Fridge"} {
		log.Append(Event{Time: Stamp{Nanos: 20_000*day + int64(i)*second}, Channel: name, Value: []string{"on", "off"}[i%2]})
	}
	if got := inUTC(log).Channels; len(got) != 1 || got[0].Name != "Fridge" || len(got[0].Uses) != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestDaylightSaving(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	autumn := []string{"10-26 01:00:00|", "10-26 01:30:00|", "10-26 02:40:00|", "10-26 02:10:00|", "10-26 02:50:00|", "10-26 07:00:00|", "10-26 08:00:00|"}
	want := []string{"01:00+02..", "01:30+02..", "02:40+02..", "02:10+01..", "02:50+01..", "07:00+01..", "08:00+01.."}
	reversed := slices.Clone(autumn)
	slices.Reverse(reversed)
	for name, rows := range map[string][]string{"oldest first": autumn, "newest first": reversed, "twice": slices.Concat(autumn, autumn)} {
		if diff := cmp.Diff(want, describeUses(Resolve(logOf(t, rows...), berlin, berlin, Settings{}), "15:04-07")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}

	spring := Resolve(logOf(t, "03-29 06:00:00Z|", "03-30 05:00:00Z|", "03-30 22:30:00Z|"), berlin, berlin, Settings{}).Channels[0]
	var clocks []string
	for _, u := range spring.Uses {
		clocks = append(clocks, fmt.Sprint(u.Wall.Date(), " ", float64(u.Wall.Clock())/3600))
	}
	if diff := cmp.Diff([]string{"2025-03-29 7", "2025-03-30 7", "2025-03-31 0.5"}, clocks); diff != "" {
		t.Error(diff)
	}
}

func TestCarriedZoneFollowsTheRows(t *testing.T) {
	if zone := CarriedZone(logOf(t, "03-29 07:00:00Z|", "03-30 07:00:00|")); zone != nil {
		t.Errorf("UTC rows carry the zone %v", zone)
	}
	log := logOf(t, "03-29 07:00:00Z|", "03-30 07:00:00+01:00|", "03-31 07:00:00+01:00|")
	zone := CarriedZone(log)
	got := describeUses(Resolve(log, zone, zone, Settings{}), "15:04-07")
	if diff := cmp.Diff([]string{"07:00+00..", "07:00+01..", "07:00+01.."}, got); diff != "" || zone.String() != "+01:00" {
		t.Error(zone, diff)
	}

	mixed := logOf(t, "01-01 07:00:00-05:00|", "01-01 13:00:00Z|", "01-02 07:00:00-05:00|", "01-02 13:00:00Z|")
	zone = CarriedZone(mixed)
	got = describeUses(Resolve(mixed, zone, zone, Settings{}), "15:04")
	if diff := cmp.Diff([]string{"07:00..", "08:00..", "07:00..", "08:00.."}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSamples(t *testing.T) {
	for _, tc := range []struct {
		rows []string
		want string
	}{
		{[]string{"03-03 07:00:00|on", "03-03 07:01:00|on", "03-03 07:02:00|unknown", "03-03 07:03:00|off"}, "07:00=1 07:02=NaN 07:03=0"},
		{[]string{"03-03 07:00:00|on|03-03 07:10:00", "03-03 07:05:00|on|03-03 07:06:00"}, "07:00=1 07:10=0"},
		{[]string{"03-03 07:00:00|a|03-03 07:10:00", "03-03 08:00:00|b|03-03 08:10:00"}, "07:00=0 07:10=NaN 08:00=1 08:10=NaN"},
		{[]string{"03-03 07:00:00|20.5", "03-03 08:00:00|0", "03-03 08:01:00|21"}, "07:00=20.5 08:00=NaN 08:01=21"},
	} {
		var got []string
		for _, s := range inUTC(logOf(t, tc.rows...)).Channels[0].Samples() {
			got = append(got, fmt.Sprint(s.At.In(time.UTC).Format("15:04"), "=", s.Number))
		}
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%v: got %v, want %s", tc.rows, got, tc.want)
		}
	}
}

func TestWindow(t *testing.T) {
	home := inUTC(logOf(t, "01-01 07:00:00|", "03-31 07:00:00|"))
	date := func(text string) Date { return Wall(stampOf(t, text+" 00:00:00").Nanos / second).Date() }
	later := date("12-01").Time(time.UTC)
	for _, tc := range []struct {
		got      Window
		from, to string
	}{
		{home.Window(182, math.MaxInt32, later), "01-01", "03-31"},
		{home.Window(7, math.MaxInt32, later), "03-25", "03-31"},
		{home.Window(7, date("02-07"), later), "02-01", "02-07"},
		{home.Window(7, math.MaxInt32, date("03-07").Time(time.UTC)), "03-01", "03-07"},
	} {
		if want := (Dates{date(tc.from), date(tc.to)}); tc.got.Dates != want {
			t.Errorf("got %v, want %v", tc.got.Dates, want)
		}
	}
}

func TestChannelPatterns(t *testing.T) {
	for pattern, want := range map[string]bool{"Zigbee/Door[1]": true, "zigbee/*": true, "*door*": true, "*[1]": true, "door": false, "z*x*": false, "zigbee/door[1]*]": false} {
		if Matches(pattern, "zigbee/door[1]") != want {
			t.Errorf("Matches(%q) is not %v", pattern, want)
		}
	}
	logs := []*Log{logOf(t, "01-01 07:00:00|")}
	if err := (Settings{On: map[string]string{"d": "x"}}).Unmatched(logs); err == nil || !strings.Contains(err.Error(), `--on names the channel "d"`) {
		t.Errorf("got %v", err)
	}
}
