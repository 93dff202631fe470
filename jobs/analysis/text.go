package analysis

import (
	"fmt"
	"strings"
	"unicode"
)

// Text describes the artifact for a person at a terminal.
func (a *Artifact) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s, %s to %s (%s)\n", strings.ReplaceAll(a.Household, "\n", " "), a.Analysis, a.From, a.To, a.Timezone)
	for _, note := range a.Notes {
		fmt.Fprintln(&b, note)
	}
	fmt.Fprintf(&b, "\n%s", a.Result.Text())
	return Printable(b.String())
}

// Printable replaces the control characters, but for newline and tab, with which a name from a
// file could drive the terminal that shows it.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
