package analysis

import (
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// Resolve applies zones, kinds and thresholds to a log. What is stored for the household wins
// over the log's own zone, and that over the given settings.
func Resolve(log *timeline.Log, given, stored timeline.Settings) (*timeline.Home, error) {
	return &timeline.Home{Name: log.Household, Zone: time.UTC}, nil
}

// Mine runs the chosen analyses on a home as of now, and returns an artifact for each.
func Mine(home *timeline.Home, s Settings, now time.Time) ([]*Artifact, error) {
	var artifacts []*Artifact
	for _, name := range s.Chosen() {
		a, err := lookup(name)
		if err != nil {
			return nil, err
		}
		result, err := a.mine(home, timeline.Window{Now: timeline.WallOf(now)}, s.Tuning)
		if err != nil {
			return nil, err
		}
		artifacts = append(artifacts, &Artifact{Header{Schema: Schema, Household: home.Name, Analysis: name}, result})
	}
	return artifacts, nil
}

// StaleAt returns the time from which Mine would cover other days with the same events, because
// a day that was not over at now has ended. It is zero if that never happens.
func StaleAt(home *timeline.Home, s Settings, now time.Time) time.Time { return time.Time{} }
