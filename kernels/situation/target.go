package situation

import (
	"math/bits"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// defaultTarget is a channel of ratings, else the category channel that tells most (by its uses
// times the bits of its values), else every channel with uses. A category that has hardly been
// used, such as a thermostat's mode, does not displace the devices.
func defaultTarget(home *timeline.Home) string {
	target, most := "*", 0
	if devices, _ := divide(home, target); len(devices) > 2 {
		most = 50
	}
	for _, c := range home.Channels {
		if c.Kind != timeline.Category || len(c.Values) < 2 {
			continue
		}
		if _, scores := feedback(c.Values); scores != nil {
			return c.Name
		}
		if tells := len(c.Uses) * bits.Len(uint(len(c.Values)-1)); tells > most {
			target, most = c.Name, tells
		}
	}
	return target
}

// divide parts the channels into those to predict and those that describe the situation.
func divide(home *timeline.Home, target string) (targets, context []*timeline.Channel) {
	named := home.Channel(target)
	for i := range home.Channels {
		c := &home.Channels[i]
		switch {
		case c == named && c.Kind.HasUses():
			targets = append(targets, c)
		case c.Name == timeline.Labels:
		case named == nil && c.Kind.HasUses() && timeline.Matches(target, c.Name):
			targets = append(targets, c)
		default:
			context = append(context, c)
		}
	}
	all := slices.Clone(targets)
	return slices.DeleteFunc(targets, func(c *timeline.Channel) bool { return metersOthers(c, all) }), context
}

// metersOthers reports whether a channel is a whole-house meter, which is no device to choose: one
// that rises with nearly every use of two others, while they do not with its own.
func metersOthers(meter *timeline.Channel, channels []*timeline.Channel) bool {
	if meter.Kind != timeline.Level {
		return false
	}
	metered := 0
	for _, c := range channels {
		if c.Kind == timeline.Level && len(c.Uses) >= 5 && 5*len(c.Uses) < 4*len(meter.Uses) && during(c.Uses, meter.Uses) {
			metered++
		}
	}
	return metered >= 2
}

// during reports whether four in five of the uses begin during one of the others, or just before.
func during(uses, others []timeline.Use) bool {
	missed, next := 0, 0
	for _, u := range uses {
		for next < len(others) && max(others[next].End, others[next].Start) < u.Start {
			next++
		}
		if next == len(others) || others[next].Start.Sub(u.Start) > 2*time.Minute {
			if missed++; 5*missed > len(uses) {
				return false
			}
		}
	}
	return true
}
