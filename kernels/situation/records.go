package situation

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

const (
	// maxItems leaves room in a byte for the pooled and unknown values.
	maxItems = 250
	// maxCells bounds records times fields, and so memory. Beyond it the oldest records are left out.
	maxCells = 1 << 26

	other   = "(other)"
	unknown = "(unknown)"
)

// records are the uses of a target, in columns and in time order.
type records struct {
	target string
	items  []string // the commonest first, then perhaps the pooled rest
	at     []timeline.Instant
	date   []timeline.Date
	item   []uint8
	score  []float64 // of feedback, from 0 to 1; nil when a record says "this item and no other"
	fields []field
	latest timeline.Instant // the household's last row
}

// use is one record before its situation is known.
type use struct {
	at   timeline.Instant
	name uint32
}

func (r *records) rows() []int32 {
	rows := make([]int32, len(r.at))
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// find returns the columns of a result's fields.
func (r *records) find(fields []Field) []field {
	found := make([]field, len(fields))
	for i, wanted := range fields {
		found[i] = r.fields[slices.IndexFunc(r.fields, func(f field) bool { return f.Name == wanted.Name })]
	}
	return found
}

// newRecords prepares a home's records, or says why it has none to learn from.
func newRecords(home *timeline.Home, window timeline.Window, s Settings) (r *records, reason string) {
	r = &records{target: cmp.Or(s.Target, defaultTarget(home))}
	targets, context := divide(home, r.target)
	if len(targets) == 0 {
		return r, fmt.Sprintf("no channel with uses is named %q: choose one with --target", r.target)
	}
	start, end := timeline.At(window.From.Time(home.Zone)), timeline.At((window.To + 1).Time(home.Zone))
	uses, names, scores := usesOf(targets, start, end)
	uses = uses[max(0, len(uses)-maxCells/(len(context)+builtInFields)):]
	if len(uses) == 0 {
		return r, fmt.Sprintf("%q was not used in these days", r.target)
	}

	var items timeline.Dictionary
	itemOf := make([]uint32, len(names))
	for i, name := range names {
		itemOf[i] = items.Code(typeOf(s.ItemType, name))
	}
	codes := make([]uint32, len(uses))
	r.at = make([]timeline.Instant, len(uses), len(uses)+1)
	for i, u := range uses {
		r.at[i], codes[i] = u.at, itemOf[u.name]
		if scores != nil {
			r.score = append(r.score, scores[u.name])
		}
	}
	r.items, r.item = pool(items.Words, codes, maxItems)
	if len(r.items) < 2 && scores == nil {
		return r, fmt.Sprintf("%q offers no choice to predict, only %q: give --target a category channel or a pattern of channels",
			r.target, r.items[0])
	}

	r.latest = max(lastRow(home, end), r.at[len(r.at)-1])
	moments := append(r.at, r.latest)
	r.addClock(moments, home.Zone)
	if scores == nil {
		r.addHistory(moments)
	}
	for _, c := range context {
		r.addChannel(c, moments)
	}
	return r, ""
}

// typeOf looks an item up in the user's table, in any letter case.
func typeOf(types map[string]string, item string) string {
	found, kind := "", item
	for listed, its := range types {
		if listed == item {
			return its
		}
		if strings.EqualFold(listed, item) && listed > found {
			found, kind = listed, its
		}
	}
	return kind
}

// usesOf returns the targets' uses from start to before end, and the item that each use's name
// stands for. If the uses are feedback, it also returns each name's score.
func usesOf(targets []*timeline.Channel, start, end timeline.Instant) (uses []use, names []string, scores []float64) {
	byValue := len(targets) == 1 && targets[0].Kind == timeline.Category
	for i, c := range targets {
		names = append(names, c.Name)
		for _, u := range c.Uses {
			if !byValue {
				u.Value = uint32(i)
			}
			if start <= u.Start && u.Start < end {
				uses = append(uses, use{u.Start, u.Value})
			}
		}
	}
	if byValue {
		if names, scores = feedback(targets[0].Values); scores == nil {
			names = targets[0].Values
		}
		return uses, names, scores
	}
	slices.SortFunc(uses, func(a, b use) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.name, b.name)) })
	return uses, names, nil
}

// feedback reads values such as "sport=1" and "news=dislike". Scores that leave the range 0 to 1,
// such as stars, are scaled to it. It returns nil unless every value has that form.
func feedback(values []string) (items []string, scores []float64) {
	low, high := 0.0, 1.0
	for _, value := range values {
		cut := strings.LastIndexByte(value, '=')
		if cut < 1 {
			return nil, nil
		}
		var score float64
		switch word := strings.ToLower(strings.TrimSpace(value[cut+1:])); word {
		case "like", "yes", "true":
			score = 1
		case "dislike", "no", "false":
		default:
			var err error
			if score, err = strconv.ParseFloat(word, 32); err != nil || math.IsNaN(score) || math.IsInf(score, 0) {
				return nil, nil
			}
		}
		items, scores = append(items, strings.TrimSpace(value[:cut])), append(scores, score)
		low, high = min(low, score), max(high, score)
	}
	if high > 1 && slices.Min(scores) < high {
		low = slices.Min(scores)
	}
	for i := range scores {
		scores[i] = (scores[i] - low) / (high - low)
	}
	return items, scores
}

// pool keeps the commonest words, commonest first, and gives the rest one shared code.
func pool(words []string, codes []uint32, keep int) (kept []string, pooled []uint8) {
	counts := make([]int, len(words))
	var order []uint32
	for _, code := range codes {
		if counts[code]++; counts[code] == 1 {
			order = append(order, code)
		}
	}
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Or(counts[b]-counts[a], strings.Compare(words[a], words[b])) })
	recode := make([]uint8, len(words))
	for rank, code := range order {
		recode[code] = uint8(min(rank, keep))
		if rank < keep {
			kept = append(kept, words[code])
		}
	}
	if len(order) > keep {
		kept = append(kept, other)
	}
	pooled = make([]uint8, len(codes))
	for i, code := range codes {
		pooled[i] = recode[code]
	}
	return kept, pooled
}

// lastRow returns the time of the home's last observation before end.
func lastRow(home *timeline.Home, end timeline.Instant) (last timeline.Instant) {
	for i := range home.Channels {
		c := &home.Channels[i]
		if c.Last < end {
			last = max(last, c.Last)
			continue
		}
		samples := c.Samples()
		if n, _ := slices.BinarySearchFunc(samples, end, sampleAt); n > 0 {
			last = max(last, samples[n-1].At)
		}
	}
	return last
}

func sampleAt(s timeline.Sample, at timeline.Instant) int { return cmp.Compare(s.At, at) }

// addClock adds the hour and the day of the week.
func (r *records) addClock(moments []timeline.Instant, zone *time.Location) {
	hour := field{Field{Name: timeField, Values: hourNames()}, circular, make([]uint8, len(moments))}
	day := field{Field{Name: dayField, Values: dayNames()}, circular, make([]uint8, len(moments))}
	r.date = make([]timeline.Date, len(moments))
	for i, at := range moments {
		wall := timeline.WallOf(at.In(zone))
		r.date[i], hour.codes[i], day.codes[i] = wall.Date(), uint8(wall.Clock()/3600), uint8(wall.Date().Weekday())
	}
	r.fields = append(r.fields, hour, day)
}
