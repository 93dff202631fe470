package timeline

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Settings correct how a log's times and values are read. The zero value finds everything from
// the data. Maps are keyed by channel, in any letter case and with * for any text.
type Settings struct {
	Timezone      string             `json:"timezone,omitempty" placeholder:"ZONE" help:"The household's zone, such as Europe/London."`
	InputTimezone string             `json:"input_timezone,omitempty" placeholder:"ZONE" help:"The zone of times written without an offset, if it is not the household's."`
	Channel       []string           `json:"channels,omitempty" sep:"none" placeholder:"NAME" help:"Use only this channel. Repeatable; * matches any text."`
	IgnoreValue   []string           `json:"ignore_values,omitempty" sep:"none" placeholder:"VALUE" help:"Drop rows with this value. Repeatable."`
	Kind          map[string]Kind    `json:"kinds,omitempty" placeholder:"CHANNEL=KIND" help:"Read a channel as switch, level, amount, reading or category."`
	On            map[string]string  `json:"on,omitempty" placeholder:"CHANNEL=VALUE" help:"The value that means a channel is in use; all others mean off."`
	Threshold     map[string]float64 `json:"thresholds,omitempty" placeholder:"CHANNEL=NUMBER" help:"A channel is in use above this number."`
	Automatic     map[string]bool    `json:"automatic,omitempty" placeholder:"CHANNEL=yes|no" help:"Whether a machine works a channel, rather than people."`
}

// IsZero reports whether nothing is set.
func (s Settings) IsZero() bool {
	return len(s.Timezone)+len(s.InputTimezone)+len(s.Channel)+len(s.IgnoreValue)+len(s.Kind)+len(s.On)+len(s.Threshold)+len(s.Automatic) == 0
}

// Validate reports a kind or threshold that cannot be used. Zones are checked where they are loaded.
func (s Settings) Validate() error {
	for _, channel := range slices.Sorted(maps.Keys(s.Kind)) {
		if kind := s.Kind[channel]; !slices.Contains([]Kind{Switch, Level, Amount, Reading, Category}, Kind(strings.ToLower(string(kind)))) {
			return fmt.Errorf("--kind %s=%s: choose switch, level, amount, reading or category", channel, kind)
		}
	}
	for channel, x := range s.Threshold {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("--threshold %s=%v: give an ordinary number", channel, x)
		}
	}
	return nil
}

// Unmatched reports a setting that names none of the channels in logs, which is most likely a typo.
func (s Settings) Unmatched(logs []*Log) error {
	check := func(flag string, patterns []string) error {
		for _, pattern := range patterns {
			has := func(log *Log) bool {
				return slices.ContainsFunc(log.Channels.Words, func(name string) bool { return Matches(pattern, name) })
			}
			if len(logs) > 0 && !slices.ContainsFunc(logs, has) {
				names := logs[0].Channels.Words
				return fmt.Errorf("%s names the channel %q, but there is none: the channels include %q", flag, pattern, names[:min(len(names), 8)])
			}
		}
		return nil
	}
	return cmp.Or(check("--channel", s.Channel), check("--kind", slices.Sorted(maps.Keys(s.Kind))),
		check("--on", slices.Sorted(maps.Keys(s.On))), check("--threshold", slices.Sorted(maps.Keys(s.Threshold))),
		check("--automatic", slices.Sorted(maps.Keys(s.Automatic))))
}

func (s Settings) selects(channel string) bool {
	return len(s.Channel) == 0 || slices.ContainsFunc(s.Channel, func(pattern string) bool { return Matches(pattern, channel) })
}

// forChannel returns the setting under the channel's own name, else under the longest pattern that matches it.
func forChannel[V string | Kind | float64 | bool](settings map[string]V, channel string) (value V, found bool) {
	if value, found = settings[channel]; found {
		return value, true
	}
	best := ""
	for pattern, v := range settings {
		if Matches(pattern, channel) && (!found || len(pattern) > len(best) || len(pattern) == len(best) && pattern < best) {
			best, value, found = pattern, v, true
		}
	}
	return value, found
}

// Matches compares a pattern with a channel name in any letter case, with * standing for any text.
// Unlike path.Match it takes slashes and brackets, which channel names are full of, as they are.
func Matches(pattern, name string) bool {
	parts := strings.Split(strings.ToLower(pattern), "*")
	rest, ok := strings.CutPrefix(strings.ToLower(name), parts[0])
	if !ok || len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
