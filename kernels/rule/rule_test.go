package rule

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/hearth/hearth/kernels/timeline"
)

func checkSet(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestEveryViewFindsThePlantedRules(t *testing.T) {
	choices := []Settings{{}, {WindowFeatures: Views()}}
	for _, view := range Views() {
		choices = append(choices, Settings{WindowFeatures: []View{view}})
	}
	for _, noise := range []float64{0, 0.1} {
		outcomes, err := Experiment{Hours: 300, Noise: noise, Seed: 5}.Run(choices...)
		if err != nil {
			t.Fatal(err)
		}
		for i, o := range outcomes {
			if o != (Outcome{Planted: 14, Found: 14, GroupsRight: true}) {
				t.Errorf("%v with noise %g: %+v", choices[i].WindowFeatures, noise, o)
			}
		}
	}
}

func TestShapesHaveTellingNames(t *testing.T) {
	home := Experiment{Hours: 200, Seed: 2}.home(true)
	r, err := Mine(home, timeline.Window{Dates: home.Heard}, Settings{})
	if err != nil {
		t.Fatal(err)
	}
	checkSet(t, "A2", stateNames(r, "A2"), "6", "7", "8", "9")
	for _, want := range []string{
		"A1 is 0 > A3 is rising", "A1 is 1 > A3 is idle", "A1 is 2 > A3 is falling",
		"A2 is 6 > A5 is rising fast", "A2 is 7 > A5 is rising slowly", "A2 is 7 > A6 is steady",
		"A2 is 6 > A6 is oscillating up first", "A2 is 8 > A6 is oscillating down first", "A2 is 9 > A6 is oscillating from a peak",
	} {
		if !slices.Contains(sentences(r), want) {
			t.Errorf("no rule %q among %q", want, sentences(r))
		}
	}
}

func TestIndependentChannelsGiveNothing(t *testing.T) {
	for seed := range uint64(12) {
		s := newScript(seed)
		for channel := range 28 {
			s.unrelated(channel, []int{48, 400, 2000}[seed%3])
		}
		if r := s.mine(t, Settings{}); len(r.Rules) > 0 || len(r.Groups) > 0 || r.Reason == "" {
			t.Errorf("seed %d: groups %v, rules %q, reason %q", seed, r.Groups, sentences(r), r.Reason)
		}
	}
}

func TestFiguresOfARule(t *testing.T) {
	s := newScript(1)
	s.text(0, "kettle", "off")
	s.text(0, "toaster", "off")
	for hour := range 1000 { // the toaster goes with 3 boils in 4, and once more on its own
		if hour%10 == 9 || hour%50 == 4 {
			s.use(hour, "toaster")
		}
		if hour%10 == 9 && hour%40 != 9 || hour%40 == 2 {
			s.use(hour, "kettle")
		}
	}
	want := Rule{
		If: map[string]string{"kettle": "on"}, Then: map[string]string{"toaster": "on"},
		Support: 0.075, Confidence: 0.75, Lift: 6.25, Windows: 75,
	}
	if r := s.mine(t, Settings{MinConfidence: 0.7}); !cmp.Equal(r.Rules, []Rule{want}) {
		t.Errorf("got %+v, want %+v", r.Rules, want)
	}
}

func TestASecondConditionMustEarnItsPlace(t *testing.T) {
	s := newScript(2)
	for hour := range 2000 {
		dark, home := s.chance(0.3), s.chance(0.3)
		for i, used := range []bool{dark, home, dark && home, s.chance(0.5)} {
			if used {
				s.use(hour, []string{"dark", "home", "lamp", "stray"}[i])
			}
		}
	}
	all := sentences(s.mine(t, Settings{}))
	for _, want := range []string{"dark is on and home is on > lamp is on", "lamp is on > dark is on"} {
		if !slices.Contains(all, want) {
			t.Errorf("no rule %q among %q", want, all)
		}
	}
	for _, rule := range all {
		if strings.Contains(rule, "stray") || strings.Contains(rule, "lamp is on >") && strings.Contains(rule, " and ") {
			t.Errorf("%q is redundant", rule)
		}
		if !strings.Contains(rule, " on") {
			t.Errorf("%q only says that nothing happens", rule)
		}
	}
}

func TestTwoReportsOfOneDoorAreNoFinding(t *testing.T) {
	s := newScript(3)
	for hour := range 500 {
		if minute := 60*float64(hour) + 10; s.chance(0.3) {
			for i, channel := range []string{"door", "door (2)", "hall light"} {
				lag := []float64{0, 0.01, 0.1}[i]
				s.text(minute+lag, channel, "on")
				s.text(minute+lag+1, channel, "off")
			}
		}
	}
	r := s.mine(t, Settings{})
	checkSet(t, "rules", sentences(r), "door is on > hall light is on", "hall light is on > door is on")
	if r.Channels[1].SameAs != "door" || !cmp.Equal(r.Groups, [][]string{{"door", "hall light"}}) {
		t.Errorf("channels %+v, groups %v", r.Channels, r.Groups)
	}
}

func TestNoDataDoesNotCountAgainstARule(t *testing.T) {
	s := newScript(4)
	for hour := range 2400 {
		if s.chance(0.3) {
			if s.use(hour, "door"); hour >= 1800 {
				s.use(hour, "late light")
			}
		}
	}
	r := s.mine(t, Settings{})
	if len(r.Rules) != 2 || r.Rules[0].Confidence < 0.99 || r.Rules[1].Confidence < 0.99 {
		t.Errorf("got %+v, want two sure rules", r.Rules)
	}
}

func TestHeatingRaisesTheTemperatureAndTheMeter(t *testing.T) {
	s := newScript(5)
	degrees, total := 20.0, 5e7
	for hour := range 1500 {
		heating := s.chance(0.25)
		s.text(60*float64(hour), "heating", map[bool]string{true: "on", false: "off"}[heating])
		outside := 12 + 4*math.Sin(float64(hour)/100)
		for minute := 60 * float64(hour); minute < 60*float64(hour+1); minute += 5 {
			s.number(minute, "room", degrees+s.NormFloat64()/30)
			s.number(minute, "meter", total)
			degrees, total = degrees-(degrees-outside)/200, total+s.Float64()
			if heating {
				degrees, total = degrees+0.15, total+5+s.Float64()
			}
		}
	}
	s.number(777, "room", 1e9) // a glitch
	r := s.mine(t, Settings{})
	for _, want := range []string{"heating is on > room is rising", "heating is on > meter is high"} {
		if !slices.Contains(sentences(r), want) {
			t.Errorf("no rule %q among %q", want, sentences(r))
		}
	}
}

func TestARangeOfLevelsIsCutInThirdsWhateverItsTails(t *testing.T) {
	for seed := range uint64(20) {
		s := newScript(seed)
		for hour := range []int{150, 2000}[seed%2] {
			outside := 10 + 5*s.NormFloat64()
			s.number(60*float64(hour), "outside", outside)
			s.number(60*float64(hour), "load", 500-20*outside+10*s.NormFloat64())
			s.number(60*float64(hour), "wind", 5+s.ExpFloat64())
		}
		r := s.mine(t, Settings{})
		for _, c := range r.Channels {
			if len(c.States) != 3 || c.States[0].Support > 0.55 {
				t.Errorf("seed %d: %+v", seed, c)
			}
		}
		if want := "outside is low > load is high"; !slices.Contains(sentences(r), want) {
			t.Errorf("seed %d: no rule %q among %q", seed, want, sentences(r))
		}
	}
}

func TestAPlugIsIdleOrInUseWhereverItsBurstFalls(t *testing.T) {
	s := newScript(6)
	for hour := range 600 {
		if s.number(60*float64(hour), "kettle", 0); s.chance(0.2) {
			minute := 60*float64(hour) + 1 + 50*s.Float64()
			s.number(minute, "kettle", 2000+100*s.Float64())
			s.number(minute+3, "kettle", 0)
			s.use(hour, "cupboard")
		}
	}
	checkSet(t, "rules", sentences(s.mine(t, Settings{})), "kettle is in use > cupboard is on", "cupboard is on > kettle is in use")
}

func TestWindowsFollowTheClock(t *testing.T) {
	zone, err := time.LoadLocation("Europe/London")
	if err != nil {
		t.Fatal(err)
	}
	home := &timeline.Home{Zone: zone, Channels: []timeline.Channel{{Last: math.MaxInt64}}}
	for text, want := range map[string]int{"2025-03-30": 23, "2025-06-01": 24, "2025-10-26": 24} {
		date, _ := timeline.ParseDate(text)
		g := newGrid(home, timeline.Dates{From: date, To: date}, 60)
		if g.len() != want || g.end() != timeline.At((date+1).Time(zone)) {
			t.Errorf("%s has %d windows and ends at %v", text, g.len(), g.end().In(zone))
		}
	}
}

func TestAnExplodingSearchIsRefusedUnlessItIsTheDefault(t *testing.T) {
	s := newScript(7)
	for channel := range 150 {
		for hour := range 200 {
			s.text(60*float64(hour), fmt.Sprint("c", channel), []string{"red", "green", "blue"}[s.IntN(3)])
		}
	}
	if r := s.mine(t, Settings{}); r.MaxConditions != 1 {
		t.Errorf("the default searched %d conditions, want 1", r.MaxConditions)
	}
	home, window := s.home()
	for flag, settings := range map[string]Settings{"--max-conditions": {MaxConditions: 4}, "--min-support": {MinSupport: 1e-6}} {
		if _, err := Mine(home, window, settings); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%+v: got %v, want an error that names %s", settings, err, flag)
		}
	}
	window.From -= 3650
	if _, err := Mine(home, window, Settings{WindowMinutes: 1}); err == nil || !strings.Contains(err.Error(), "--window-minutes") {
		t.Errorf("ten years of minutes: got %v", err)
	}
}

func TestValidate(t *testing.T) {
	for flag, s := range map[string]Settings{
		"--window-minutes": {WindowMinutes: 7}, "--window-features": {WindowFeatures: []View{"fft"}},
		"--min-support": {MinSupport: math.NaN()}, "--min-confidence": {MinConfidence: 80}, "--max-conditions": {MaxConditions: 9},
	} {
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%+v: got %v, want an error that names %s", s, err, flag)
		}
	}
}

func TestOddLogsGetAReason(t *testing.T) {
	for name, write := range map[string]func(*script){
		"empty":       func(*script) {},
		"one channel": func(s *script) { s.unrelated(0, 100) },
		"one row":     func(s *script) { s.number(5, "a", 1.5); s.text(5, "b", "on") },
		"unobserved":  func(s *script) { s.text(5, "a", "unknown"); s.text(5, "b", "unavailable") },
		"huge numbers": func(s *script) {
			for minute := range 600 {
				s.text(float64(minute), "a", fmt.Sprintf("%de300", s.IntN(200)-100))
				s.text(float64(minute), "b", fmt.Sprintf("%de-300", s.IntN(200)-100))
			}
		},
	} {
		s := newScript(8)
		write(s)
		r := s.mine(t, Settings{})
		text, err := json.Marshal(r)
		if err != nil || r.Reason == "" || strings.Contains(string(text), "null") || !strings.Contains(r.Text(), r.Reason) {
			t.Errorf("%s: %s, %v", name, text, err)
		}
	}
}

func TestHoldOutShowsARuleThatStopped(t *testing.T) {
	s := newScript(9)
	for hour := range 1500 {
		door := s.chance(0.3)
		if door {
			s.use(hour, "door")
			s.use(hour, "lasting")
		}
		if door == (hour < 1000) {
			s.use(hour, "stopped")
		}
	}
	home, window := s.home()
	retests, err := HoldOut(home, window, Settings{})
	if err != nil {
		t.Fatal(err)
	}
	later := map[string]float64{}
	for _, r := range retests {
		if Describe(r.If) == "door is on" {
			later[Describe(r.Then)] = math.Round(10*r.LaterConfidence) / 10
		}
	}
	if want := map[string]float64{"lasting is on": 1, "stopped is on": 0}; !cmp.Equal(later, want) {
		t.Errorf("later confidence is %v, want %v", later, want)
	}
}

func TestTablesHaveACellForEachColumn(t *testing.T) {
	home := Experiment{Hours: 100, Seed: 1}.home(true)
	r, err := Mine(home, timeline.Window{Dates: home.Heard}, Settings{})
	if err != nil {
		t.Fatal(err)
	}
	for i, table := range r.Tables() {
		if len(table.Rows) == 0 || len(table.Rows[0]) != len(table.Columns) || !cmp.Equal(table.Columns, new(Result).Tables()[i].Columns) {
			t.Errorf("table %s: %+v", table.Name, table)
		}
	}
}

func BenchmarkMine(b *testing.B) {
	for _, size := range []struct{ channels, days int }{{14, 182}, {200, 182}, {14, 3650}} {
		b.Run(fmt.Sprintf("%dchannels/%ddays", size.channels, size.days), func(b *testing.B) {
			s := newScript(1)
			for channel := range size.channels {
				s.unrelated(channel, 24*size.days)
			}
			home, window := s.home()
			for b.Loop() {
				if _, err := Mine(home, window, Settings{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
