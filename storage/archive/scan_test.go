package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hearth/hearth/kernels/timeline"
)

func TestEveryRowIsAccountedFor(t *testing.T) {
	text := times.Replace(`household,time,end,channel,value
h1,@1,,tv,on
h1,@2,@1,tv,on
,@1,,tv,on
h1,@1,,,on
h1,@1,,tv,2,5
h1,@1,,"tv,on
h1,@1,,t
h1,never,,tv,on
h1,@1,,t` + "\xff" + `,on
` + strings.Repeat("h1,@2,,tv,off\n", 9) + `
Total,,,,18
Exported today
`)
	_, report, err := read(t, "a", text, Options{})
	want := Report{Read: 20, Kept: 10, Rejected: 10, Events: 10, Layouts: report.Layouts, Rejections: []Rejection{
		{EndBeforeStart, 1, "a", 3, times.Replace("@1")},
		{NoHousehold, 1, "a", 4, ""},
		{NoChannel, 1, "a", 5, ""},
		{Malformed, 3, "a", 6, times.Replace("@1")},
		{BadTime, 1, "a", 9, "never"},
		{NotUTF8, 1, "a", 10, ""},
		{Footer, 2, "a", 21, "Total"},
	}}
	if diff := cmp.Diff(want, report); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestADamagedJSONLineIsOneBadRow(t *testing.T) {
	for _, bad := range []string{`{"time":"@1","chan`, `{"time":`, `{"time" "@1"}`, `oops`, `{}`} {
		for line, text := range map[int64]string{3: cleanJSON + bad + "\n" + cleanJSON, 5: cleanJSON + cleanJSON + bad} {
			_, report, err := read(t, "a", times.Replace(text), Options{})
			if err != nil || report.Kept != 4 || report.Rejected != 1 || report.Rejections[0].Line != line {
				t.Errorf("%s in line %d: %v, %v", bad, line, report, err)
			}
		}
	}
}

// Rows must come out the same wherever the blocks happen to end.
func TestFilesOfManyBlocks(t *testing.T) {
	const rows, badRow = 70_000, 66_001
	const object = `{"household":"h%d","time":%q,"channel":"c","value":"%d","note":"}\"{"}`
	for name, c := range map[string]struct {
		head, row, tail string
		badLine         int64
	}{
		"csv":         {"household,time,channel,value\n", "h%d,%s,c,%d\n", "", badRow + 2},
		"line breaks": {"household,time,channel,value,note\n", "h%d,%s,c,%d,\"a\nb\n\"\n", "", 3*badRow + 2},
		"stray quote": {"household,time,channel,value,note\n", "h%d,%s,c,%d,5\"\n", "", badRow + 2},
		"json lines":  {"", object + "\n", "", badRow + 1},
		"joined":      {"", object, "", 1},
		"array":       {"[\n", object + ",\n", "]", badRow + 2},
		"wrapped":     {`{"events":[`, object + ",", "]}", 1},
	} {
		t.Run(name, func(t *testing.T) {
			text := []byte(c.head)
			for i := range rows {
				at := time.Unix(17e8+int64(i), 0).UTC().Format(time.RFC3339)
				if i == badRow {
					at = "2025-02-30T00:00:00Z"
				}
				text = fmt.Appendf(text, c.row, i%1000, at, i)
			}
			text = append(text, c.tail...)
			var progress int64
			logs, report, err := read(t, "a", string(text), Options{Progress: func(n int64) { progress += n }})
			if err != nil || report.Kept != rows-1 || report.Rejected != 1 || report.Rejections[0].Line != c.badLine || len(logs) != 1000 {
				t.Fatal(report, err)
			}
			if progress != int64(len(text)) {
				t.Errorf("progress came to %d of %d bytes", progress, len(text))
			}
			for _, log := range logs {
				for i := range log.Len() {
					e := log.Event(i)
					row := e.Time.Nanos/1e9 - 17e8
					if e.Value != fmt.Sprint(row) || log.Household != fmt.Sprint("h", row%1000) || i > 0 && log.Time[i-1] >= log.Time[i] {
						t.Fatalf("%s, row %d: %v", log.Household, i, e)
					}
				}
			}
		})
	}
}

func TestJSONFieldsThatAppearLate(t *testing.T) {
	for early, c := range map[string]struct{ late, want string }{
		`{"time":"@1","tv":1}`:          {`{"time":"@2","fan":3}`, "home @2 fan=3"},
		`{"time":"@1","sensor":"bell"}`: {`{"time":"@2","sensor":"tv","end":"@3","value":"on","x":1}`, "home @2..@3 tv=on"},
	} {
		logs, _, err := read(t, "a", times.Replace(strings.Repeat(early+"\n", 40_000)+c.late), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := spell(logs...); got[len(got)-1] != times.Replace(c.want) {
			t.Errorf("got %s, want %s", got[len(got)-1], c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	clean := times.Replace(cleanCSV)
	var channels, columns strings.Builder
	for i := range timeline.MaxChannels + 1 {
		fmt.Fprintf(&channels, "h1,2025-03-14T07:00:00Z,c%d,on\n", i)
		fmt.Fprintf(&columns, ",c%d", i)
	}
	padding := strings.Repeat(zstded(strings.Repeat(strings.Repeat(" ", 1<<16)+"\n", 16)), 200)
	for name, c := range map[string]struct {
		text  string
		line  int64
		words string
	}{
		"first line": {strings.Repeat("x", 2*maxLineBytes), 1, "limit of 1.0 MiB"},
		"later line": {clean + strings.Repeat("x", 2*maxLineBytes), 4, "limit of 1.0 MiB"},
		"record":     {`{"time":"` + strings.Repeat("x", 2*maxLineBytes), 1, "limit of 1.0 MiB"},
		"depth":      {times.Replace(cleanJSON) + strings.Repeat(`{"a":[`, 10_000), 3, "limit of 64 levels"},
		"channels":   {clean + channels.String(), 0, "limit of 4096 channels"},
		"columns":    {"time" + columns.String() + "\n2025-03-14T07:00:00Z,1\n", 1, "limit of 4096 channels"},
		"expansion":  {zstded(clean) + padding, 0, "decompressed size"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := read(t, "a", c.text, Options{})
			wantFault(t, err, c.line, c.words)
		})
	}
	if err := checkSize("h1", MaxEvents+1, 1); err == nil || !strings.Contains(err.Error(), "50,000,000 events") {
		t.Errorf("too many events: %v", err)
	}
}

// A worker retries what is not a ContentError, so a dropped connection must not pass for one.
func TestAFailureToFetchIsNotTheContentsFault(t *testing.T) {
	clean := times.Replace(cleanCSV)
	for _, start := range []string{"", clean, gzipped(clean)[:30], zstded(clean)[:30], "PAR1 and more"} {
		source := Stream("a", io.MultiReader(strings.NewReader(start), iotest.ErrReader(io.ErrUnexpectedEOF)))
		_, _, err := ReadAll(t.Context(), []Source{source}, Options{})
		if !errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, new(*ContentError)) {
			t.Errorf("after %q: %v", start, err)
		}
	}
}

func TestScanStops(t *testing.T) {
	source := Bytes("a", []byte(times.Replace(cleanCSV+strings.Repeat("h1,@3,tv,on\n", 300_000))))
	full := errors.New("disk full")
	if _, err := Scan(t.Context(), source, Options{}, func([]*timeline.Log) error { return full }); !errors.Is(err, full) {
		t.Errorf("got %v, want the error of emit", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Scan(ctx, source, Options{Progress: func(int64) { cancel() }}, func([]*timeline.Log) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
}

func TestHouseholdsOfAStoredObject(t *testing.T) {
	text := times.Replace("household,time,channel\nh2,@1,a\nh1,@2,b\n,@3,c\nh3,@3,d\nh3,@3,d\n")
	log, report, err := Decode(t.Context(), "a", []byte(text), Options{Household: "h1"})
	if err != nil || strings.Join(spell(log), "; ") != times.Replace("h1 @2 b=; h1 @3 c=") || report.Rejections[0] != (Rejection{OtherHousehold, 3, "a", 2, "h2"}) {
		t.Error(report, err)
	}
	_, _, err = Decode(t.Context(), "a", nil, Options{Household: "h1"})
	wantFault(t, err, 0, "empty")
	_, _, err = ReadAll(t.Context(), []Source{Bytes("a", []byte(times.Replace("time,channel\n@1,a\n")))}, Options{})
	if !errors.Is(err, ErrNoHousehold) {
		t.Errorf("got %v, want ErrNoHousehold", err)
	}
}

func TestFolders(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"b/2.csv": "time,tv\n@1,2\n", "a.csv": "time,tv\n@1,1\n", "c.json": `{"time":"@1","tv":3}`, "empty.csv": "", "none.json": "[]",
		"_SUCCESS": "x", ".hidden/a.csv": "x", "_temporary/a.csv": "x", "README.txt": "x",
	} {
		name = filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(times.Replace(text)), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	sources, err := Files(folder)
	if err != nil {
		t.Fatal(err)
	}
	logs, report, err := ReadAll(t.Context(), sources, Options{Household: "h"})
	if got := strings.Join(spell(logs...), "; "); err != nil || got != times.Replace("h @1 tv=1; h @1 tv=2; h @1 tv=3") || report.Layouts[0].Files != 2 {
		t.Error(got, report.Layouts, err)
	}
}
