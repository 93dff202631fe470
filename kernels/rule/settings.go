package rule

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// defaultSupport lets through a habit of one hour a week.
	defaultSupport    = 0.005
	defaultConfidence = 0.6
	defaultConditions = 2
	mostConditions    = 5
	minutesInDay      = 24 * 60
)

// Settings tune the analysis. The zero value is the default.
type Settings struct {
	WindowMinutes  int     `json:"window_minutes,omitempty" placeholder:"N" help:"Give each channel one state for every N minutes of the clock (60 by default)."`
	WindowFeatures []View  `json:"window_features,omitempty" placeholder:"NAME" help:"Describe a window of numbers by dft, dwt, paa, apca or stats; several with commas."`
	MinSupport     float64 `json:"min_support,omitempty" placeholder:"SHARE" help:"A rule must hold in this share of the windows (0.005 by default)."`
	MinConfidence  float64 `json:"min_confidence,omitempty" placeholder:"SHARE" help:"A rule must be right this often (0.6 by default)."`
	MaxConditions  int     `json:"max_conditions,omitempty" placeholder:"N" help:"The most channels on the left of a rule (2 by default, or 1 in a very large home)."`
}

// Validate reports a setting that cannot be used.
func (s Settings) Validate() error {
	switch {
	case s.WindowMinutes < 0 || minutesInDay%s.minutes() != 0:
		return fmt.Errorf("--window-minutes is %d: it must divide a day, as 15, 60 and 1440 do", s.WindowMinutes)
	case !(s.MinSupport >= 0 && s.MinSupport <= 1):
		return fmt.Errorf("--min-support is %g: it must be a share from 0 to 1, such as 0.01", s.MinSupport)
	case !(s.MinConfidence >= 0 && s.MinConfidence <= 1):
		return fmt.Errorf("--min-confidence is %g: it must be a share from 0 to 1, such as 0.8", s.MinConfidence)
	case s.MaxConditions < 0 || s.MaxConditions > mostConditions:
		return fmt.Errorf("--max-conditions is %d: it must be from 1 to %d, since each one multiplies the search", s.MaxConditions, mostConditions)
	}
	for _, view := range s.WindowFeatures {
		if !slices.Contains(Views(), view) {
			return fmt.Errorf("--window-features has %q: choose from dft, dwt, paa, apca and stats", view)
		}
	}
	return nil
}

func (s Settings) minutes() int { return cmp.Or(s.WindowMinutes, 60) }

// views returns the chosen views, each once, or else the usual ones.
func (s Settings) views(usual ...View) []View {
	if len(s.WindowFeatures) == 0 {
		return usual
	}
	return slices.Compact(slices.Sorted(slices.Values(s.WindowFeatures)))
}

// widensSearch reports whether the settings ask for a search that must not be cut short.
func (s Settings) widensSearch() bool {
	return s.MaxConditions > 1 || s.MinSupport != 0 && s.MinSupport < defaultSupport
}
