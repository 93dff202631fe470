package monitor

import (
	"fmt"
	"html/template"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/hearth/hearth/kernels/timeline"
)

func count(n int) string { return humanize.Comma(int64(n)) }

// counted writes "1 day" or "1,200 days".
func counted(n int, noun string) string { return english.Plural(n, noun, "") }

func rounded(x float64) string {
	if x >= 10 {
		return count(int(math.Round(x)))
	}
	return fmt.Sprintf("%.1f", x)
}

func percent(share float64) string {
	if 0 < share && share < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// width writes a share as a length in SVG.
func width(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// level returns which of the style sheet's shades, 0 to 10, stands for a share.
func level(share float64) int { return int(math.Round(10 * share)) }

func date(d timeline.Date) string { return d.Time(time.UTC).Format("2 Jan 2006") }

// moment writes a time as its distance from now, with the time itself for a pointer to show.
func moment(t time.Time) template.HTML {
	if t.IsZero() {
		return "–"
	}
	text := humanize.Time(t)
	if ahead := time.Until(t); ahead > time.Second {
		text = "in " + strings.TrimSuffix(text, " from now")
	} else if ahead > -time.Minute {
		text = "just now"
	}
	t = t.UTC()
	return template.HTML(fmt.Sprintf(`<time datetime="%s" title="%s">%s</time>`, t.Format(time.RFC3339), t.Format("2 Jan 2006, 15:04:05 UTC"), text))
}

func minutes(n float64) string { return length(time.Duration(n * float64(time.Minute))) }

// length writes a duration to about two digits.
func length(d time.Duration) string {
	switch {
	case d == 0:
		return "–"
	case d < 10*time.Second:
		return fmt.Sprintf("%.1f s", max(d.Seconds(), 0.1))
	case d < 90*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return rounded(d.Hours()) + " h"
}

// sentence gives a phrase a capital and a full stop.
func sentence(phrase string) string {
	if phrase = strings.TrimSpace(phrase); phrase == "" {
		return ""
	}
	if phrase = capital(phrase); strings.HasSuffix(phrase, ".") {
		return phrase
	}
	return phrase + "."
}

var (
	clockTimes = regexp.MustCompile(`(\d\d:\d\d)-(\d\d:\d\d)`)
	commands   = regexp.MustCompile("`([^`]+)`|\\B(--[a-z][a-z-]+)")
)

// prose sets text that was written for a terminal: periods stand out, and commands and flags are code.
func prose(text string) template.HTML {
	text = clockTimes.ReplaceAllString(template.HTMLEscapeString(text), `<b class="tight">$1–$2</b>`)
	return template.HTML(commands.ReplaceAllString(text, `<code>$1$2</code>`))
}

func capital(text string) string {
	if text != "" && 'a' <= text[0] && text[0] <= 'z' {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}
