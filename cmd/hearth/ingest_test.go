package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

// workFolder is an empty folder in which a test writes files and runs hearth, as a user would.
type workFolder struct {
	*testing.T
	path string
}

func newWorkFolder(t *testing.T) workFolder {
	t.Parallel()
	return workFolder{t, t.TempDir()}
}

func (w workFolder) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workFolder) at(name string) string { return filepath.Join(w.path, name) }

func (w workFolder) write(name, text string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.at(name)), 0o700))
	w.must(os.WriteFile(w.at(name), []byte(text), 0o600))
}

// writeRows writes the household h's kettle, from rows such as "01-06T07:00Z=a" in the year 2025.
func (w workFolder) writeRows(name string, rows ...string) {
	w.Helper()
	text := "household,time,channel,value\n"
	for _, row := range rows {
		at, value, _ := strings.Cut(row, "=")
		text += "h,2025-" + at + ",kettle," + value + "\n"
	}
	w.write(name, text)
}

func (w workFolder) try(line string) (output string, err error) {
	command := exec.CommandContext(w.Context(), "hearth", strings.Fields(line)...)
	command.Dir = w.path
	printed, err := command.CombinedOutput()
	return string(printed), err
}

// run wants a command to succeed, and to say each of the phrases.
func (w workFolder) run(line string, phrases ...string) string {
	w.Helper()
	output, err := w.try(line)
	if err != nil {
		w.Fatalf("hearth %s: %v\n%s", line, err, output)
	}
	w.wantPhrases(line, output, phrases)
	return output
}

// refuse wants a command to fail, and to say each of the phrases.
func (w workFolder) refuse(line string, phrases ...string) {
	w.Helper()
	output, err := w.try(line)
	if err == nil {
		w.Fatalf("hearth %s succeeded:\n%s", line, output)
	}
	w.wantPhrases(line, output, phrases)
}

func (w workFolder) wantPhrases(line, output string, phrases []string) {
	w.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			w.Errorf("hearth %s does not say %q:\n%s", line, phrase, output)
		}
	}
}

func (w workFolder) store() *storage.Store {
	w.Helper()
	store, err := storage.Open(w.Context(), bucket.NewDir(w.at("hearth-data")))
	w.must(err)
	return store
}

func (w workFolder) stored(household string) *timeline.Log {
	w.Helper()
	log, _, err := w.store().Events(w.Context(), household)
	w.must(err)
	return log
}

// wantValues compares the stored values of the household h, in any order.
func (w workFolder) wantValues(want string) {
	w.Helper()
	log := w.stored("h")
	var got []string
	for row := range log.Len() {
		got = append(got, log.Event(row).Value)
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(strings.FieldsSeq(want))) {
		w.Errorf("the stored values are %q, want %q", got, want)
	}
}

// hourlyRows returns a row for each hour of some days of January.
func hourlyRows(firstDay, days int, value string) (rows []string) {
	for hour := range 24 * days {
		rows = append(rows, time.Date(2025, 1, firstDay, hour, 0, 0, 0, time.UTC).Format("01-02T15:04Z=")+value)
	}
	return rows
}

func TestReplaceReadsLocalTimesInTheHouseholdsZone(t *testing.T) {
	const column = "household,time,channel,value,timezone\nh,2025-01-01T00:00Z,door,on,Asia/Tokyo\n"
	for name, c := range map[string]struct{ first, second string }{
		"given with the rows":       {first: "--timezone Asia/Tokyo"},
		"given with the correction": {second: "--timezone Asia/Tokyo"},
		"from a table":              {second: "--zones zones.csv"},
		"from a column":             {first: "column.csv"},
		"of the input":              {first: "--timezone Europe/Paris --input-timezone Asia/Tokyo"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkFolder(t)
			w.write("zones.csv", "household,timezone\nh,Asia/Tokyo\n")
			w.write("column.csv", column)
			w.write("door.csv", strings.Replace(column, "Asia/Tokyo", "", 1))
			w.writeRows("utc.csv", "01-06T01:00Z=wrong", "01-06T02:00Z=wrong", "01-06T10:30Z=evening")
			w.writeRows("local.csv", "01-06T10:00=a", "01-06T11:00=b")
			w.run("ingest utc.csv door.csv " + c.first)
			w.run("ingest local.csv --replace --dry-run "+c.second, "Would remove 2 stored events")
			w.run("ingest local.csv --replace " + c.second)
			w.run("ingest utc.csv --force")
			w.wantValues("on a b evening")
		})
	}
	t.Run("from the stored offsets", func(t *testing.T) {
		w := newWorkFolder(t)
		w.writeRows("offsets.csv", "01-06T10:30+09:00=wrong", "01-06T19:30+09:00=evening")
		w.writeRows("local.csv", "01-06T10:00=a", "01-06T11:00=b")
		w.run("ingest offsets.csv")
		w.run("ingest local.csv --replace")
		w.wantValues("a b evening")
	})
	t.Run("UTC against local times", func(t *testing.T) {
		w := newWorkFolder(t)
		w.writeRows("local.csv", "01-06T01:30=night", "01-06T10:30=wrong")
		w.writeRows("utc.csv", "01-06T01:00Z=a", "01-06T02:00Z=b")
		w.run("ingest local.csv --timezone Asia/Tokyo")
		w.run("ingest utc.csv --replace")
		w.wantValues("night a b")
	})
	t.Run("in the hour that autumn repeats", func(t *testing.T) {
		w := newWorkFolder(t)
		w.writeRows("utc.csv", "10-26T00:20Z=before", "10-26T00:50Z=wrong", "10-26T01:05Z=wrong", "10-26T01:30Z=after")
		w.writeRows("local.csv", "10-26T02:40=a", "10-26T02:10=b")
		w.run("ingest utc.csv --timezone Europe/Berlin")
		w.run("ingest local.csv --replace")
		w.run("ingest utc.csv --force")
		w.wantValues("before a b after")
	})
	t.Run("unknown", func(t *testing.T) {
		w := newWorkFolder(t)
		w.writeRows("utc.csv", "01-06T01:00Z=morning", "01-06T10:30Z=evening")
		w.writeRows("local.csv", "01-06T10:00=a", "01-06T11:00=b")
		w.run("ingest utc.csv")
		w.refuse("ingest local.csv --replace", `"h"`, "--timezone")
		w.wantValues("morning evening")
	})
}

func TestAStrayRowDoesNotStretchACorrection(t *testing.T) {
	for _, strays := range [][]string{{"2000-01-01"}, {"2025-01-03"}, {"2025-01-29"}, {"2000-01-01", "2010-01-01", "2018-01-01", "2025-06-01"}} {
		t.Run(strings.Join(strays, " "), func(t *testing.T) {
			w := newWorkFolder(t)
			w.writeRows("month.csv", hourlyRows(1, 30, "old")...)
			w.writeRows("fix.csv", hourlyRows(15, 2, "new")...)
			text, err := os.ReadFile(w.at("fix.csv"))
			w.must(err)
			for _, date := range strays {
				text = fmt.Appendf(text, "h,%sT00:30Z,kettle,stray\n", date)
			}
			w.write("fix.csv", string(text))
			w.run("ingest month.csv")
			w.run("ingest fix.csv --replace", "Removed 48 stored events", "replaced nothing")
			w.wantValues(strings.Repeat("old ", 28*24) + strings.Repeat("new ", 48) + strings.Repeat("stray ", len(strays)))
		})
	}
	t.Run("a holiday is no stray", func(t *testing.T) {
		w := newWorkFolder(t)
		w.writeRows("month.csv", hourlyRows(1, 30, "old")...)
		w.writeRows("fix.csv", append(hourlyRows(1, 12, "new"), hourlyRows(27, 4, "new")...)...)
		w.run("ingest month.csv")
		w.run("ingest fix.csv --replace")
		w.wantValues(strings.Repeat("new ", 16*24))
	})
}

func TestFromAndToSetWhatIsReplaced(t *testing.T) {
	w := newWorkFolder(t)
	w.writeRows("all.csv", "01-05T23:59Z=a", "01-06T00:00Z=wrong", "01-06T12:00Z=wrong", "01-07T23:59Z=wrong", "01-08T00:00Z=d")
	w.writeRows("fix.csv", "01-06T12:00Z=b", "01-09T12:00Z=e")
	w.run("ingest all.csv")
	w.refuse("ingest fix.csv --from 2025-01-06", "--replace")
	w.refuse("ingest fix.csv --replace --from monday", "--from", "2025-03-01")
	w.refuse("ingest fix.csv --replace --from 2025-01-07 --to 2025-01-06", "before")
	w.run("ingest fix.csv --replace --from 2025-01-06T00:01Z --to 2025-01-07T23:58Z --dry-run", "Would remove 1 stored event ")
	w.run("ingest fix.csv --replace --from 2025-01-06 --to 2025-01-07 --timezone Asia/Tokyo --dry-run", "Would remove 3 stored events")
	w.run("ingest fix.csv --replace --from 2025-01-06 --to 2025-01-07")
	w.run("ingest all.csv --force")
	w.wantValues("a b d e")
}

func TestACorrectionNeverShutsOutRowsToCome(t *testing.T) {
	w := newWorkFolder(t)
	w.writeRows("fix.csv", "01-06T12:00Z=a")
	w.run("ingest fix.csv --replace --from 2025-01-01 --to 2200-01-01")
	w.write("next.csv", "household,time,channel,value\nh,"+time.Now().UTC().Add(time.Hour).Format(time.RFC3339)+",kettle,b\n")
	w.run("ingest next.csv")
	w.wantValues("a b")
}

func TestAFarLargerRemovalNeedsFromAndTo(t *testing.T) {
	w := newWorkFolder(t)
	w.writeRows("week.csv", hourlyRows(1, 7, "old")...)
	w.writeRows("fix.csv", "01-01T00:00Z=a", "01-07T23:00Z=b")
	w.run("ingest week.csv")
	w.refuse("ingest fix.csv --replace", "168", "--from", "--to")
	w.writeRows("late.csv", "01-03T00:30Z=late") // a refused correction is not remembered
	w.run("ingest late.csv")
	w.wantValues(strings.Repeat("old ", 168) + "late")
	w.run("ingest fix.csv --replace --from 2025-01-01 --to 2025-01-07")
	w.wantValues("a b")
}

func TestCorrectionsLast(t *testing.T) {
	w := newWorkFolder(t)
	rows := []string{"01-01T08:00Z=a", "01-02T08:00Z=wrong", "01-02T09:00Z=wrong", "01-03T08:00Z=c"}
	w.writeRows("drops/all.csv", rows...)
	w.writeRows("fix.csv", "01-02T08:00Z=b", "01-03T08:00Z=c")
	w.run("ingest drops")
	w.run("ingest fix.csv --replace")
	w.run("enqueue --all --wait") // a worker rewrites the household's state

	w.writeRows("drops/all.csv", append(rows, "01-04T08:00Z=d")...)
	w.run("ingest drops", "Added 1 event", "Left out 2 events")
	w.wantValues("a b c d")
	w.must(os.Rename(w.at("drops"), w.at("moved")))
	w.run("ingest moved")
	w.wantValues("a b c d")
	w.must(os.RemoveAll(w.at("hearth-data/sources")))
	w.run("ingest moved")
	w.wantValues("a b c d")

	w.run("ingest moved --replace") // the way back
	w.wantValues("a wrong wrong c d")
}

func TestReplaceReadsAllOfAFolder(t *testing.T) {
	w := newWorkFolder(t)
	w.writeRows("all.csv", "01-01T08:00Z=a", "01-02T08:00Z=wrong", "01-03T08:00Z=wrong")
	w.writeRows("fixes/part-0.csv", "01-02T08:00Z=b", "01-03T08:00Z=d")
	w.writeRows("fixes/part-1.csv", "01-02T09:00Z=c", "01-03T09:00Z=e")
	w.run("ingest all.csv fixes")
	w.run("ingest fixes --replace")
	w.wantValues("a b c d e")

	w.writeRows("fixes/again.csv", "01-02T09:00Z=C")
	for range 2 {
		w.run("ingest fixes --replace")
		w.wantValues("a b C d e")
	}
}

func TestReplaceMatchesChannelsAsMiningDoes(t *testing.T) {
	w := newWorkFolder(t)
	w.write("all.csv", "household,time,channel,value\nh,2025-01-02T08:00Z,Kettle,wrong\nh,2025-01-02T08:00Z,KETTLE.,wrong\nh,2025-01-02T08:00Z,door,a\n")
	w.writeRows("fix.csv", "01-02T08:00Z=b")
	w.run("ingest all.csv")
	w.run("ingest fix.csv --replace")
	w.run("ingest all.csv --force")
	w.wantValues("a b")
}

func TestIngestSaysWhenRowsAreGoneFromAFile(t *testing.T) {
	w := newWorkFolder(t)
	w.writeRows("drops/all.csv", "01-01T08:00Z=a", "01-02T08:00Z=b")
	w.run("ingest drops")
	w.writeRows("drops/all.csv", "01-01T08:00Z=a", "01-01T09:00Z=late", "01-02T08:00Z=b", "01-03T08:00Z=c")
	if output := w.run("ingest drops"); strings.Contains(output, "gone") {
		t.Errorf("a file that only grew: %s", output)
	}
	w.writeRows("drops/all.csv", "01-01T09:00Z=late", "01-02T08:00Z=B", "01-03T08:00Z=c", "01-04T08:00Z=d", "01-05T08:00Z=e")
	w.run("ingest drops --dry-run --json", `"events_gone":2`)
	w.run("ingest drops", "2 events are gone", "all.csv", "--replace")
	w.wantValues("a late b B c d e")
}

func TestOverlappingFilesStoreTheirCommonRowsOnce(t *testing.T) {
	w := newWorkFolder(t)
	w.writeRows("1.csv", "01-01T08:00Z=a", "01-02T08:00Z=on", "01-02T08:00Z=off", "01-02T08:00Z=on")
	w.writeRows("2.csv", "01-02T08:00Z=on", "01-02T08:00Z=off", "01-02T08:00Z=on", "01-03T08:00Z=c")
	w.run("ingest 1.csv 2.csv", "Added 5 events")
	w.wantValues("a on off on c")
}

func TestARowThatWasCutShortIsTakenBack(t *testing.T) {
	for name, whole := range map[string]string{
		"value":     "household,time,channel,value\nh,2025-01-01T08:00Z,kettle,0\nh,2025-01-02T08:00Z,kettle,21|00\nh,2025-01-03T08:00Z,kettle,0\n",
		"nothing":   "household,time,channel,value\nh,2025-01-01T08:00Z,kettle,0\nh,2025-01-02T08:00Z,kettle,2100|\nh,2025-01-03T08:00Z,kettle,0\n",
		"time":      "household,channel,value,time\nh,kettle,0,2025-01-01T08:00Z\nh,kettle,2100,2025-01-02T08:00|:30Z\n",
		"channel":   "household,time,channel\nh,2025-01-01T08:00Z,kettle\nh,2025-01-02T08:00Z,ket|tle",
		"household": "time,channel,household\n2025-01-01T08:00Z,kettle,h12\n2025-01-02T08:00Z,kettle,h1|2\n",
		"zone":      "household,time,channel,tz\nh,2025-01-01T08:00Z,kettle,Asia/Tokyo\nh,2025-01-02T08:00Z,kettle,Asia/To|kyo\n",
		"wide":      "household,time,kettle,tv,hob\nh,2025-01-01T08:00Z,0,0,0\nh,2025-01-02T08:00Z,5,1|20,7\n",
		"label":     "2025-01-01 08:00:00 M1 ON Cook\n2025-01-01 08:10:00 M1 OFF Cook\n|2025-01-01 08:20:00 M1 ON Cook\n",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkFolder(t)
			start, rest, _ := strings.Cut(whole, "|")
			w.write("drops/day.csv", start)
			w.run("ingest drops --household h")
			w.write("drops/day.csv", start+rest)
			if output := w.run("ingest drops --household h"); strings.Contains(output, "gone") {
				t.Errorf("a file that only grew: %s", output)
			}
			w.wantStoredAsIn("drops", "h")
		})
	}
	t.Run("a whole file needs no last line end", func(t *testing.T) {
		w := newWorkFolder(t)
		for _, row := range []string{"01T08:00Z,kettle,21", "02T08:00Z,kettle,2100"} {
			w.write("today.csv", "household,time,channel,value\nh,2025-01-"+row)
			w.run("ingest today.csv")
		}
		w.wantValues("21 2100")
	})
	t.Run("a copy under a passing name", func(t *testing.T) {
		w := newWorkFolder(t)
		w.writeRows("drops/1.csv", "01-01T08:00Z=a")
		w.write("drops/2.csv.filepart", "household,time,channel,value\nh,2025-01-02T08:00Z,kettle,21")
		w.run("ingest drops")
		w.wantValues("a")
	})
}

// wantStoredAsIn compares the store's households, zones and rows with those of files.
func (w workFolder) wantStoredAsIn(path, household string) {
	w.Helper()
	logs, _, err := fileFlags{Household: household}.readFiles(w.Context(), []string{w.at(path)})
	w.must(err)
	var want, got []string
	for _, log := range logs {
		want = append(want, sortedRows(log)...)
	}
	for name, err := range w.store().Households(w.Context()) {
		w.must(err)
		got = append(got, sortedRows(w.stored(name))...)
	}
	if !slices.Equal(got, want) {
		w.Fatalf("the store holds\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func sortedRows(log *timeline.Log) (rows []string) {
	for row := range log.Len() {
		rows = append(rows, fmt.Sprint(log.Household, " ", log.Zone, " ", log.Event(row)))
	}
	slices.Sort(rows)
	return rows
}

func TestHearthsOwnOutputIsNotReadAsEvents(t *testing.T) {
	w := newWorkFolder(t)
	w.writeRows("drops/all.csv", hourlyRows(1, 2, "on")...)
	w.run("ingest drops")
	w.run("enqueue --all --wait")
	w.run("export drops --format csv")
	w.run("export drops/tables")
	w.run("export drops/stopped")
	w.must(os.Rename(w.at("drops/stopped/manifest.json"), w.at("drops/stopped/_pending.json")))
	w.must(os.Symlink(w.at("hearth-data"), w.at("drops/store")))
	w.must(os.Symlink(w.at("hearth-data/patterns"), w.at("drops/results")))
	w.must(os.Symlink(w.path, w.at("../here")))
	for _, line := range []string{"drops", ".", "../here", ". --store ../here/hearth-data", ". --store another"} {
		if line == ". --store another" {
			w.must(os.Remove(w.at("drops/results")))
		}
		w.run("ingest --force --dry-run --json "+line, `"files":1,`)
	}
	w.must(os.RemoveAll(w.at("drops/stopped")))
	w.run("inspect .", "48 rows read")

	w.write("other/manifest.json", `{"household":"h","time":"2025-02-01T08:00Z","channel":"kettle","value":"on"}`)
	w.run("ingest other", "Added 1 event")
}

func TestTheLatestRowsNameTheZone(t *testing.T) {
	w := newWorkFolder(t)
	const header = "household,time,channel,value,timezone\n"
	w.write("1.csv", header+"h,2025-01-01T08:00Z,kettle,on,Europe/Paris\n")
	w.write("2.csv", header+"h,2025-03-01T08:00Z,kettle,on,Asia/Tokyo\nh,2025-02-01T08:00Z,kettle,on,Europe/Paris\n")
	w.write("3.csv", header+"h,2025-05-01T08:00Z,kettle,on,\n")
	for _, order := range []string{"1.csv 2.csv 3.csv", "3.csv 2.csv 1.csv", "1.csv 3.csv 2.csv"} {
		w.run("mine --json "+order, `"timezone":"Asia/Tokyo"`)
		w.must(os.RemoveAll(w.at("hearth-data")))
		for file := range strings.FieldsSeq(order) {
			w.run("ingest " + file)
		}
		if zone := w.stored("h").Zone; zone != "Asia/Tokyo" {
			t.Errorf("after %s the zone is %s", order, zone)
		}
	}

	w.write("fix.csv", header+"h,2025-03-01T08:00Z,kettle,on,Asia/Seoul\n")
	w.run("ingest fix.csv --replace")
	w.run("ingest 2.csv --force")
	if zone := w.stored("h").Zone; zone != "Asia/Seoul" {
		t.Errorf("after a correction the zone is %s", zone)
	}
	for range 2 { // the second time from the cache
		w.write("hearth-data/events/h/theirs.csv", header+"h,2024-01-01T08:00Z,kettle,on,Europe/Paris\n")
		w.run("enqueue --all --wait --force")
		w.run("show h --json", `"timezone":"Asia/Seoul"`)
	}
}

func TestTheOrderOfFilesDoesNotChooseAmongOffsets(t *testing.T) {
	w := newWorkFolder(t)
	w.writeRows("1.csv", "01-01T09:00+01:00=on")
	w.writeRows("2.csv", "01-01T10:00+02:00=on")
	if one, other := w.run("inspect --uses 1.csv 2.csv"), w.run("inspect --uses 2.csv 1.csv"); one != other {
		t.Errorf("one order gives\n%s\nand the other\n%s", one, other)
	}
}
