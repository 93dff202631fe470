package timeline

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// class is what a value says, whatever channel it is in.
type class uint8

const (
	empty      class = iota // no value: not observed, unless the channel never has one
	unobserved              // the sensor did not know
	off
	on
	numeric // any number but 0 and 1, which are off and on
	text
	ignored
	classes
)

// meaning is one of a log's distinct values, read.
type meaning struct {
	class   class
	same    uint32  // the code of the first value that differs from this one only in spelling
	subject uint32  // numbers the "door" of "door_open", from 1; 0 if there is none
	number  float64 // NaN unless it is written as a number
}

func (m meaning) observed() bool { return m.class != empty && m.class != unobserved }

func meaningsOf(words, ignore []string) []meaning {
	meanings := make([]meaning, len(words))
	grouping := groupingMark(words)
	var spellings, subjects Dictionary
	var firstSpelt []uint32
	for code, word := range words {
		word = strings.TrimSpace(word)
		m := meaning{same: uint32(code), number: parseGrouped(word, grouping)}
		switch {
		case m.number == 0:
			m.class = off
		case m.number == 1:
			m.class = on
		case !math.IsNaN(m.number):
			m.class = numeric
		default:
			lower := spellingKey(word)
			var subject string
			if m.class, subject = classOfPhrase(lower); subject != "" {
				m.subject = 1 + subjects.Code(subject)
			}
			i := int(spellings.Code(lower))
			if i == len(firstSpelt) {
				firstSpelt = append(firstSpelt, m.same)
			}
			m.same = firstSpelt[i]
		}
		if slices.ContainsFunc(ignore, func(s string) bool { return sameValue(s, word) }) {
			m.class = ignored
		}
		meanings[code] = m
	}
	return meanings
}

// spellingKey is equal for words that differ only in letter case, width or a closing full stop.
func spellingKey(word string) string {
	return strings.ToLower(strings.TrimSuffix(width.Fold.String(word), "."))
}

// sameValue compares two values as a person would: "1.0" is 1 and "Open " is "open".
func sameValue(a, b string) bool {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	return strings.EqualFold(a, b) || parseNumber(a) == parseNumber(b)
}

// classOfPhrase reads a value by its last word, as in "doorstate.open" and "motion not detected",
// and returns what comes before that.
func classOfPhrase(lower string) (c class, subject string) {
	const separators = "._-: "
	cut := func(s string) (before, word string) {
		i := strings.LastIndexAny(s, separators)
		return strings.TrimRight(s[:i+1], separators), s[i+1:]
	}
	subject, word := cut(lower)
	if c = classOfWord(word); c != on && c != off {
		return classOfWord(lower), ""
	}
	if before, word := cut(subject); word == "not" {
		return on + off - c, before
	}
	return c, subject
}

func classOfWord(lower string) class {
	switch lower {
	case "":
		return empty
	case "unavailable", "unknown", "null", "nan", "n/a", "#n/a":
		return unobserved
	// The last words of each list are what spreadsheets in other languages make of true and false.
	case "on", "open", "opened", "true", "yes", "present", "start", "started", "active", "detected", "occupied",
		"wahr", "vrai", "verdadero", "vero", "waar":
		return on
	case "off", "close", "closed", "false", "no", "absent", "end", "ended", "inactive", "clear", "vacant",
		"falsch", "faux", "falso", "onwaar":
		return off
	}
	return text
}
