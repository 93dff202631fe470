package timeline

import (
	"math"
	"strconv"
	"strings"
)

// parseNumber reads a number with a decimal point or comma, or returns NaN.
func parseNumber(s string) float64 { return parseGrouped(s, 0) }

// parseGrouped is parseNumber where grouping is the mark that makes 2,104 or 2.104 thousands.
func parseGrouped(s string, grouping byte) float64 {
	if !startsANumber(s) {
		return math.NaN()
	}
	mark, sure := decimalMark(s)
	if !sure && mark == grouping {
		mark = 0
	}
	plain := strings.Map(func(r rune) rune {
		switch {
		case r == rune(mark):
			return '.'
		case r == '.' || r == ',' || r == '\u00a0' || r == '\u202f':
			return -1
		}
		return r
	}, s)
	x, err := strconv.ParseFloat(plain, 64)
	// Marks that group must stand three digits apart, or this is a version or an address.
	if err != nil || math.IsInf(x, 0) || len(plain) != len(s) && !groupsOfThree(s, mark) {
		return math.NaN()
	}
	return x
}

func startsANumber(s string) bool { return s != "" && strings.IndexByte("0123456789-+.,", s[0]) >= 0 }

// decimalMark returns the mark that can be s's decimal one, or 0. It is not sure of one that
// could as well group thousands.
func decimalMark(s string) (mark byte, sure bool) {
	i := strings.LastIndexAny(s, ".,")
	if i < 0 || strings.IndexByte(s, s[i]) < i {
		return 0, true
	}
	whole := strings.TrimLeft(s[:i], "+-")
	return s[i], len(s)-i != 4 || len(whole) > 3 || whole == "" || whole[0] == '0'
}

func groupsOfThree(s string, decimal byte) bool {
	whole, _, _ := strings.Cut(s, string(rune(decimal)))
	groups := strings.FieldsFunc(whole, func(r rune) bool { return r > '9' || r == '.' || r == ',' })
	for i, group := range groups {
		if i > 0 && len(group) != 3 {
			return false
		}
	}
	return true
}

// groupingMark settles values such as 2,104 by the others in the log. A comma groups thousands
// unless some value has a decimal comma; a point does if there are decimal commas and no points.
func groupingMark(words []string) byte {
	var commas, points bool
	for _, word := range words {
		if word = strings.TrimSpace(word); startsANumber(word) {
			mark, sure := decimalMark(word)
			commas, points = commas || sure && mark == ',', points || sure && mark == '.'
		}
	}
	switch {
	case !commas:
		return ','
	case !points:
		return '.'
	}
	return 0
}
