package situation

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ReadTime turns a time as a person types it into context values for [Predictor.Query]. It may
// have a weekday or a date, a clock time, or both. now gives the household's zone.
func ReadTime(text string, now time.Time) (map[string]string, error) {
	context := map[string]string{}
	at, err := time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1))
	if strings.EqualFold(text, "now") {
		at, err = now, nil
	}
	if err == nil {
		text = at.In(now.Location()).Format("Monday 15:04")
	}
	if len(text) > len(time.DateOnly) && text[4] == '-' {
		text = strings.Replace(text, "T", " ", 1)
	}
	for word := range strings.FieldsSeq(strings.NewReplacer(" am", "am", " pm", "pm", ",", " ").Replace(strings.ToLower(text))) {
		field, value := readTimeWord(word)
		if _, twice := context[field]; twice || field == "" {
			return nil, fmt.Errorf("%q is not a time such as 07:30, 'Sat 07:30' or '2025-03-14 07:30'", text)
		}
		context[field] = value
	}
	return context, nil
}

func readTimeWord(word string) (field, value string) {
	for _, layout := range []string{"15:04", "15:04:05", "3:04pm", "3pm"} {
		if at, err := time.Parse(layout, word); err == nil {
			return timeField, at.Format("15:04")
		}
	}
	if at, err := time.Parse(time.DateOnly, word); err == nil {
		return dayField, at.Weekday().String()
	}
	for _, day := range dayNames() {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(day), word) {
			return dayField, day
		}
	}
	return "", ""
}

// Query reads context values, keyed by field. The time is a clock time such as 07:30, and the day
// a weekday's name. It also returns the given fields that the result has no use for.
func (p *Predictor) Query(context map[string]string) (q Query, unused []string, err error) {
	q = p.blank()
	var names []string
	for _, f := range p.result.Fields {
		names = append(names, f.Name)
	}
	names = append(names, p.result.Unused...)
	for _, name := range slices.Sorted(maps.Keys(context)) {
		switch i := find(names, name); {
		case i < 0:
			return nil, nil, fmt.Errorf("there is no field %q: choose from %s", name, quoted(names))
		case i >= len(q):
			unused = append(unused, names[i])
		default:
			if q[i], err = p.value(&p.result.Fields[i], strings.TrimSpace(context[name])); err != nil {
				return nil, nil, err
			}
		}
	}
	return q, unused, nil
}

func (p *Predictor) value(f *Field, text string) (int, error) {
	switch f.Name {
	case timeField:
		if field, clock := readTimeWord(text); field == timeField {
			text = clock[:2] + ":00"
		}
	case previousField, beforeField:
		text = typeOf(p.result.Types, text)
	}
	if i := find(f.Values, text); i >= 0 {
		return i, nil
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && f.Edges != nil {
		return min(f.bin(number), len(f.Values)-1), nil
	}
	if i := slices.Index(f.Values, other); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("%q was never %q: choose from %s", f.Name, text, quoted(f.Values))
}

// find returns the index of a word, in another letter case if need be.
func find(words []string, word string) int {
	if i := slices.Index(words, word); i >= 0 {
		return i
	}
	return slices.IndexFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}

func quoted(words []string) string {
	const most = 30
	list := make([]string, 0, most+1)
	for _, word := range words[:min(len(words), most)] {
		list = append(list, strconv.Quote(word))
	}
	if len(words) > most {
		list = append(list, fmt.Sprintf("and %d more", len(words)-most))
	}
	return strings.Join(list, ", ")
}
