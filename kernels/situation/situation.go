// Package situation finds the situations in which a household reaches for one item or another,
// by One-Pass Clustering, and predicts from them.
//
// Each use of the target is a record with two parts: its situation (time, day, earlier uses, the
// other channels' values) and the item that was used or rated.
package situation

import (
	"fmt"

	"github.com/hearth/hearth/kernels/timeline"
)

// Version changes whenever the same events and settings would give another result.
const Version = 2

// Settings tune the analysis. The zero value is the default.
type Settings struct {
	Target   string            `json:"target,omitempty" placeholder:"CHANNEL" help:"The channel whose next value to predict, or a pattern such as 'plug_*' to predict which channel is used. By default the busiest category channel, or else every device."`
	ItemType map[string]string `json:"item_types,omitempty" placeholder:"ITEM=TYPE" help:"Predict this item as its type, such as 'sms=messaging;mms=messaging'. Repeatable."`
	HalfLife int               `json:"half_life,omitempty" placeholder:"DAYS" help:"A use counts half after this many days. By default, whatever predicts the household best."`
}

// Validate reports a setting that cannot be used.
func (s Settings) Validate() error {
	if s.HalfLife < 0 {
		return fmt.Errorf("--half-life is %d: give a number of days above 0", s.HalfLife)
	}
	for _, kind := range s.ItemType {
		if kind == "" {
			return fmt.Errorf("--item-type needs a type after each item, such as sms=messaging")
		}
	}
	return nil
}

// Mine analyses a home. One that has nothing to predict gets a result with a Reason.
func Mine(home *timeline.Home, window timeline.Window, s Settings) (*Result, error) {
	all, reason := newRecords(home, window, s)
	if reason != "" {
		return &Result{
			Target: all.target, Reason: reason,
			Fields: []Field{}, Situations: []Situation{}, Average: []Chance{}, Next: []Chance{},
		}, nil
	}
	result := fit(all, all.rows(), s.HalfLife)
	result.Types = s.ItemType

	result.Latest = &Moment{Time: all.latest.In(home.Zone), Context: map[string]string{}}
	predictor := result.Predictor()
	query := predictor.blank()
	for i, f := range all.find(result.Fields) {
		if f.Name == sinceField && all.latest == all.at[len(all.at)-1] {
			continue // the last row is a use, which does not say how soon the next one comes
		}
		query[i] = int(f.codes[len(all.at)])
		result.Latest.Context[f.Name] = f.Values[query[i]]
	}
	result.Next = predictor.Predict(query).Likely
	return result, nil
}
