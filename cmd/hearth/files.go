package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/ingest"
)

// fileFlags are embedded by every command that reads event files.
type fileFlags struct {
	Household string   `group:"Reading files" placeholder:"NAME" help:"The household, for files that do not name one."`
	Map       []string `group:"Reading files" sep:"none" placeholder:"ROLE=COLUMN" help:"The column, or dotted JSON path, for household, time, date, end, end_date, channel, value or timezone. Repeatable."`
	DateOrder string   `group:"Reading files" placeholder:"ORDER" help:"dmy or mdy, for a file whose dates, such as 03/04/2025, could be either."`
}

// options returns the flags as the reader takes them, or a usage error.
func (f fileFlags) options() (archive.Options, error) {
	opts := archive.Options{
		Household: f.Household,
		Map:       map[archive.Role]string{},
		DateOrder: archive.DateOrder(strings.ToLower(f.DateOrder)),
		Now:       time.Now(),
	}
	for _, pair := range f.Map {
		role, column, ok := strings.Cut(pair, "=")
		if !ok {
			return opts, usagef("--map: %q should be ROLE=COLUMN, such as time=logged_at", pair)
		}
		opts.Map[archive.Role(strings.ToLower(strings.TrimSpace(role)))] = column
	}
	if err := opts.Validate(); err != nil {
		return opts, usageError{err}
	}
	return opts, nil
}

// readFiles reads files, folders and "-" behind a progress bar, and returns a log for each
// household, in order of name. There is at least one. Rows that name none belong to "home".
func (f fileFlags) readFiles(ctx context.Context, paths []string) ([]*timeline.Log, archive.Report, error) {
	opts, err := f.options()
	if err != nil {
		return nil, archive.Report{}, err
	}
	sources, err := eventFiles(paths)
	if err != nil {
		return nil, archive.Report{}, err
	}
	var total int64
	for _, source := range sources {
		if total += source.Size; source.Size < 0 {
			total = -1
			break
		}
	}
	bar := newByteProgress(cmp.Or(total, -1), "reading")
	defer func() { _ = bar.Finish() }()
	if opts.Household == "" {
		opts.Household, opts.HouseholdAssumed = "home", true
	}
	opts.Progress = func(bytes int64) { _ = bar.Add64(bytes) }

	logs, report, err := archive.ReadAll(ctx, sources, opts)
	if err == nil && len(logs) == 0 {
		err = errors.New("no events in " + strings.Join(paths, ", "))
	}
	if err == nil && f.Household == "" {
		_ = bar.Finish()
		warnUnnamed(report)
	}
	return logs, report, err
}

// eventFiles returns the files that paths name, but for the exports and stores within folders.
func eventFiles(paths []string) (sources []archive.Source, err error) {
	for _, path := range paths {
		found, err := archive.Files(path)
		if err != nil {
			return nil, err
		}
		var outputs ingest.Outputs
		for _, source := range found {
			if source.Name == path {
				break // it is no folder
			}
			if err := outputs.Notice(source); err != nil {
				return nil, err
			}
		}
		sources = append(sources, slices.DeleteFunc(found, outputs.Holds)...)
	}
	return sources, nil
}

// warnRejected tells standard error of the rows that were left out, if there are any.
func warnRejected(report archive.Report) {
	if report.Rejected > 0 {
		fmt.Fprintln(os.Stderr, report)
	}
}

// warnUnnamed tells standard error of a column that may have held the households, since a fleet
// that is read as one home gives results that look right.
func warnUnnamed(report archive.Report) {
	for _, layout := range report.Layouts {
		if column := layout.MaybeHousehold; column != "" {
			fmt.Fprintf(os.Stderr, "hearth: %q is read as one home, whatever its column %q says. If that names households, add --map household=%[2]q; if not, --household NAME ends this note.\n", layout.File, column)
			return
		}
	}
}
