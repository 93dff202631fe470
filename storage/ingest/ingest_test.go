package ingest

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/minio/minio-go/v7"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

const header = "household,time,channel,value\n"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func storeAt(t testing.TB, dir string) *storage.Store {
	t.Helper()
	store, err := storage.Open(t.Context(), bucket.NewDir(dir))
	check(t, err)
	return store
}

func write(t *testing.T, b bucket.Bucket, key, text string) {
	t.Helper()
	_, err := b.Put(t.Context(), key, []byte(text), bucket.Always())
	check(t, err)
}

// day returns a row of household h on that day of January.
func day(n int, value string) string {
	return fmt.Sprintf("h,2025-01-%02dT08:00:00Z,door,%s\n", n, value)
}

func wantValues(t *testing.T, store *storage.Store, want string) {
	t.Helper()
	log, _, err := store.Events(t.Context(), "h")
	check(t, err)
	var values []string
	for _, e := range eventsOf(log) {
		values = append(values, e.Value)
	}
	if got := strings.Join(values, " "); got != want {
		t.Errorf("the stored values are %q, want %q", got, want)
	}
}

func eventsOf(log *timeline.Log) (events []timeline.Event) {
	for i := range log.Len() {
		events = append(events, log.Event(i))
	}
	return events
}

func snapshot(t *testing.T, store *storage.Store) map[string]bucket.Version {
	t.Helper()
	versions := make(map[string]bucket.Version)
	for object, err := range store.Bucket().List(t.Context(), "") {
		check(t, err)
		versions[object.Key] = object.Version
	}
	return versions
}

// shuffledExport writes files with every kind of row in no order, and returns their folder.
func shuffledExport(t *testing.T) string {
	random, drops := rand.New(rand.NewPCG(1, 2)), bucket.NewDir(t.TempDir())
	for file := range 12 {
		text := "household,time,end,channel,value,timezone\n"
		for range 300 {
			household := random.IntN(40)
			zone := time.FixedZone("", 1800*(random.IntN(5)-2))
			at := time.Unix(1.7e9+random.Int64N(1e7), int64(random.IntN(2))*random.Int64N(1e9)).In(zone)
			layout, end := []string{time.RFC3339Nano, "2006-01-02T15:04:05"}[random.IntN(2)], ""
			if household%2 == 0 && random.IntN(9) == 0 {
				end = at.Add(time.Minute).Format(layout)
			}
			text += fmt.Sprintf("h%d,%s,%s,c%d,%d,%s\n", household, at.Format(layout), end, random.IntN(12), random.IntN(500), []string{"", "Asia/Tokyo"}[household%2])
		}
		write(t, drops, fmt.Sprintf("part-%02d.csv", file), text)
	}
	return drops.String()
}

func wantSameAsReading(t *testing.T, store *storage.Store, folder string) {
	t.Helper()
	sources, err := archive.Files(folder)
	check(t, err)
	logs, _, err := archive.ReadAll(t.Context(), sources, archive.Options{})
	if check(t, err); len(logs) != 40 {
		t.Fatalf("the export has %d households", len(logs))
	}
	for _, want := range logs {
		got, _, err := store.Events(t.Context(), want.Household)
		check(t, err)
		if diff := cmp.Diff(eventsOf(want), eventsOf(got)); diff != "" || got.Zone != want.Zone {
			t.Fatalf("%s in zone %q (-read +stored):\n%s", want.Household, got.Zone, diff)
		}
	}
}

func TestArchivesKeepWhatTheFilesSaid(t *testing.T) {
	folder := shuffledExport(t)
	for _, memory := range []int{0, 1, 15_000} { // no run on disk, one for each file, a few
		store := storeAt(t, t.TempDir())
		result, err := Run(t.Context(), store, []string{folder}, Options{sortMemory: memory})
		if check(t, err); result.Files != 12 || result.New != 3600 || result.Changed != 40 {
			t.Errorf("result = %+v", result)
		}
		wantSameAsReading(t, store, folder)

		before := snapshot(t, store)
		for _, force := range []bool{false, true} {
			result, err = Run(t.Context(), store, []string{folder}, Options{Force: force})
			if check(t, err); result.New != 0 || (result.Files == 0) == force {
				t.Errorf("repeated with force = %v: %+v", force, result)
			}
			if diff := cmp.Diff(before, snapshot(t, store)); diff != "" {
				t.Errorf("repeating changed the store:\n%s", diff)
			}
		}
	}
}

func TestStoppedThenRunTwiceAtOnce(t *testing.T) {
	folder, dir := shuffledExport(t), t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, err := Run(ctx, storeAt(t, dir), []string{folder}, Options{Progress: func(stage string, _ int64) func(int64) {
		return func(int64) {
			if stage == "storing" {
				stop()
			}
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("a stopped ingest ended with %v", err)
	}
	var both sync.WaitGroup
	for _, store := range []*storage.Store{storeAt(t, dir), storeAt(t, dir)} {
		both.Go(func() {
			if _, err := Run(t.Context(), store, []string{folder}, Options{}); err != nil {
				t.Error(err)
			}
		})
	}
	both.Wait()
	wantSameAsReading(t, storeAt(t, dir), folder)
}

func TestARepeatOnAPrefixReadsOnlyWhatIsNewOrChanged(t *testing.T) {
	proxy, store := storetest.FakeS3(t).Proxy(t), storeAt(t, t.TempDir())
	drops := proxy.Bucket(t, "drops")
	fetches := func(location string, want int) {
		t.Helper()
		proxy.Requests()
		_, err := Run(t.Context(), store, []string{proxy.Location(location)}, Options{S3: proxy.Options()})
		check(t, err)
		if requests := proxy.Requests(); strings.Count(strings.Join(requests, " "), "GET ") != want {
			t.Errorf("want %d files fetched: %q", want, requests)
		}
	}
	write(t, drops, "1.csv", header+day(1, "a"))
	write(t, drops, "deep/2.csv", header+day(2, "b"))
	write(t, drops, "_SUCCESS", "done")
	fetches("drops", 2)
	fetches("drops/", 0)
	write(t, drops, "deep/2.csv", header+day(2, "b")+day(3, "c"))
	write(t, drops, "4.csv", header+day(4, "d"))
	fetches("drops", 2)
	write(t, drops, "5.csv", header+day(5, "e"))
	fetches("drops/5.csv", 1)
	wantValues(t, store, "a b d c e")

	options, empty := Options{S3: proxy.Options()}, []string{proxy.Location("misspelt")}
	if _, err := Run(t.Context(), store, empty, options); err == nil {
		t.Error("a prefix with no files was a success")
	}
	options.AllowEmpty = true
	_, err := Run(t.Context(), store, empty, options)
	check(t, err)
}

func TestKeysWithTwoSlashesAreRead(t *testing.T) {
	server, store := storetest.FakeS3(t), storeAt(t, t.TempDir())
	put := func(key, text string) {
		_, err := server.Client(t).PutObject(t.Context(), storetest.BucketName, key, strings.NewReader(text), int64(len(text)),
			minio.PutObjectOptions{DisableContentSha256: true})
		check(t, err)
	}
	put("drops//1.csv", header+day(1, "a"))
	put("drops/2025//2.csv", header+day(2, "b"))
	put("drops/2025/2.csv", header+day(3, "c"))
	_, err := Run(t.Context(), store, []string{server.Location("drops")}, Options{S3: server.Options()})
	check(t, err)
	wantValues(t, store, "a b c")

	// A server on the way may take such a key for another, so it is refused, but not in silence.
	put("drops/./4.csv", header+day(4, "d"))
	_, err = Run(t.Context(), store, []string{server.Location("drops")}, Options{S3: server.Options()})
	if err == nil || !strings.Contains(err.Error(), "drops/./4.csv") {
		t.Errorf("error = %v", err)
	}
}

func TestABadFileGivesNoRowsAndHoldsUpNoOther(t *testing.T) {
	store, drops := storeAt(t, t.TempDir()), bucket.NewDir(t.TempDir())
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(header + strings.Repeat(day(2, "b"), 300_000))) // several batches
	check(t, w.Close())
	write(t, drops, "1.csv", header+day(1, "a"))
	write(t, drops, "2.csv.gz", packed.String()[:packed.Len()-20])
	for range 2 {
		_, err := Run(t.Context(), store, []string{drops.String()}, Options{})
		if !errors.As(err, new(*PartialError)) || !strings.Contains(err.Error(), "2.csv.gz") {
			t.Errorf("error = %v", err)
		}
		wantValues(t, store, "a")
	}
}

func TestAFileIsReadAgainUntilAllItsRowsAreStored(t *testing.T) {
	store, drops := storeAt(t, t.TempDir()), bucket.NewDir(t.TempDir())
	const damaged = "events/h/hearth-0000000001.parquet"
	write(t, store.Bucket(), damaged, "PAR1")
	write(t, drops, "1.csv", header+day(1, "a")+"other"+day(1, "a"))
	result, err := Run(t.Context(), store, []string{drops.String()}, Options{})
	if !errors.As(err, new(*PartialError)) || result.Changed != 1 {
		t.Errorf("%+v, %v", result, err)
	}
	check(t, store.Bucket().Delete(t.Context(), damaged))
	_, err = Run(t.Context(), store, []string{drops.String()}, Options{})
	check(t, err)
	wantValues(t, store, "a")
}

func TestReplaceKeepsTheTimeBetweenTwoCorrections(t *testing.T) {
	store, drops := storeAt(t, t.TempDir()), bucket.NewDir(t.TempDir())
	write(t, drops, "all.csv", header+day(1, "a")+day(2, "b")+day(3, "c"))
	_, err := Run(t.Context(), store, []string{drops.String()}, Options{})
	check(t, err)
	write(t, drops, "fix-1.csv", header+day(1, "A"))
	write(t, drops, "fix-3.csv", header+day(3, "C"))
	before := snapshot(t, store)
	for _, dryRun := range []bool{true, false} {
		result, err := Run(t.Context(), store, []string{drops.String()}, Options{Replace: &storage.Bounds{}, DryRun: dryRun})
		if check(t, err); result.New != 2 || result.Removed != 2 || cmp.Equal(before, snapshot(t, store)) != dryRun {
			t.Errorf("result = %+v", result)
		}
	}
	wantValues(t, store, "b A C")
}

func TestAStoreInsideTheSourceIsNotRead(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "export.csv"), []byte(header+day(1, "a")), 0o600))
	store := storeAt(t, filepath.Join(dir, "hearth-data"))
	for range 2 {
		result, err := Run(t.Context(), store, []string{dir}, Options{})
		if check(t, err); result.Files+result.Known != 1 {
			t.Errorf("result = %+v", result)
		}
	}
}

func TestTheDemoStoreIsRefused(t *testing.T) {
	store := storeAt(t, t.TempDir())
	check(t, store.Claim(t.Context(), true))
	if _, err := Run(t.Context(), store, []string{shuffledExport(t)}, Options{}); err == nil || len(snapshot(t, store)) != 1 {
		t.Errorf("error = %v", err)
	}
}

func TestWhichZoneWins(t *testing.T) {
	store, drops := storeAt(t, t.TempDir()), bucket.NewDir(t.TempDir())
	text := "household,time,channel,value,timezone\n"
	for household, zone := range map[string]string{"bare": "", "column": "Asia/Tokyo", "table": "Asia/Tokyo"} {
		text += household + ",2025-01-01T08:00:00Z,door,on," + zone + "\n"
	}
	write(t, drops, "1.csv", text)
	_, err := Run(t.Context(), store, []string{drops.String()}, Options{
		Overrides: Overrides{Settings: timeline.Settings{Timezone: "Europe/Paris"}},
		Zones:     map[string]string{"table": "Africa/Cairo"},
	})
	check(t, err)
	for household, want := range map[string]string{"bare": "Europe/Paris", "column": "", "table": "Africa/Cairo"} {
		log, state, err := store.Events(t.Context(), household)
		if check(t, err); state.Stored(log).Timezone != want {
			t.Errorf("%s has the stored zone %q, want %q", household, state.Stored(log).Timezone, want)
		}
	}
}

func TestReadZones(t *testing.T) {
	load := func(zone string) error {
		_, err := time.LoadLocation(zone)
		return err
	}
	for _, text := range []string{
		"household,timezone\nh 1,UTC\nh2,\n",
		"\ufeffTime Zone;Name;Home ID\r\n\r\n UTC ;Ann;h 1\r\n",
		"household,timezone\rh 1,UTC\r",
		"Our homes\n\nid\ttz\nh 1\tUTC\nh 1\tUTC\n1 home\n",
	} {
		if zones, err := ReadZones("z.csv", strings.NewReader(text), load); err != nil || !cmp.Equal(zones, map[string]string{"h 1": "UTC"}) {
			t.Errorf("%q gives %v, %v", text, zones, err)
		}
	}
	for text, want := range map[string]string{
		"h1,UTC\n":                                    "columns household and timezone",
		"household,timezone\nh1,UTC\nh2,Mars\n":       "z.csv: line 3: unknown time zone Mars",
		"household,timezone\nh1,UTC\nh1,Asia/Tokyo\n": `"h1" has two zones`,
		"household,timezone\nM\xfcller,UTC\n":         "UTF-8",
		"household,timezone\n,UTC\n":                  "household is missing",
	} {
		if _, err := ReadZones("z.csv", strings.NewReader(text), load); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
