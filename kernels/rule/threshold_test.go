package rule

import (
	"math"
	"slices"
	"testing"

	"github.com/hearth/hearth/kernels/lanes"
)

func TestThresholdClusters(t *testing.T) {
	for name, c := range map[string]struct {
		degrees     []float64
		join, merge float64 // as angles
		want        []int
	}{
		"joins the most similar centre":    {[]float64{0, 50, 28, 180}, 30, 1, []int{0, 1, 1, 2}},
		"moves once a later centre exists": {[]float64{0, 0, 0, 28, 42, 42}, 30, 1, []int{0, 0, 0, 1, 1, 1}},
		"merges close clusters":            {[]float64{0, 20, 90, 110}, 5, 25, []int{0, 0, 2, 2}},
	} {
		items := lanes.New(len(c.degrees), 2)
		for i, degrees := range c.degrees {
			sin, cos := math.Sincos(degrees * math.Pi / 180)
			copy(items.Row(i), []float32{float32(sin), float32(cos)})
		}
		got := thresholdClusters(items, float32(math.Cos(c.join*math.Pi/180)), float32(math.Cos(c.merge*math.Pi/180)))
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// Two noisy readings with unrelated levels share no state, so only their deviations can group them.
func TestChannelsThatMoveInTheSameWindowsAreAGroup(t *testing.T) {
	s := newScript(1)
	for hour := range 800 {
		shake := s.ExpFloat64()
		for i, name := range []string{"a", "b", "still"} {
			level := 100 + 10*s.NormFloat64()
			if i == 2 {
				shake = s.ExpFloat64()
			}
			for minute := 0.0; minute < 60; minute += 3 {
				s.number(60*float64(hour)+minute, name, level+shake*s.NormFloat64())
			}
		}
	}
	r := s.mine(t, Settings{})
	if len(r.Groups) != 1 || !slices.Equal(r.Groups[0], []string{"a", "b"}) || r.GroupSupport[0] != 0.66667 {
		t.Errorf("groups %v with support %v", r.Groups, r.GroupSupport)
	}
}
