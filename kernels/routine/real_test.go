package routine_test

import (
	"compress/gzip"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/timeline"
)

func dataset(t *testing.T, name string) *os.File {
	t.Helper()
	folder := os.Getenv("HEARTH_DATASETS")
	if folder == "" {
		t.Skip("HEARTH_DATASETS is not set")
	}
	file, err := os.Open(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func realEvent(t *testing.T, at, channel, value string) timeline.Event {
	t.Helper()
	parsed, err := time.Parse("2006-01-02T15:04:05", at)
	if err != nil {
		t.Fatal(err)
	}
	return timeline.Event{Time: timeline.Stamp{Nanos: parsed.UnixNano()}, Channel: channel, Value: value}
}

// wantPartsOfDay fails unless the channel's main routine is likely to be active in each part of
// the day, for a few hours at most.
func wantPartsOfDay(t *testing.T, result *routine.Result, channel string, parts ...string) {
	t.Helper()
	c := channelOf(t, result, channel)
	for _, part := range parts {
		if len(c.Routines) == 0 || !slices.ContainsFunc(c.Routines[0].Periods, func(p routine.Period) bool {
			return p.PartOfDay() == part && p.Probability > 0.6 && p.Minutes() <= 3*60
		}) {
			t.Errorf("%s has no habit %s:\n%s", channel, part, result.Text())
		}
	}
}

func TestARealKettle(t *testing.T) {
	unzipped, err := gzip.NewReader(dataset(t, "appliances/refit-2.csv.gz"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(unzipped).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	log := &timeline.Log{}
	for _, row := range rows[1:] {
		log.Append(realEvent(t, row[1], row[3], row[4]))
	}
	result := mined(t, log)
	wantPartsOfDay(t, result, "kettle", "in the morning", "in the evening")
	// The log's first kettle of the day moves from about 06:20 to about 07:20 on this date.
	// A shift is measured in steps of five minutes, so it may be one step off.
	if c := channelOf(t, result, "kettle").Changes; len(c) != 1 || c[0].Date.String() != "2014-10-01" || c[0].Minutes < 55 || c[0].Minutes > 65 {
		t.Error(result.Text())
	}
}

func TestARealHomeWithMotionSensors(t *testing.T) {
	reader := csv.NewReader(dataset(t, "as-saved/casas-30-days.txt"))
	reader.Comma = ' '
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	log := &timeline.Log{}
	for _, row := range rows {
		log.Append(realEvent(t, strings.Join(row[:2], "T"), row[2], row[4]))
	}
	result := mined(t, log)
	wantPartsOfDay(t, result, routine.WholeHome, "in the morning", "in the evening")
	wantPartsOfDay(t, result, "Kitchen", "in the morning", "at midday", "in the evening")
}
