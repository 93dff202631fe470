package archive

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	"github.com/hearth/hearth/kernels/timeline"
)

func anyLog(t *rapid.T) *timeline.Log {
	log := &timeline.Log{Household: "h/1 é", Zone: rapid.SampledFrom([]string{"", "Europe/Berlin"}).Draw(t, "zone")}
	offsets := rapid.SliceOfN(rapid.SampledFrom([]timeline.Offset{timeline.NoOffset, 0, 60, -330}), 1, 3).Draw(t, "offsets")
	intervals := rapid.IntRange(0, 2).Draw(t, "intervals") // none, some or all
	for range rapid.IntRange(1, 300).Draw(t, "rows") {
		e := timeline.Event{
			Time:    timeline.Stamp{Nanos: rapid.Int64Range(1e18, 17e17).Draw(t, "time"), Offset: rapid.SampledFrom(offsets).Draw(t, "offset")},
			Channel: rapid.SampledFrom([]string{"door", "Kühlschrank", "a,b"}).Draw(t, "channel"),
			Value:   rapid.SampledFrom([]string{"", "on", "OFF", "2104,5"}).Draw(t, "value"),
		}
		if intervals == 2 || intervals == 1 && rapid.Bool().Draw(t, "interval") {
			e.End = timeline.Stamp{Nanos: e.Time.Nanos + dayNanos, Offset: rapid.SampledFrom(offsets).Draw(t, "end offset")}
		}
		log.Append(e)
	}
	return log
}

func mustEncode(t rapid.TB, log *timeline.Log) []byte {
	t.Helper()
	data, err := Encode(nil, log)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestArchiveKeepsWhatTheFileSaid(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		log := anyLog(rt)
		data := mustEncode(rt, log)
		// Under another writer's name, the same pages go through the reader of any Parquet.
		at := bytes.LastIndex(data, []byte(archiveWriter))
		foreign := bytes.Clone(data)
		foreign[at] = 'H'
		for format, data := range map[string][]byte{"hearth archive": data, "Parquet": foreign} {
			got, report, err := Decode(t.Context(), "a.parquet", data, Options{Household: log.Household, Now: now})
			if err != nil {
				rt.Fatal(err)
			}
			if report.Layouts[0].Format != format || report.Kept != int64(log.Len()) {
				rt.Fatalf("wanted all rows of a %s: %+v", format, report)
			}
			if diff := cmp.Diff(spell(log), spell(got)); diff != "" {
				rt.Fatalf("%s: %s", format, diff)
			}
		}
	})
}

func TestEqualRowsGiveEqualBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log := anyLog(t)
		other := &timeline.Log{Household: log.Household, Zone: log.Zone}
		for _, word := range []string{"unused", "OFF", "a,b"} {
			other.Channels.Code(word)
			other.Values.Code(word)
		}
		other.Extend(log)
		if !bytes.Equal(mustEncode(t, log), mustEncode(t, other)) {
			t.Fatal("the numbering of the dictionaries shows in the archive")
		}
	})
}

func TestArchiveOfSeveralRowGroups(t *testing.T) {
	log := &timeline.Log{Household: "h1"}
	for i := range groupRows + 100 {
		log.Append(timeline.Event{Time: timeline.Stamp{Nanos: 17e17 + int64(i/3)*1e9}, Channel: fmt.Sprint("c", i%3), Value: fmt.Sprint(i / 100)})
	}
	data := mustEncode(t, log)
	got, _, err := Decode(t.Context(), "a", data, Options{Household: "h1"})
	if err != nil || got.Len() != log.Len() {
		t.Fatal(err)
	}
	for i := range log.Len() {
		if got.Event(i) != log.Event(i) {
			t.Fatalf("row %d is %v, want %v", i, got.Event(i), log.Event(i))
		}
	}
	if rows, uncompressed := Measure(data); rows != int64(log.Len()) || uncompressed < int64(len(data))/2 {
		t.Errorf("%d bytes measure as %d rows in %d bytes", len(data), rows, uncompressed)
	}
	if len(data) > log.Len() {
		t.Errorf("%d regular rows take %d bytes", log.Len(), len(data))
	}
}

func TestEmptyArchive(t *testing.T) {
	log, _, err := Decode(t.Context(), "a", mustEncode(t, &timeline.Log{Household: "h1"}), Options{Household: "h1"})
	if err != nil || log.Len() != 0 || log.Household != "h1" {
		t.Fatal(log, err)
	}
}

// What a version stores must open in all later ones, so this file is never written again.
func TestArchiveOfVersion1(t *testing.T) {
	data, err := os.ReadFile("testdata/version1.parquet")
	if err != nil {
		t.Fatal(err)
	}
	log, _, err := Decode(t.Context(), "a", data, Options{Household: "h1"})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"h1[Europe/Berlin] 2025-03-03T07:05:10.123456789+01:00 fridge=OPEN",
		"h1[Europe/Berlin] 2025-03-03T08:00:00..2025-03-03T08:03:00 kettle=2104,5",
	}
	if diff := cmp.Diff(want, spell(log)); diff != "" {
		t.Error(diff)
	}
}

func TestArchiveRowsAreJudgedWhenRead(t *testing.T) {
	log := &timeline.Log{Household: "h1"}
	for _, at := range []time.Time{now.Add(-time.Hour), now, now.AddDate(1, 0, 0)} {
		log.Append(timeline.Event{Time: timeline.Stamp{Nanos: at.UnixNano()}, Channel: "door"})
	}
	data := mustEncode(t, log)
	got, report, err := Decode(t.Context(), "a", data, Options{Household: "h1", Now: now})
	if err != nil || got.Len() != 2 || report.Rejections[0].Reason != ClockAhead || report.Rejections[0].Line != 3 {
		t.Errorf("a row in the future: %v, %v", report, err)
	}
	_, _, err = Decode(t.Context(), "a", data, Options{Household: "h2"})
	wantFault(t, err, 1, string(OtherHousehold))

	later := bytes.Replace(data, []byte(archiveVersionKey+"\x18\x011"), []byte(archiveVersionKey+"\x18\x012"), 1)
	_, _, err = Decode(t.Context(), "a", later, Options{Household: "h1"})
	wantFault(t, err, 0, "needs a later hearth")
}

func TestDamagedPagesAreNoticed(t *testing.T) {
	data := mustEncode(t, benchLog(3400))
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	data[file.Metadata().RowGroups[0].Columns[timeChunk].MetaData.DataPageOffset+500] ^= 1
	for _, data := range [][]byte{data, data[:len(data)/2]} {
		if _, _, err := Decode(t.Context(), "a", data, Options{Household: "h1"}); !errors.As(err, new(*ContentError)) {
			t.Errorf("got %v, want a fault in the content", err)
		}
	}
}
