package activity

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hearth/hearth/kernels/svm"
	"github.com/hearth/hearth/kernels/timeline"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stamp(t testing.TB, text string) timeline.Stamp {
	at, err := time.Parse("2006-01-02T15:04:05", text)
	check(t, err)
	return timeline.Stamp{Nanos: at.UnixNano(), Offset: timeline.NoOffset}
}

func resolve(log *timeline.Log, zone *time.Location) (*timeline.Home, timeline.Window) {
	home := timeline.Resolve(log, zone, zone, timeline.Settings{})
	return home, home.Window(182, math.MaxInt32, time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC))
}

func mine(t testing.TB, log *timeline.Log, s Settings) *Result {
	t.Helper()
	home, window := resolve(log, time.UTC)
	r, err := Mine(home, window, s)
	check(t, err)
	return r
}

// logOf reads lines of "MM-DDTHH:MM END CHANNEL VALUE" in 2025, where END may be "-".
func logOf(t testing.TB, lines ...string) *timeline.Log {
	log := new(timeline.Log)
	for _, line := range lines {
		f := strings.Fields(line)
		e := timeline.Event{Time: stamp(t, "2025-"+f[0]+":00"), Channel: f[2], Value: f[3]}
		if f[1] != "-" {
			e.End = stamp(t, "2025-"+f[1]+":00")
		}
		log.Append(e)
	}
	return log
}

// labelsUntil drops the labels that start after the log's first days.
func labelsUntil(log *timeline.Log, days int) *timeline.Log {
	const day = int64(24 * time.Hour)
	kept := new(timeline.Log)
	for i := range log.Len() {
		if e := log.Event(i); e.Channel != timeline.Labels || e.Time.Nanos/day < log.Time[0]/day+int64(days) {
			kept.Append(e)
		}
	}
	return kept
}

func TestItLabelsTheOtherDays(t *testing.T) {
	full := Generate(20, 3)
	r := mine(t, labelsUntil(full, 14), Settings{})
	if got := fmt.Sprint(r.LabelledDays, r.RecognisedDays); got != "[{2025-01-06 2025-01-19}] [{2025-01-20 2025-01-25}]" {
		t.Fatalf("labelled and recognised days: %s", got)
	}
	var all, right time.Duration
	for i := range full.Len() {
		e := full.Event(i)
		if e.Channel != timeline.Labels || e.Time.Nanos < r.RecognisedDays[0].From.Time(time.UTC).UnixNano() {
			continue
		}
		all += time.Duration(e.End.Nanos - e.Time.Nanos)
		for _, s := range r.Activities {
			if s.Activity == e.Value {
				right += time.Duration(max(0, min(s.End.UnixNano(), e.End.Nanos)-max(s.Start.UnixNano(), e.Time.Nanos)))
			}
		}
	}
	if right < all*85/100 {
		t.Errorf("%v of %v was recognised", right, all)
	}
	for i, s := range r.Activities {
		if !s.End.After(s.Start) || i > 0 && s.Start.Before(r.Activities[i-1].End) || timeline.DateOf(s.Start) < r.RecognisedDays[0].From {
			t.Errorf("span %d is out of place: %+v", i, s)
		}
	}
	if table := r.Tables()[0]; len(table.Rows) != len(r.Activities) || len(table.Rows[0]) != len(table.Columns) {
		t.Errorf("%d rows for %d spans", len(table.Rows), len(r.Activities))
	}
	if again := mine(t, labelsUntil(full, 14), Settings{}); !cmp.Equal(r, again) {
		t.Error("a second run gave another result")
	}
}

func TestLabelsOlderThanTheWindowAreUsed(t *testing.T) {
	home, window := resolve(labelsUntil(Generate(30, 4), 7), time.UTC)
	window.From, window.To = window.To-4, window.To-2
	r, err := Mine(home, window, Settings{})
	check(t, err)
	last := r.Activities[len(r.Activities)-1].End
	if daysIn(r.LabelledDays) != 7 || !cmp.Equal(r.RecognisedDays, []timeline.Dates{window.Dates}) || last.After((window.To + 1).Time(time.UTC)) {
		t.Errorf("learned from %v, recognised %v, until %v", r.LabelledDays, r.RecognisedDays, last)
	}
}

func TestASensorInstalledAfterTheLabelsChangesNothing(t *testing.T) {
	log := labelsUntil(Generate(10, 4), 7)
	want := mine(t, log, Settings{})
	for at, end := stamp(t, "2025-01-13T01:00:00"), stamp(t, "2025-01-15T12:00:00"); at.Nanos < end.Nanos; at.Nanos += 200e9 {
		log.Append(timeline.Event{Time: at, Channel: "new", Value: "on"})
	}
	if diff := cmp.Diff(want, mine(t, log, Settings{})); diff != "" {
		t.Error(diff)
	}
}

func TestWhichDaysAreLabelled(t *testing.T) {
	var door []string
	for _, day := range []int{1, 2, 3, 4, 5, 7} {
		door = append(door, fmt.Sprintf("03-0%dT12:00 - door on", day))
	}
	for name, c := range map[string]struct {
		labels []string
		want   string
	}{
		"the end of a night does not label a day": {[]string{"03-01T23:00 03-02T07:00 activity sleep"}, "[1] [2 3 4 5 7]"},
		"an interval labels the days it fills":    {[]string{"03-01T13:00 03-04T07:00 activity away"}, "[1 2 3] [4 5 7]"},
		"a label with no end stops at a pause":    {[]string{"03-01T13:00 - activity tea", "03-04T07:00 - activity cook"}, "[1 4] [2 3 5 7]"},
		"labels without sensor data are no use":   {[]string{"03-05T13:00 - activity tea", "03-06T07:00 - activity cook"}, "[5] [1 2 3 4 7]"},
	} {
		home, window := resolve(logOf(t, slices.Concat(door, c.labels)...), time.UTC)
		d, _ := newDiary(home, window, Settings{})
		days := func(dates []timeline.Date) (days []int) {
			for _, date := range dates {
				days = append(days, date.Time(time.UTC).Day())
			}
			return days
		}
		if got := fmt.Sprint(days(d.labelled), days(d.unlabelled)); got != c.want {
			t.Errorf("%s: labelled and unlabelled days are %s, want %s", name, got, c.want)
		}
	}
}

func TestRawMatricesAreThePapers(t *testing.T) {
	home, window := resolve(logOf(t,
		"03-01T08:00 03-01T08:20 bed on", "03-01T08:25 - door on", "03-01T08:45 03-01T08:55 bed on",
		"03-01T08:00 03-01T08:25 activity sleep", "03-01T08:22 03-01T08:30 activity dress",
	), time.UTC)
	d, _ := newDiary(home, window, Settings{Features: Raw, SliceSeconds: 600})
	day := d.day(d.labelled[0])
	var got []string
	for i, row := range d.rows(day) {
		got = append(got, fmt.Sprintf("%02b %s", row[0], d.classes[d.truth(day)[i]]))
	}
	if want := []string{"01 sleep", "01 sleep", "10 dress", "00 idle", "01 idle", "01 idle"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDaysOf23And25Hours(t *testing.T) {
	zone, err := time.LoadLocation("Europe/London")
	check(t, err)
	home, window := resolve(logOf(t, "03-01T08:00 - door on", "03-01T08:00 - activity out", "11-01T08:00 - door on"), zone)
	d, _ := newDiary(home, window, Settings{})
	for text, hours := range map[string]int{"2025-03-30": 23, "2025-10-26": 25} {
		date, _ := timeline.ParseDate(text)
		if got := len(d.rows(d.day(date))); got != 60*hours {
			t.Errorf("%s has %d slices, want %d hours", text, got, hours)
		}
	}
}

func TestWhatIsLackingIsAReason(t *testing.T) {
	many := []string{"03-01T08:00 - door on"}
	for i := range 120 {
		many = append(many, fmt.Sprintf("03-01T%02d:%02d - activity a%d", 9+i/60, i%60, i))
	}
	for want, lines := range map[string][]string{
		"no labels":          {"03-01T08:00 - door on"},
		"no sensor":          {"03-01T08:00 - activity tea"},
		"labels and sensor":  {"03-01T08:00 - activity tea", "03-02T08:00 - door on"},
		"has labels already": {"03-01T08:00 - activity tea", "03-01T08:00 - door on"},
		"looks idle":         {"03-01T08:00 - activity Idle", "03-01T08:00 - door on", "03-02T08:00 - door on"},
		"120 activities":     many,
	} {
		r := mine(t, logOf(t, lines...), Settings{})
		text, err := json.Marshal(r)
		check(t, err)
		if !strings.Contains(r.Text(), want) || strings.Contains(string(text), "null") {
			t.Errorf("want a reason with %q and no null: %s", want, text)
		}
	}
}

func evaluate(t *testing.T, log *timeline.Log, s Settings, folds int) *Evaluation {
	home, window := resolve(log, time.UTC)
	trial, err := NewTrial(home, window, s, folds)
	check(t, err)
	e, err := trial.Run(t.Context(), s.kernel(), func() {})
	check(t, err)
	return e
}

func TestEveryKernelBeatsRawStates(t *testing.T) {
	log := Generate(10, 5)
	raw := evaluate(t, log, Settings{Features: Raw}, 4)
	for _, kernel := range svm.Kernels() {
		if e := evaluate(t, log, Settings{Kernel: kernel}, 4); e.F < 0.8 || e.F < raw.F+0.1 {
			t.Errorf("%s: F is %.3f, and %.3f on raw states", kernel, e.F, raw.F)
		}
	}
}

func TestRealHomesBeatThePublishedF(t *testing.T) {
	// The best of each home's table in Ordonez, de Toledo and Sanchis (Sensors, 2013).
	published := map[string]float64{"kasteren-a": 0.76, "kasteren-c": 0.67, "ordonez-a": 0.84}
	logs := labelledLogs(t)[1:]
	if len(logs) == 0 {
		t.Skip("HEARTH_DATASETS does not name the real logs")
	}
	for _, log := range logs {
		if e := evaluate(t, log, Settings{}, math.MaxInt); e.F <= published[log.Household] {
			t.Errorf("%s: F is %.3f, and %.2f was published", log.Household, e.F, published[log.Household])
		}
	}
}

func TestGridSearchPicksTheBetterMachine(t *testing.T) {
	home, window := resolve(Generate(5, 6), time.UTC)
	d, _ := newDiary(home, window, Settings{})
	good := Settings{}.params(d.examples(d.labelled))
	timid, narrow := good, good
	timid.Cost, narrow.Gamma = 1e-5, 50
	if got, err := d.search(d.labelled, []svm.Params{timid, good, narrow}); err != nil || got != good {
		t.Errorf("got %+v, %v; want %+v", got, err, good)
	}
	if r := mine(t, labelsUntil(Generate(4, 6), 3), Settings{GridSearch: true, Cost: 3}); r.Model.Cost != 3 {
		t.Errorf("the search changed a cost that was set to %g", r.Model.Cost)
	}
}

func TestMeasures(t *testing.T) {
	// Precisions are 6/7 and 3/4, and recalls 6/8 and 3/5. The last class does not truly occur.
	f, accuracy := confusion{{6, 1, 1}, {1, 3, 1}, {0, 0, 0}}.measures()
	if math.Abs(f-0.7336957) > 1e-6 || accuracy != 9.0/13 {
		t.Errorf("F %g, accuracy %g", f, accuracy)
	}
}

func TestAPoolStaysSmallAndKeepsItsWeight(t *testing.T) {
	var p pool
	for i := range 30_000 {
		p.add(svm.Row{uint64(i * (i % 3)), 0}, 100) // a third are one row
	}
	p.thin(100)
	total := 0.0
	for _, e := range p.examples {
		total += e.Weight
	}
	if len(p.examples) > 101 || math.Abs(total-30_000) > 1500 || p.examples[0].Weight != 10_000 {
		t.Errorf("%d rows weigh %g, and the first %g", len(p.examples), total, p.examples[0].Weight)
	}
}

func TestValidate(t *testing.T) {
	for flag, s := range map[string]Settings{
		"--slice-seconds": {SliceSeconds: -1}, "--features": {Features: "all"}, "--kernel": {Kernel: "tree"},
		"--cost": {Cost: math.NaN()}, "--gamma": {Gamma: -1},
	} {
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%+v: got %v, want an error that names %s", s, err, flag)
		}
	}
}

// withMotion adds sensors that fire at random, together about that many times a day.
func withMotion(log *timeline.Log, sensors, daily int) *timeline.Log {
	random := rand.New(rand.NewPCG(1, 2))
	for at, end := log.Time[0], slices.Max(log.Time); at < end; at += random.Int64N(2 * int64(24*time.Hour) / int64(daily)) {
		log.Append(timeline.Event{
			Time: timeline.Stamp{Nanos: at}, End: timeline.Stamp{Nanos: at + 2e9},
			Channel: fmt.Sprint("motion ", random.IntN(sensors)), Value: "on",
		})
	}
	return log
}

// BenchmarkMine recognises half a year.
func BenchmarkMine(b *testing.B) {
	for name, generate := range map[string]func() *timeline.Log{
		"ordinary":     func() *timeline.Log { return labelsUntil(Generate(182, 1), 28) },
		"ten years":    func() *timeline.Log { return labelsUntil(Generate(3650, 1), 3650-182) },
		"dense motion": func() *timeline.Log { return withMotion(labelsUntil(Generate(182, 1), 28), 30, 5000) },
		"200 channels": func() *timeline.Log { return withMotion(labelsUntil(Generate(182, 1), 28), 190, 5000) },
	} {
		b.Run(name, func(b *testing.B) {
			home, window := resolve(generate(), time.UTC)
			for b.Loop() {
				_, err := Mine(home, window, Settings{})
				check(b, err)
			}
		})
	}
}
