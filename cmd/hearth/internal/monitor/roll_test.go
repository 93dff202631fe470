package monitor

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hearth/hearth/storage"
)

func TestARollIsTheSameInMemoryAndInAFile(t *testing.T) {
	outcomes := func(yield func(storage.Outcome, error) bool) {
		for i := range 1000 {
			n := i * 7 % 1000
			o := storage.Outcome{Household: fmt.Sprintf("%s%03d", []string{"home", "Home"}[n%2], n/2), Silent: n%100 == 0}
			if o.LastEvent = time.Unix(int64(1e9+n), 0); n%250 == 1 {
				o.Status = storage.StatusFailed
			}
			if !yield(o, nil) {
				return
			}
		}
	}
	for _, memory := range []int{rollMemory, 4 << 10} {
		r, err := newRoll(outcomes, memory)
		if err != nil {
			t.Fatal(err)
		}
		for _, tc := range []struct {
			filter
			text            string
			from, to, total int
			want            []string
		}{
			{showAll, "", 997, 1010, 1000, []string{"home498", "Home499", "home499"}},
			{showAll, "ME12", 1, 3, 20, []string{"home120", "Home121"}},
			{showFailed, "", 0, 9, 4, []string{"Home000", "Home125", "Home250", "Home375"}},
			{showSilent, "", 0, 2, 10, []string{"home450", "home400"}},
			{showSilent, "nobody", 0, 2, 0, nil},
		} {
			found, total, err := r.search(tc.filter, tc.text, tc.from, tc.to)
			var names []string
			for _, e := range found {
				names = append(names, e.Name)
			}
			if diff := cmp.Diff(tc.want, names); diff != "" || total != tc.total || err != nil {
				t.Errorf("%d bytes, %+v: %d in all, %v\n%s", memory, tc, total, err, diff)
			}
		}
		for name, listed := range map[string]bool{"home250": true, "Home250": true, "HOME250": false, "home25": false} {
			if e, err := r.find(name); err != nil || listed != (e != nil) || listed && e.Name != name {
				t.Errorf("%d bytes: finding %s gives %+v, %v", memory, name, e, err)
			}
		}
	}
}
