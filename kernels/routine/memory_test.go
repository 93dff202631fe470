package routine_test

import (
	"encoding/json"
	"testing"
	"time"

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

func TestFaintKindsOfDayHoldStill(t *testing.T) {
	flips, last := 0, 0
	nights(t, door(kettle(0.38, 0.17), kettle(0.17, 0.38)), func(result *routine.Result) {
		if n := len(result.Channels[0].Routines); n != last {
			flips, last = flips+1, n
		}
	})
	if flips > 3 { // the first night counts as one
		t.Errorf("the number of routines changed on %d nights of 200", flips)
	}
}

func TestAChangeKeepsItsIDAndItsDateForAsLongAsItIsInView(t *testing.T) {
	var first routine.Change
	listed, stretches, was := 0, 0, false
	nights(t, lateRiser(), func(result *routine.Result) {
		changes := result.Channels[0].Changes
		is := len(changes) > 0
		if is && !was {
			first, stretches = changes[0], stretches+1
		}
		if was = is; is && changes[0].ID == first.ID && changes[0].Date == first.Date {
			listed++
		}
	})
	if stretches != 1 || listed < 150 {
		t.Errorf("%s came %d times, and was listed on %d nights", first.ID, stretches, listed)
	}
}

func TestAChangeThatWasNeverRealIsWithdrawn(t *testing.T) {
	home, window := resolved(moved(workerDoor(), 83, time.Hour)(0))
	wrong, memory, _ := routine.MineAfter(nil, home, window, routine.Settings{})
	home, window = resolved(logOf(workerDoor(), 0)) // as after the zone is corrected
	right, _, _ := routine.MineAfter(memory, home, window, routine.Settings{})
	if len(wrong.Channels[0].Changes) != 1 || len(right.Channels[0].Changes) != 0 {
		t.Errorf("%s\n%s", wrong.Text(), right.Text())
	}
}

func TestTheFirstReleasesMemoryKeepsItsIDs(t *testing.T) {
	var memory routine.Memory
	stored := `{"door": {"issued": 7, "routines": [{"id": "r7", "last": "2025-07-06", "days": "//////////////////////////////8="}],
		"changes": [{"id": "shifted-2025-05-08", "what": "later", "date": "2025-05-07"}]}}`
	if err := json.Unmarshal([]byte(stored), &memory); err != nil {
		t.Fatal(err)
	}
	home, window := resolved(logOf(lateRiser(), 0))
	result, _, _ := routine.MineAfter(memory, home, window, routine.Settings{})
	if c := result.Channels[0]; c.Routines[0].ID != "r7" || len(c.Changes) != 1 || c.Changes[0].ID != "shifted-2025-05-08" {
		t.Errorf("%s%+v", result.Text(), c.Changes)
	}
}
