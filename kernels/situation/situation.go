// Package situation is one of hearth's analyses.
package situation

import (
	"github.com/hearth/hearth/kernels/timeline"
)

// Version changes whenever the same events and settings would give another result.
const Version = 1

// Settings tune the analysis. The zero value is the default.
type Settings struct{}

// Validate reports a setting that cannot be used.
func (s Settings) Validate() error { return nil }

// Mine analyses a home.
func Mine(home *timeline.Home, window timeline.Window, s Settings) (*Result, error) {
	return &Result{}, nil
}

// Text describes the result for a person.
func (r *Result) Text() string { return "" }

// Headline describes the result in a few words.
func (r *Result) Headline() string { return "" }
