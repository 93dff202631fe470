package ingest

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/archive"
)

// Result says what an ingest did, or in a dry run would do.
type Result struct {
	DryRun bool           `json:"dry_run,omitempty"`
	Files  int            `json:"files"`       // read
	Known  int            `json:"files_known"` // left out, since they were read before
	Rows   archive.Report `json:"rows"`

	Households int   `json:"households"`         // whose rows are now stored
	Changed    int   `json:"households_changed"` // those of them that gained or lost rows
	upToDate   int   // those that had all of them
	Erased     int   `json:"households_erased"` // left out for that reason
	New        int64 `json:"events_new"`
	Removed    int64 `json:"events_removed"`
	// Corrected counts the events that were left out, since a correction stands in for them.
	Corrected int64 `json:"events_corrected,omitempty"`
	// Strays counts the events of a correction that lie too far from the rest to replace anything.
	Strays       int64 `json:"events_stray,omitempty"`
	strayExample string
	// Gone counts, at least, the events that the files GoneFrom have lost since they were last read.
	Gone     int64    `json:"events_gone,omitempty"`
	GoneFrom []string `json:"events_gone_from,omitempty"`
	// Unreplaced counts households with files from others, whose rows Replace cannot remove.
	Unreplaced int `json:"households_with_other_files,omitempty"`
	Zones      int `json:"zones_changed"`
	// ZonesUnused counts those of the changed zones whose household has no events.
	ZonesUnused   int `json:"zones_unused,omitempty"`
	unusedExample string

	// Unmatched tells of overrides that name no channel in the files.
	Unmatched error `json:"-"`
}

func (r *Result) add(household string, added storage.Added, replace bool) {
	r.Households++
	r.New += int64(added.New)
	r.Removed += int64(added.Removed)
	r.Corrected += int64(added.Corrected)
	if added.Strays > 0 {
		r.Strays += int64(added.Strays)
		r.strayExample = household
	}
	if added.New+added.Removed > 0 {
		r.Changed++
	} else if added.Corrected == 0 {
		r.upToDate++
	}
	if replace && added.Others {
		r.Unreplaced++
	}
}

func count[N int | int64](n N, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), noun, "")
}

// String describes the result in lines that end with a newline.
func (r Result) String() string {
	var text strings.Builder
	line := func(show bool, format string, args ...any) {
		if show {
			fmt.Fprintf(&text, format+"\n", args...)
		}
	}
	added, removed, set := "Added", "Removed", "Set"
	if r.DryRun {
		added, removed, set = "Would add", "Would remove", "Would set"
	}
	line(r.Files > 0, "%s: %s", count(r.Files, "file"), strings.TrimSpace(r.Rows.String()))
	line(r.Known > 0, "Skipped %s that had been read before. --force reads everything again.", count(r.Known, "file"))
	line(r.Zones > 0, "%s the zone of %s.", set, count(r.Zones, "household"))
	line(r.ZonesUnused > 0, "The store has no events yet for %s of them, such as %q.", humanize.Comma(int64(r.ZonesUnused)), r.unusedExample)
	line(r.New > 0, "%s %s to %s.", added, count(r.New, "event"), count(r.Changed, "household"))
	line(r.Removed > 0, "%s %s that the new rows replace.", removed, count(r.Removed, "stored event"))
	line(r.Strays > 0, "%s far from the rest replaced nothing, as in household %q. --from and --to set the time to replace.", count(r.Strays, "event"), r.strayExample)
	line(r.Corrected > 0, "Left out %s in time that was corrected. Only --replace adds rows there.", count(r.Corrected, "event"))
	if r.Gone > 0 {
		line(true, "At least %s %s gone from %s that had been read before, such as %s. The store keeps them until --replace, with --from and --to, removes them.",
			count(r.Gone, "event"), english.PluralWord(int(r.Gone), "is", "are"), count(len(r.GoneFrom), "file"), r.GoneFrom[0])
	}
	line(r.upToDate > 0, "%s had these events already.", count(r.upToDate, "household"))
	line(r.Erased > 0, "Left out the rows of %s.", count(r.Erased, "erased household"))
	line(r.Unreplaced > 0, "In %s, files that ingest did not write keep their rows: correct those files in place.", count(r.Unreplaced, "household"))
	line(text.Len() == 0, "Nothing changed.")
	return text.String()
}

// PartialError lists the files that could not be read and the households that could not be
// stored. Everything else was ingested.
type PartialError struct{ Faults []error }

func (e *PartialError) Unwrap() []error { return e.Faults }

func (e *PartialError) Error() string {
	const mostShown = 10
	if len(e.Faults) == 1 {
		return "not ingested: " + e.Faults[0].Error()
	}
	text := fmt.Sprintf("%s files or households were not ingested:", humanize.Comma(int64(len(e.Faults))))
	for _, fault := range e.Faults[:min(len(e.Faults), mostShown)] {
		text += "\n  " + fault.Error()
	}
	if len(e.Faults) > mostShown {
		text += "\n  ..."
	}
	return text
}
