package situation_test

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

	"github.com/hearth/hearth/kernels/situation"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

var monday = time.Date(2025, time.January, 6, 0, 0, 0, 0, time.UTC)

// diary builds a log by day and hour.
type diary struct{ timeline.Log }

func stamp(day int, hour float64) timeline.Stamp {
	return timeline.Stamp{Nanos: monday.AddDate(0, 0, day).Add(time.Duration(hour * float64(time.Hour))).UnixNano()}
}

func (d *diary) set(day int, hour float64, channel, value string) {
	d.Append(timeline.Event{Time: stamp(day, hour), Channel: channel, Value: value})
}

// use adds a row that counts even if it repeats the one before.
func (d *diary) use(day int, hour float64, channel, value string) {
	d.Append(timeline.Event{Time: stamp(day, hour), End: stamp(day, hour), Channel: channel, Value: value})
}

func resolve(log *timeline.Log) (*timeline.Home, timeline.Window) {
	home := timeline.Resolve(log, time.UTC, time.UTC, timeline.Settings{})
	return home, home.Window(4000, math.MaxInt32, monday.AddDate(20, 0, 0))
}

// mine returns the result as it comes back from the store.
func mine(t testing.TB, log *timeline.Log, s situation.Settings) *situation.Result {
	t.Helper()
	home, window := resolve(log)
	result, err := situation.Mine(home, window, s)
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(result)
	if err != nil || strings.Contains(string(text), "null") {
		t.Fatalf("artifact %s, error %v", text, err)
	}
	stored := new(situation.Result)
	if err := json.Unmarshal(text, stored); err != nil {
		t.Fatal(err)
	}
	return stored
}

// ask takes fields and values in turn.
func ask(t testing.TB, r *situation.Result, pairs ...string) []situation.Chance {
	t.Helper()
	context := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		context[pair[0]] = pair[1]
	}
	p := r.Predictor()
	query, _, err := p.Query(context)
	if err != nil {
		t.Fatal(err)
	}
	return p.Predict(query).Likely
}

func wantFirst(t *testing.T, got []situation.Chance, value string, least float64) {
	t.Helper()
	if got[0].Value != value || got[0].Probability < least {
		t.Errorf("got %v, want %s first with at least %v", got, value, least)
	}
}

func TestPlantedSituationsAreRecovered(t *testing.T) {
	for _, density := range []float64{1, 0.05} {
		planted, recovered := 0, 0
		for i := range 20 {
			log, truth := synth.Situations{Density: density, Seed: 7}.Household(i)
			planted, recovered = planted+len(truth), recovered+mine(t, log, situation.Settings{}).Recovered(truth)
		}
		if recovered < planted-2 {
			t.Errorf("density %v: recovered %d of %d", density, recovered, planted)
		}
	}
}

func TestChanceGivesTheAverage(t *testing.T) {
	split := 0
	for seed := range 100 {
		random, d := rand.New(rand.NewPCG(uint64(seed), 3)), new(diary)
		items := []int{2, 5, 20}[seed%3]
		for day := range []int{10, 40, 180, 90}[seed%4] {
			for slot := range 8 {
				hour := 3 * (float64(slot) + random.Float64())
				d.set(day, hour, "place", fmt.Sprint("place", random.IntN(4)))
				d.set(day, hour, "temperature", fmt.Sprint(20+random.NormFloat64()))
				d.use(day, hour, "app", fmt.Sprint("app", random.IntN(items)))
			}
		}
		if r := mine(t, &d.Log, situation.Settings{Target: "app"}); len(r.Situations) > 1 {
			split++
		} else if !cmp.Equal(r.Situations[0].Likely, r.Average) {
			t.Errorf("the one situation has %v, and the average is %v", r.Situations[0].Likely, r.Average)
		}
	}
	if split > 3 {
		t.Errorf("%d of 100 random households have situations", split)
	}
}

func TestRangesReadAsAPersonWouldSayThem(t *testing.T) {
	random, d := rand.New(rand.NewPCG(1, 2)), new(diary)
	for day := range 70 {
		for hour := range 24 {
			app := []string{"mail", "news"}[random.IntN(2)]
			switch {
			case hour >= 22 || hour < 3:
				app = []string{"video", "books"}[random.IntN(2)]
			case day%7 >= 5:
				app = []string{"games", "sport"}[random.IntN(2)]
			}
			if random.IntN(3) == 0 {
				d.use(day, float64(hour)+random.Float64(), "app", app)
			}
		}
	}
	var got []string
	for _, s := range mine(t, &d.Log, situation.Settings{}).Situations {
		got = append(got, s.Description)
	}
	want := []string{"03:00-22:00, Monday to Friday", "03:00-22:00, Saturday or Sunday", "22:00-03:00"}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOldHabitsFade(t *testing.T) {
	random, d := rand.New(rand.NewPCG(1, 2)), new(diary)
	for day := range 180 {
		for hour := 8; hour < 12; hour++ {
			app := []string{"mail", "maps", "sport", "books", "games"}[random.IntN(5)]
			if random.IntN(2) == 0 {
				app = map[bool]string{true: "radio", false: "podcasts"}[day < 150]
			}
			d.use(day, float64(hour), "app", app)
		}
	}
	wantFirst(t, ask(t, mine(t, &d.Log, situation.Settings{}), "previous", "mail"), "podcasts", 0.3)
	wantFirst(t, ask(t, mine(t, &d.Log, situation.Settings{HalfLife: 1000}), "previous", "mail"), "radio", 0.3)
}

func TestUnratedIsNotDisliked(t *testing.T) {
	d := new(diary)
	for day := range 100 {
		d.set(day, 9, "interest", fmt.Sprint("news=", 1+4*(day%2)))
		if day%10 == 0 {
			d.set(day, 9.1, "interest", "opera=5")
			d.set(day, 9.2, "interest", "opera=5")
		}
	}
	r := mine(t, &d.Log, situation.Settings{})
	if !r.Feedback || r.Records != 120 {
		t.Errorf("feedback %v, %d records; want 120 ratings", r.Feedback, r.Records)
	}
	wantFirst(t, r.Average, "opera", 0.9)
}

func TestContextIsFilledFromNearby(t *testing.T) {
	for _, test := range []struct {
		late float64 // hours from a use to the next known place
		want string
	}{{0.1, "work"}, {1, "(unknown)"}} {
		random, d := rand.New(rand.NewPCG(1, 2)), new(diary)
		for day := range 60 {
			place := random.IntN(2)
			d.set(day, 8, "place", []string{"home", "work"}[place])
			d.use(day, 9, "app", []string{"radio", "mail"}[place])
			d.set(day, 10, "place", "unavailable")
		}
		d.Append(timeline.Event{Time: stamp(60, 1), End: stamp(60, 2), Channel: "place", Value: "home"})
		d.use(60, 9, "app", "mail")
		d.set(60, 9+test.late, "place", "work")
		var seen bool
		for _, s := range mine(t, &d.Log, situation.Settings{Target: "app"}).Situations {
			seen = seen || s.Centre["place"]["(unknown)"] > 0
		}
		if seen != (test.want == "(unknown)") {
			t.Errorf("a place known %v hours later should give %s", test.late, test.want)
		}
	}
}

func TestRareValuesArePooledAndItemsGrouped(t *testing.T) {
	random, d := rand.New(rand.NewPCG(1, 2)), new(diary)
	for day := range 400 {
		place, app := fmt.Sprint("usual", random.IntN(9)), []string{"SMS", "mms"}[random.IntN(2)]
		if random.IntN(4) == 0 {
			place, app = fmt.Sprint("once", day), "maps"
		}
		d.set(day, 9, "place", place)
		d.use(day, 9, "app", app)
	}
	r := mine(t, &d.Log, situation.Settings{Target: "app", ItemType: map[string]string{"sms": "messaging", "mms": "messaging"}})
	if len(r.Fields[0].Values) != 10 {
		t.Errorf("places %q, want nine and the rest", r.Fields[0].Values)
	}
	wantFirst(t, ask(t, r, "place", "never seen"), "maps", 0.9)
	wantFirst(t, ask(t, r, "PLACE", "Usual3", "previous", "sms"), "messaging", 0.9)
}

func TestDevicesAreTheDefaultTargetAndReadingsAreContext(t *testing.T) {
	random, d := rand.New(rand.NewPCG(1, 2)), new(diary)
	for day := range 200 {
		degrees := 10 + 20*random.Float64()
		d.set(day, 12, "temperature", fmt.Sprintf("%.1f", degrees))
		d.set(day, 12, "meter", fmt.Sprint(1000+day))
		d.use(day, 13, map[bool]string{true: "fan", false: "heater"}[degrees > 20], "on")
	}
	d.set(3, 9, "mode", "eco")
	d.set(5, 9, "mode", "comfort")
	d.set(200, 12, "temperature", "28")
	r := mine(t, &d.Log, situation.Settings{})
	wantFirst(t, ask(t, r, "temperature", "12.5"), "heater", 0.9)
	wantFirst(t, r.Next, "fan", 0.9)
}

func TestAWholeHouseMeterIsNoDevice(t *testing.T) {
	d := new(diary)
	for day := range 20 {
		for i, device := range []string{"kettle", "toaster", "washer"} {
			for _, channel := range []string{device, "mains"} {
				d.set(day, float64(8+i), channel, "2000")
				d.set(day, float64(8+i)+0.05, channel, "2")
			}
		}
	}
	if r := mine(t, &d.Log, situation.Settings{}); r.Records != 60 || strings.Contains(r.Text(), "mains") {
		t.Error(r.Text())
	}
}

func TestAnItemThatNeverRepeatsIsNotNext(t *testing.T) {
	random, d := rand.New(rand.NewPCG(1, 2)), new(diary)
	for day := range 40 {
		d.set(day, 9, "app", fmt.Sprint("app", random.IntN(5)))
	}
	d.set(40, 9, "app", "app0")
	total := 0.0
	for _, c := range mine(t, &d.Log, situation.Settings{}).Next {
		if total += c.Probability; c.Value == "app0" {
			t.Errorf("%v is to follow itself", c)
		}
	}
	if math.Abs(total-1) > 0.001 {
		t.Errorf("the chances sum to %v", total)
	}
}

func TestAFieldLeftOutIsAveragedOver(t *testing.T) {
	log, truth := synth.Situations{}.Household(0)
	morning := ask(t, mine(t, log, situation.Settings{}), "time", "06:15")
	for _, place := range truth[:3] {
		i := slices.IndexFunc(morning, func(c situation.Chance) bool { return c.Value == place.Favourites[0] })
		if want := (0.5 + 0.25/20*3) / 3; math.Abs(morning[i].Probability-want) > 0.05 {
			t.Errorf("got %v, want about %.2f", morning[i], want)
		}
	}
}

func TestAHomeWithNothingToPredictSaysWhy(t *testing.T) {
	d := new(diary)
	d.use(0, 9, "fridge", "on")
	d.set(0, 9, "temperature", "21.5")
	for target, want := range map[string]string{"": "no choice", "fridge": "no choice", "temperature": "no channel with uses", "app": "no channel"} {
		if r := mine(t, &d.Log, situation.Settings{Target: target}); !strings.Contains(r.Text(), want) {
			t.Errorf("target %q: %q lacks %q", target, r.Text(), want)
		}
	}
}

// Any log gives a result whose situations hold every record once, and whose chances are chances.
func TestAnyLog(t *testing.T) {
	for seed := range 300 {
		random, d := rand.New(rand.NewPCG(uint64(seed), 9)), new(diary)
		values := [][]string{{"a", "b", "c", other, ""}, {"on", "off", "unavailable"}, {"1.5", "-3", "1e300", "0"}, {"x=1", "y=0", "x=-1"}}
		for range 1 + random.IntN(1<<random.IntN(10)) {
			c, hour := random.IntN(len(values)), 24*random.Float64()
			value := values[c][(int(hour/8)+random.IntN(1+seed%4))%len(values[c])]
			d.set(random.IntN(30), hour, []string{"time", "door", "level", "likes"}[c], value)
		}
		r := mine(t, &d.Log, situation.Settings{Target: []string{"", "time", "*"}[seed%3]})
		held := 0
		for _, s := range r.Situations {
			held += s.Records
		}
		if held != r.Records || r.Text() == "" || slices.ContainsFunc(r.Next, func(c situation.Chance) bool { return c.Probability > 1 }) {
			t.Fatalf("seed %d: %d of %d records are in situations; next %v", seed, held, r.Records, r.Next)
		}
		home, window := resolve(&d.Log)
		if _, err := situation.Compare(home, window, situation.Settings{Target: r.Target}, 0, noTime); (err == nil) != (r.Records >= 20) {
			t.Fatalf("seed %d: comparing %d records: %v", seed, r.Records, err)
		}
	}
}

const other = "(other)"

func noTime() time.Duration { return 0 }

func TestComparisonRanksTheMethods(t *testing.T) {
	for _, density := range []float64{1, 0.05} {
		log, _ := synth.Situations{Density: density}.Household(0)
		home, window := resolve(log)
		scores, err := situation.Compare(home, window, situation.Settings{}, 0, noTime)
		if err != nil {
			t.Fatal(err)
		}
		for split := range slices.Chunk(scores, 4) {
			ours, published, average, co := split[0], split[1], split[2], split[3]
			if ours.First <= published.First || published.First <= average.First || co.Positives != ours.Positives {
				t.Errorf("density %v: %+v", density, split)
			}
		}
	}
}

func TestReadTime(t *testing.T) {
	now := monday.In(time.FixedZone("", -5*3600))
	for text, want := range map[string]string{
		"": " ", "7:30": " 07:30", "Sat 7:30 PM": "Saturday 19:30", "sunday": "Sunday ", "now": "Sunday 19:00",
		"2025-03-14 07:30": "Friday 07:30", "2025-03-14T07:30:15": "Friday 07:30", "2025-03-14T03:30:00Z": "Thursday 22:30",
		"25:00": "error", "03/04/2025": "error", "7:30 8:30": "error",
	} {
		context, err := situation.ReadTime(text, now)
		if got := context["day"] + " " + context["time"]; (err != nil) != (want == "error") || err == nil && got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

// BenchmarkMine shows that time is linear in the records: compare ns/record.
func BenchmarkMine(b *testing.B) {
	for _, days := range []timeline.Date{36, 365, 3650} {
		b.Run(fmt.Sprint("days=", int(days)), func(b *testing.B) {
			from := timeline.DateOf(monday)
			log, _ := synth.Situations{Dates: timeline.Dates{From: from, To: from + days - 1}}.Household(0)
			home, window := resolve(log)
			var result *situation.Result
			for b.Loop() {
				result, _ = situation.Mine(home, window, situation.Settings{})
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*result.Records), "ns/record")
		})
	}
}

func BenchmarkPredict(b *testing.B) {
	log, _ := synth.Situations{}.Household(0)
	p := mine(b, log, situation.Settings{}).Predictor()
	query, _, err := p.Query(map[string]string{"time": "07:30", "place": "home"})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		p.Predict(query)
	}
}
