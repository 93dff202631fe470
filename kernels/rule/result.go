package rule

import (
	"maps"
	"slices"
	"strings"
)

// Result is the analysis's part of an artifact.
type Result struct {
	// Groups are the sets of two or more channels that vary together, the largest first.
	Groups [][]string `json:"groups"`
	// GroupSupport is each group's share of all channels' windows. The rest is noise.
	GroupSupport []float64 `json:"group_support"`
	// Rules come by lift, the highest first.
	Rules []Rule `json:"rules"`
	// Reason says why Rules is empty.
	Reason string `json:"reason,omitempty"`
	// MoreRules counts the weaker rules that were left off the list.
	MoreRules int `json:"more_rules,omitempty"`
	// MaxConditions is the most channels that a rule's If could have.
	MaxConditions int `json:"max_conditions"`
	// WindowMinutes is the length of a window, and Windows the number that have data.
	WindowMinutes int `json:"window_minutes"`
	Windows       int `json:"windows"`
	// Channels says what the names of the states mean.
	Channels []Channel `json:"channels"`
}

// Rule says that in windows where the channels of If are in those states, the channel of Then
// tends to be in its state. Both map a channel to the name of a state.
type Rule struct {
	If         map[string]string `json:"if"`
	Then       map[string]string `json:"then"`
	Support    float64           `json:"support"`    // the share of windows in which both hold
	Confidence float64           `json:"confidence"` // the share of If's windows in which Then holds
	Lift       float64           `json:"lift"`       // Confidence over Then's share of all windows
	Windows    int               `json:"windows"`    // the number of windows in which both hold
}

// Channel is how one channel's windows were named.
type Channel struct {
	Channel string  `json:"channel"`
	States  []State `json:"states"`
	// Noise is the share of its windows that were too unusual to get a state.
	Noise float64 `json:"noise"`
	// SameAs names a channel that reports the same uses. Only that one appears in groups and rules.
	SameAs string `json:"same_as,omitempty"`
}

// State is one kind of window of a channel.
type State struct {
	Name    string  `json:"name"`
	Support float64 `json:"support"`           // its share of the channel's windows
	Meaning string  `json:"meaning,omitempty"` // such as "from 18.2 to 20.5"
}

// Describe writes one side of a rule as "A1 is 0 and A2 is rising", by channel.
func Describe(side map[string]string) string {
	parts := make([]string, 0, len(side))
	for _, channel := range slices.Sorted(maps.Keys(side)) {
		parts = append(parts, channel+" is "+side[channel])
	}
	return strings.Join(parts, " and ")
}
