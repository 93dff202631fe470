package routine_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

// nights mines a household every night from its 100th day to its 300th, as a worker would.
func nights(t *testing.T, model synth.Model, visit func(*routine.Result)) {
	t.Helper()
	log, _ := synth.Fleet{Model: model, Dates: timeline.Dates{From: firstDay, To: firstDay + 299}}.Household(0)
	home, _ := resolved(log)
	stored := []byte("null")
	for until := firstDay + 99; until < firstDay+300; until++ {
		var memory routine.Memory
		if err := json.Unmarshal(stored, &memory); err != nil {
			t.Fatal(err)
		}
		result, memory, err := routine.MineAfter(memory, home, home.Window(182, until, longPast), routine.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		if stored, err = json.Marshal(memory); err != nil || len(stored) > 1000 {
			t.Fatalf("the memory is %s, %v", stored, err)
		}
		visit(result)
	}
}

func TestARoutineKeepsItsIDAsItsRankChanges(t *testing.T) {
	ids := map[string]map[int]bool{} // the hours at which each id's first habit was seen to end
	largest := ""
	nights(t, newJob(), func(result *routine.Result) {
		for _, r := range result.Channels[0].Routines {
			if ids[r.ID] == nil {
				ids[r.ID] = map[int]bool{}
			}
			ids[r.ID][int(r.Periods[0].End+45)/120*2] = true
		}
		largest = result.Channels[0].Routines[0].ID
	})
	want := map[string]map[int]bool{"r1": {8: true}, "r2": {10: true}, "r3": {12: true}}
	if diff := cmp.Diff(want, ids); diff != "" || largest != "r3" {
		t.Errorf("%s is the largest at the end\n%s", largest, diff)
	}
}

func TestAChangeIsNewsOnce(t *testing.T) {
	for _, c := range []struct {
		home synth.Home
		want map[string]int
	}{
		{newJob(), map[string]int{"appeared": 1, "ended": 1}},
		{lateRiser(), map[string]int{"shifted": 1}},
	} {
		keys, news := map[string]bool{}, map[string]int{}
		nights(t, c.home, func(result *routine.Result) {
			for _, alert := range result.Alerts() {
				if !keys[alert.Key] && alert.Kind != "quiet" {
					keys[alert.Key] = true
					news[alert.Kind]++
				}
			}
		})
		if diff := cmp.Diff(c.want, news); diff != "" {
			t.Errorf("%v\n%s", keys, diff)
		}
	}
}

func TestMiningTheSameDaysAgainChangesNothing(t *testing.T) {
	for i := range synth.MixedKinds {
		home, window := resolved(logOf(synth.Mixed{}, i))
		first, memory, _ := routine.MineAfter(nil, home, window, routine.Settings{})
		again, _, err := routine.MineAfter(memory, home, window, routine.Settings{})
		if diff := cmp.Diff(first, again); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", home.Name, err, diff)
		}
	}
}
