package score

import (
	"math"
	"testing"

	"github.com/hearth/hearth/kernels/timeline"
)

func TestF1(t *testing.T) {
	truth := Truth{1: 0, 2: 0, 3: 0, 4: 0, 5: 2, 6: 2}
	for name, c := range map[string]struct {
		found [][]timeline.Date
		want  float64
	}{
		"right, in another order":      {[][]timeline.Date{{5, 6}, {1, 2, 3, 4}}, 1},
		"days outside the truth":       {[][]timeline.Date{{1, 2, 3, 4, 9}, {5, 6, 8}, {7}}, 1},
		"one cluster matches once":     {[][]timeline.Date{{1, 2, 3, 4, 5, 6}}, 0.8 / 2},
		"a day left out is a miss":     {[][]timeline.Date{{1, 2, 3, 4}, {5}}, (1 + 2.0/3) / 2},
		"a split routine counts once":  {[][]timeline.Date{{1}, {2, 3, 4}, {5, 6}}, (6.0/7 + 1) / 2},
		"the best match is not greedy": {[][]timeline.Date{{1, 2, 3, 5, 6}, {4}}, (4.0/7 + 2.0/5) / 2},
		"nothing found":                {nil, 0},
	} {
		if got := F1(truth, c.found); math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
