package rule

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// The broad names of shapes.
const (
	rising, falling      = "rising", "falling"
	oscillating, varying = "oscillating", "varying"
	peaking, dipping     = "peaking", "dipping"
	idle, steady         = "idle", "steady"
	low, medium, high    = "low", "medium", "high"
)

// profile is the typical window of a cluster.
type profile struct {
	summary       // the mean of its curves' summaries
	mean    curve // the mean of its curves
	count   int
}

func (c *curves) profiles(labels []int, clusters int) []profile {
	profiles := make([]profile, clusters)
	for i, label := range labels {
		if label == noState {
			continue
		}
		p, s := &profiles[label], c.summaries[i]
		p.summary = summary{p.level + s.level, p.wobble + s.wobble, p.trend + s.trend, p.low + s.low, p.high + s.high}
		for j, x := range &c.all[i] {
			p.mean[j] += x
		}
		p.count++
	}
	for i := range profiles {
		p := &profiles[i]
		n := float64(max(1, p.count))
		p.summary = summary{p.level / n, p.wobble / n, p.trend / n, p.low / n, p.high / n}
		for j := range p.mean {
			p.mean[j] /= n
		}
	}
	return profiles
}

// resembles reports whether two mean curves differ by little more than their noise explains.
func (p *profile) resembles(other *profile) bool {
	squares := 0.0
	for i, x := range &p.mean {
		squares += float64((x - other.mean[i]) * (x - other.mean[i]))
	}
	allowed := negligible*negligible + float64(2*max(p.noise(), other.noise())*(1/float64(p.count)+1/float64(other.count)))
	return squares < points*allowed && math.Abs(p.wobble-other.wobble) < negligible
}

// noise returns the variance within a window that the mean curve does not account for.
func (p *profile) noise() float64 {
	shape := p.mean.summary().wobble
	return max(0, float64(p.wobble*p.wobble)-float64(shape*shape))
}

// movement names how a curve moves, given that it does.
func (s summary) movement() string {
	switch up, down := s.high-s.level, s.level-s.low; {
	case s.trend*trendToWobble > 0.75*s.wobble:
		return rising
	case s.trend*trendToWobble < -0.75*s.wobble:
		return falling
	case up > 1.5*down:
		return peaking
	case down > 1.5*up:
		return dipping
	}
	return varying
}

// nameLoose names pieces by their movement where it stands out, and otherwise by their level.
func (c *curves) nameLoose(pieces []profile) []string {
	levels := make([]float64, len(c.summaries))
	for i, s := range c.summaries {
		levels[i] = s.level
	}
	slices.Sort(levels)
	usual, calmest := c.usualWobble(), math.Inf(1)
	for _, p := range pieces {
		calmest = min(calmest, p.wobble)
	}
	names := make([]string, len(pieces))
	for i, p := range pieces {
		movement := p.movement()
		trends := movement == rising || movement == falling
		if p.wobble > 0.9*usual && (trends && p.wobble > 0.01 || p.wobble > max(0.25, 2*calmest)) {
			names[i] = movement
			continue
		}
		// Many windows may share one level, give or take rounding: take the middle of them.
		below, _ := slices.BinarySearch(levels, p.level-1e-6)
		upTo, _ := slices.BinarySearch(levels, p.level+1e-6)
		names[i] = []string{low, medium, high}[min(2, 3*(below+upTo)/(2*len(levels)))]
	}
	return names
}

// nameExact gives each shape a name of its own.
func (c *curves) nameExact(shapes []profile) []state {
	states, alike := make([]state, len(shapes)), map[string][]int{}
	for i, p := range shapes {
		name := c.broadName(p)
		states[i] = state{name: name, meaning: c.meaning(name, p), idle: name == idle && 2*p.count > len(c.all)}
		alike[name] = append(alike[name], i)
	}
	if rest, held := alike[idle], alike[steady]; len(rest) == 1 && len(held) == 1 && shapes[held[0]].level > shapes[rest[0]].level {
		states[held[0]].name = high
	}
	for name, members := range alike {
		if len(members) == 1 {
			continue
		}
		slices.SortStableFunc(members, func(a, b int) int { return cmp.Compare(shapes[a].level, shapes[b].level) })
		own := make([]profile, len(members))
		for i, shape := range members {
			own[i] = shapes[shape]
		}
		for i, distinct := range c.tellApart(name, own) {
			states[members[i]].name = distinct
		}
	}
	return states
}

func (c *curves) broadName(p profile) string {
	s := p.mean.summary()
	switch {
	case s.wobble > negligible && s.movement() == varying && p.mean.crossings(s) >= 1:
		return oscillating
	case s.wobble > negligible:
		return s.movement()
	case p.wobble > 0.5:
		return varying // each window moves in its own way
	case math.Abs(c.mean+float64(c.scale*s.level)) < negligible*c.scale:
		return idle
	}
	return steady
}

// crossings counts a curve's passages from well above its level to well below it, or back.
func (c *curve) crossings(s summary) (count int) {
	side := 0.0
	for _, x := range c {
		if math.Abs(x-s.level) > s.wobble/2 {
			if side*(x-s.level) < 0 {
				count++
			}
			side = x - s.level
		}
	}
	return count
}

// tellApart returns distinct names for shapes that share a broad one. They come by level.
func (c *curves) tellApart(name string, shapes []profile) []string {
	for _, qualify := range []func(i int, p profile) string{
		func(i int, p profile) string {
			other := shapes[(i+1)%len(shapes)]
			switch {
			case name == steady && len(shapes) <= 3:
				return [][]string{{low, high}, {low, medium, high}}[len(shapes)-2][i]
			case name == oscillating:
				return name + " " + p.opening()
			case name != rising && name != falling || len(shapes) > 2:
				return name
			case p.wobble > 1.1*other.wobble:
				return name + " fast"
			case 1.1*p.wobble < other.wobble:
				return name + " slowly"
			}
			return name
		},
		func(_ int, p profile) string { return name + " " + c.extent(name, p) },
	} {
		names := make([]string, len(shapes))
		for i, p := range shapes {
			names[i] = qualify(i, p)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names) {
			return names
		}
	}
	names := make([]string, len(shapes))
	for i := range names {
		names[i] = fmt.Sprintf("%s (%d)", name, i+1)
	}
	return names
}

// opening says how a wave begins.
func (p profile) opening() string {
	s := p.mean.summary()
	switch start := p.mean[0] - s.level; {
	case start > s.wobble:
		return "from a peak"
	case start < -s.wobble:
		return "from a trough"
	case p.mean[2] > p.mean[0]:
		return "up first"
	}
	return "down first"
}

func (c *curves) meaning(name string, p profile) string {
	return "typically " + c.extent(name, p) + c.unit
}

// extent gives a shape's values in the channel's own unit.
func (c *curves) extent(name string, p profile) string {
	switch name {
	case rising, falling:
		return "from " + c.number(p.level-p.trend/2) + " to " + c.number(p.level+p.trend/2)
	case oscillating, varying, peaking, dipping:
		return "between " + c.number(p.low) + " and " + c.number(p.high)
	}
	return "at " + c.number(p.level)
}

// number undoes the scaling, and keeps the digits that matter next to the channel's deviation.
func (c *curves) number(x float64) string {
	decimals := 0
	for scale := c.scale; scale < 10 && decimals < 9; scale *= 10 {
		decimals++
	}
	text := strconv.FormatFloat(c.mean+float64(c.scale*x), 'f', decimals, 64)
	value, _ := strconv.ParseFloat(text, 64) // it was just written
	if value == 0 {
		return "0"
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
