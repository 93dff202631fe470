package timeline

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const boxMonday Date = 20094 // 6 January 2025

// boxUse returns a use that begins some hours after the start of boxMonday.
func boxUse(hours float64, length time.Duration) Use {
	wall := boxMonday.Midnight() + Wall(hours*3600)
	use := Use{Wall: wall, Start: Instant(wall) * 1e9}
	if length > 0 {
		use.End = use.Start.Add(length)
	}
	return use
}

func TestBoxesHaveDataAndAreOver(t *testing.T) {
	c := Channel{Covered: []Dates{{boxMonday - 5, boxMonday + 8}, {boxMonday + 10, boxMonday + 40}}}
	for name, test := range map[string]struct {
		window      Window
		start, size int
		want        []int // hours after the start of boxMonday
	}{
		"days":      {Window{Dates{boxMonday + 7, boxMonday + 10}, 1 << 40}, 3, 24, []int{171, 195, 243}},
		"not over":  {Window{Dates{boxMonday, boxMonday + 2}, (boxMonday + 2).Midnight() + 7200}, 3, 24, []int{3}},
		"half days": {Window{Dates{boxMonday + 8, boxMonday + 9}, 1 << 40}, 0, 12, []int{192, 204}},
		"weeks":     {Window{Dates{boxMonday - 3, boxMonday + 25}, 1 << 40}, 0, 168, []int{0, 336}},
	} {
		var got []int
		for _, at := range c.Boxes(test.window, test.start, test.size*3600).Starts {
			got = append(got, int(at-boxMonday.Midnight())/3600)
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestUsesFallIntoTheirBoxes(t *testing.T) {
	c := Channel{
		Covered: []Dates{{boxMonday, boxMonday + 1}},
		Uses:    []Use{boxUse(1, 0), boxUse(3, 3*time.Hour), boxUse(24, 6*time.Hour), boxUse(39, 0), boxUse(51, 0)},
	}
	boxes := c.Boxes(Window{Dates{boxMonday, boxMonday + 1}, 1 << 40}, 3, DaySeconds)
	var got [][2]int
	boxes.Each(func(box, second int, _ *Use) { got = append(got, [2]int{box, second / 3600}) })
	if diff := cmp.Diff([][2]int{{0, 0}, {0, 21}, {1, 12}}, got); diff != "" {
		t.Error(diff)
	}
	signal := make([]float32, 4*2)
	boxes.Occupy(signal, 4, 2)
	if diff := cmp.Diff([]float32{0.5, 0.5, 0, 0, 0, 1.0 / (6 * 3600), 0.5, 0}, signal); diff != "" {
		t.Error(diff)
	}
}

func TestADayStartsAtTheQuietestHour(t *testing.T) {
	for want, hours := range map[int][]float64{0: {7, 19}, 2: {23.5, 24.5}, 5: {0.5, 1.5, 2.5, 3.5}} {
		var uses []Use
		for _, hour := range hours {
			uses = append(uses, boxUse(hour, 0))
		}
		if got := QuietestHour([]*Channel{{Uses: uses}}, Dates{0, 1 << 20}); got != want {
			t.Errorf("uses at %v give %d, not %d", hours, got, want)
		}
	}
}
