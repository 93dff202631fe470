package situation

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// The fields that no channel supplies.
const (
	timeField     = "time"
	dayField      = "day"
	previousField = "previous"
	beforeField   = "before_previous"
	sinceField    = "minutes_since"

	builtInFields = 5
)

const (
	// commonValues is how many of a context channel's values stay apart, as the paper keeps nine places.
	commonValues = 9
	// readingBins is how many ranges a reading is cut into; those that do not differ join again.
	readingBins = 8
	// fillWithin is how far from a use a missing context value is looked for.
	fillWithin = 15 * time.Minute
)

// order says which of a field's values are neighbours.
type order uint8

const (
	nominal order = iota
	linear
	circular
)

// field is a column of records. It has one code more than there are records, for the latest moment.
type field struct {
	Field
	order order
	codes []uint8
}

func hourNames() []string {
	names := make([]string, 24)
	for hour := range names {
		names[hour] = fmt.Sprintf("%02d:00", hour)
	}
	return names
}

func dayNames() []string {
	return []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
}

// addHistory adds the two uses before each moment, and the time since the last of them began.
func (r *records) addHistory(moments []timeline.Instant) {
	values, none := append(slices.Clone(r.items), unknown), uint8(len(r.items))
	codes := append([]uint8{none, none}, r.item...)
	minutes := make([]float64, len(moments))
	minutes[0] = math.NaN()
	for i := 1; i < len(moments); i++ {
		minutes[i] = moments[i].Sub(moments[i-1]).Minutes()
	}
	r.fields = append(r.fields,
		field{Field{Name: previousField, Values: values}, nominal, codes[1:]},
		field{Field{Name: beforeField, Values: values}, nominal, codes[:len(moments)]},
		binned(sinceField, minutes, []float64{0.25, 1, 2, 5, 15, 30, 60, 120, 240, 480}))
}

// addChannel adds a channel's value at each moment, unless it cannot tell any of them apart.
func (r *records) addChannel(c *timeline.Channel, moments []timeline.Instant) {
	name := c.Name
	if slices.Contains([]string{timeField, dayField, previousField, beforeField, sinceField}, name) {
		name = "channel " + name
	}
	numbers := r.numbersAt(c, moments)
	var f field
	switch c.Kind {
	case timeline.Reading, timeline.Amount:
		f = binned(name, numbers, quantiles(numbers))
	case timeline.Level:
		f = binned(name, numbers, []float64{c.Threshold})
		f.Values[0], f.Values[1] = "off", "on"
	default:
		words := append(slices.Clone(c.Values), unknown)
		codes := make([]uint32, len(numbers))
		for i, number := range numbers {
			if codes[i] = uint32(len(c.Values)); !math.IsNaN(number) {
				codes[i] = uint32(number)
			}
		}
		f.Name = name
		f.Values, f.codes = pool(words, codes, commonValues)
	}
	if slices.Min(f.codes) != slices.Max(f.codes) {
		r.fields = append(r.fields, f)
	}
}

// numbersAt returns a channel's state at each moment. Where it was not observed, the nearest
// observation stands in if it is near enough, and otherwise NaN.
func (r *records) numbersAt(c *timeline.Channel, moments []timeline.Instant) []float64 {
	samples, numbers := c.Samples(), make([]float64, len(moments))
	next, _ := slices.BinarySearchFunc(samples, moments[0].Add(-fillWithin), sampleAt)
	next = max(0, next-1)
	behind, ahead := -1, 0 // the observed samples on either side of the moment
	covered := false
	for i, at := range moments {
		for ; next < len(samples) && samples[next].At <= at; next++ {
			if samples[next].Observed() {
				behind = next
			}
		}
		if i == 0 || r.date[i] != r.date[i-1] {
			covered = c.Covers(r.date[i])
		}
		numbers[i] = math.NaN()
		if behind >= 0 && behind == next-1 {
			if covered {
				numbers[i] = samples[behind].Number
			}
			continue
		}
		for ahead = max(ahead, next); ahead < len(samples) && !samples[ahead].Observed(); {
			ahead++
		}
		nearest := fillWithin
		if behind >= 0 && at.Sub(samples[behind+1].At) <= nearest {
			numbers[i], nearest = samples[behind].Number, at.Sub(samples[behind+1].At)
		}
		if ahead < len(samples) && samples[ahead].At.Sub(at) < nearest {
			numbers[i] = samples[ahead].Number
		}
	}
	return numbers
}

// quantiles returns round edges that cut numbers into equal shares. A running meter gets none:
// it says only how late in the log a record is.
func quantiles(numbers []float64) (edges []float64) {
	known := slices.DeleteFunc(slices.Clone(numbers), math.IsNaN)
	if slices.IsSorted(known) {
		return nil
	}
	slices.Sort(known)
	for bin := 1; bin < readingBins; bin++ {
		edge, _ := strconv.ParseFloat(strconv.FormatFloat(known[len(known)*bin/readingBins], 'g', 4, 64), 64)
		if edge < known[len(known)-1] && !math.IsInf(edge, 0) {
			edges = append(edges, edge)
		}
	}
	return slices.Compact(edges)
}

// binned returns a field with a value for each range of numbers, and a last one for NaN.
func binned(name string, numbers, edges []float64) field {
	f := field{Field{Name: name, Edges: edges}, linear, make([]uint8, len(numbers))}
	for bin := range len(edges) + 1 {
		f.Values = append(f.Values, f.span(bin, bin))
	}
	f.Values = append(f.Values, unknown)
	for i, number := range numbers {
		f.codes[i] = uint8(f.bin(number))
	}
	return f
}

func (f *Field) bin(number float64) int {
	if math.IsNaN(number) {
		return len(f.Edges) + 1
	}
	bin, _ := slices.BinarySearch(f.Edges, number)
	return bin
}

// span names the numbers from the first bin to the last.
func (f *Field) span(first, last int) string {
	edge := func(i int) string { return strconv.FormatFloat(f.Edges[i], 'f', -1, 64) }
	switch bottom, top := first == 0, last == len(f.Edges); {
	case bottom && top:
		return "known"
	case bottom:
		return "up to " + edge(last)
	case top:
		return "above " + edge(first-1)
	default:
		return edge(first-1) + " to " + edge(last)
	}
}
