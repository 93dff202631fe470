package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Report accounts for every row of some files: Read is always Kept plus Rejected.
type Report struct {
	Layouts    []Layout    `json:"layouts,omitempty"`
	Read       int64       `json:"read"`
	Kept       int64       `json:"kept"`
	Rejected   int64       `json:"rejected"`
	Events     int64       `json:"events"` // more than Kept where a row holds several channels
	Rejections []Rejection `json:"rejections,omitempty"`
	// Tail is set only in the report of one file, if that may have been cut short.
	Tail *Tail `json:"-"`
}

// Layout is how one or more files were read.
type Layout struct {
	File      string    `json:"file"`  // the first of them
	Files     int       `json:"files"` // how many there were
	Format    string    `json:"format"`
	Columns   []Column  `json:"columns"`
	Wide      []string  `json:"wide,omitempty"`   // columns that are each a channel
	Unused    []string  `json:"unused,omitempty"` // columns that were left out
	DateOrder DateOrder `json:"date_order,omitempty"`
	// MaybeHousehold is a column that could name households but does not plainly do so, in a
	// file where nothing else does.
	MaybeHousehold string `json:"maybe_household,omitempty"`
}

// Column is a column that was given a role.
type Column struct {
	Role Role   `json:"role"`
	Name string `json:"name"`
}

// Reason is why a row was rejected.
type Reason string

// The reasons for rejecting a row.
const (
	BadTime        Reason = "unreadable time"
	ImpossibleDate Reason = "impossible date"
	ClockUnset     Reason = "clock at 1970"
	ClockAhead     Reason = "clock in the future"
	EndBeforeStart Reason = "end before start"
	Footer         Reason = "footer"
	Malformed      Reason = "malformed row"
	NoChannel      Reason = "no channel"
	NoHousehold    Reason = "no household"
	NotUTF8        Reason = "text that is not UTF-8"
	OtherHousehold Reason = "another household's row"
)

// Rejection counts the rows rejected for one reason, and locates the first.
type Rejection struct {
	Reason Reason `json:"reason"`
	Rows   int64  `json:"rows"`
	File   string `json:"file"`
	Line   int64  `json:"line"`
	// Example is the start of the cell at fault in that line, if one was.
	Example string `json:"example,omitempty"`
}

func (r Rejection) String() string {
	text := fmt.Sprintf("%s: %s, first in %s, line %d", r.Reason, humanize.Comma(r.Rows), printable(r.File), r.Line)
	if r.Example != "" {
		text += fmt.Sprintf(" (%q)", r.Example)
	}
	return text
}

// Add counts in the report of files that were read after r's.
func (r *Report) Add(later Report) {
	r.Read += later.Kept
	r.Kept += later.Kept
	r.Events += later.Events
	for _, rejection := range later.Rejections {
		r.reject(rejection)
	}
	for _, layout := range later.Layouts {
		if i := slices.IndexFunc(r.Layouts, layout.same); i >= 0 {
			r.Layouts[i].Files += layout.Files
		} else if len(r.Layouts) < maxLayouts {
			r.Layouts = append(r.Layouts, layout)
		}
	}
}

// maxLayouts keeps the report on a million unlike files small.
const maxLayouts = 50

func (r *Report) reject(rejection Rejection) {
	r.Read += rejection.Rows
	r.Rejected += rejection.Rows
	for i := range r.Rejections {
		if r.Rejections[i].Reason == rejection.Reason {
			r.Rejections[i].Rows += rejection.Rows
			return
		}
	}
	r.Rejections = append(r.Rejections, rejection)
}

func (l Layout) same(other Layout) bool {
	return l.Format == other.Format && l.DateOrder == other.DateOrder && slices.Equal(l.Columns, other.Columns) &&
		slices.Equal(l.Wide, other.Wide) && slices.Equal(l.Unused, other.Unused)
}

// String gives the file and its format, then a line for each role.
func (l Layout) String() string {
	var b strings.Builder
	b.WriteString(printable(l.File))
	if l.Files > 1 {
		fmt.Fprintf(&b, " and %s more like it", humanize.Comma(int64(l.Files-1)))
	}
	fmt.Fprintf(&b, ": %s\n", l.Format)
	item := func(what Role, names ...string) {
		const most = 12
		if len(names) > most {
			names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
		}
		if text := strings.Join(names, ", "); text != "" {
			fmt.Fprintf(&b, "  %-11s %s\n", what, printable(text))
		}
	}
	for _, column := range l.Columns {
		item(column.Role, cmp.Or(column.Name, "the column with no name"))
	}
	item("channels", l.Wide...)
	item("date order", string(l.DateOrder))
	item("not used", l.Unused...)
	return b.String()
}

// String gives the row counts, then a line for each reason for rejection.
func (r Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s read: %s kept, %s rejected", humanize.Comma(r.Read), english.PluralWord(int(r.Read), "row", ""),
		humanize.Comma(r.Kept), humanize.Comma(r.Rejected))
	for _, rejection := range r.Rejections {
		fmt.Fprintf(&b, "\n  %s", rejection)
	}
	return b.String()
}
