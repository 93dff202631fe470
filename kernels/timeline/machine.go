package timeline

import (
	"slices"
	"time"
)

// People use things in bursts, and sleep. A machine keeps an even beat, whatever the hour.

const (
	// judgedUses is how many of a channel's latest uses are looked at, and fewestUses the fewest that tell.
	judgedUses, fewestUses = 2000, 7
	// shortestCycle is more than the pause after which a motion sensor fires again.
	shortestCycle = 8 * time.Minute
	// longestCycle is more than a compressor or a thermostat waits between runs.
	longestCycle = 8 * time.Hour
)

// runsByItself reports whether the uses are a machine's. onlyOn says that the channel reports "on"
// again and again, and never "off".
func runsByItself(uses []Use, onlyOn bool) bool {
	uses = uses[max(0, len(uses)-judgedUses):]
	if len(uses) < fewestUses {
		return false
	}
	gap := func(i int) time.Duration { return uses[i].Start.Sub(uses[i-1].Start) }
	even := 0 // gaps within a third of the gap before
	for i := 2; i < len(uses); i++ {
		if 3*min(gap(i), gap(i-1)) >= 2*max(gap(i), gap(i-1)) {
			even++
		}
	}
	// Uses at random give a fifth, and people's bursts less.
	if 5*even < 2*(len(uses)-2) {
		return false
	}
	gaps := make([]time.Duration, len(uses)-1)
	for i := range gaps {
		gaps[i] = gap(i + 1)
	}
	slices.Sort(gaps)
	usual := gaps[len(gaps)/2]
	if usual > longestCycle {
		return isDailySignal(uses, gaps, onlyOn)
	}
	// A thermostat may be off at night, but then it is on for minutes at a time, many times a day.
	scheduled := usual >= shortestCycle && usual <= 2*time.Hour && 5*even >= 3*len(gaps) && lastEvenly(uses)
	return scheduled || goesOnAllNight(uses)
}

// isDailySignal reports whether uses that come about once a day are a timer's or a heartbeat's.
// A person can be as punctual, but not in the small hours, and not without ever switching off.
func isDailySignal(uses []Use, sortedGaps []time.Duration, onlyOn bool) bool {
	usual := sortedGaps[len(sortedGaps)/2]
	shortest, longest := sortedGaps[len(sortedGaps)/10], sortedGaps[len(sortedGaps)*9/10]
	if longest-shortest > usual/10 {
		return false
	}
	atNight := 0
	for _, u := range uses {
		if hour := u.Wall.Clock() / 3600; 1 <= hour && hour < 5 {
			atNight++
		}
	}
	return onlyOn || 10*atNight >= 9*len(uses)
}

// goesOnAllNight reports whether the quietest five hours of the day still have over half the mean rate.
func goesOnAllNight(uses []Use) bool {
	const night = 5
	var byHour [24]int
	for _, u := range uses {
		byHour[u.Wall.Clock()/3600]++
	}
	quietest := len(uses)
	for from := range byHour {
		sum := 0
		for hour := from; hour < from+night; hour++ {
			sum += byHour[hour%24]
		}
		quietest = min(quietest, sum)
	}
	return 2*24*quietest > night*len(uses)
}

// lastEvenly reports whether most uses last some minutes, and about as long as the one before.
func lastEvenly(uses []Use) bool {
	even := 0
	for i := 1; i < len(uses); i++ {
		a, b := uses[i-1].End.Sub(uses[i-1].Start), uses[i].End.Sub(uses[i].Start)
		if min(a, b) >= 2*time.Minute && 3*min(a, b) >= 2*max(a, b) {
			even++
		}
	}
	return 2*even > len(uses)
}
