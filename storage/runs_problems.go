package storage

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// mentionOf matches the ways in which a run's problem names a household: in quotes, or as a whole
// part of a path. It does not match a name that is only a piece of another name, or of the prose.
func (s *Store) mentionOf(household string) *regexp.Regexp {
	const (
		date      = `\d{4}-?\d\d[\dT_-]*`
		extension = `\.\w+(\.gz|\.zst)?`
	)
	written := regexp.QuoteMeta(strings.ToValidUTF8(household, "\uFFFD"))
	name := "(" + written + "|" + regexp.QuoteMeta(s.escape(household)) + ")"

	quoted := regexp.QuoteMeta(strconv.Quote(household))
	// Such as events/h1/, household=h1/ or state/h1.
	folderOrKey := fmt.Sprintf(`[/\\=]%s([/\\:"]|$)`, name)
	// Such as h1.csv, drops/h1_2025-03-01.csv.gz or drops/20250301-h1.csv.
	file := fmt.Sprintf(`([/\\]|: |^ +)(%[2]s[ _-])?%[1]s([ _-]%[2]s)?%[3]s([ :"]|$)`, name, date, extension)
	return regexp.MustCompile("(?m)" + quoted + "|" + folderOrKey + "|" + file)
}

// withoutLines replaces the lines of a problem that match. A problem begins with its stage, and has
// a line for each file or household at fault.
func withoutLines(problem string, mention *regexp.Regexp) string {
	const erased = "the details were erased"
	lines := strings.Split(problem, "\n")
	for i, line := range lines {
		switch {
		case !mention.MatchString(line):
		case i == 0:
			stage, _, _ := strings.Cut(line, ":")
			lines[i] = stage + ": " + erased
		default:
			lines[i] = "  " + erased
		}
	}
	return strings.Join(lines, "\n")
}
