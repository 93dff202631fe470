package export_test

import (
	"context"
	"crypto/sha256"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/jobs/export"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

var night = time.Date(2025, time.July, 9, 2, 30, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fleet returns a store after one run of every analysis. Its first household is silent, and its
// last has failed.
func fleet(t testing.TB, names ...string) *storage.Store {
	t.Helper()
	ctx := t.Context()
	store := must(storage.Open(ctx, bucket.NewDir(t.TempDir())))
	log, _ := synth.Situations{Dates: timeline.Dates{From: timeline.DateOf(night) - 30, To: timeline.DateOf(night) - 2}}.Household(0)
	home := must(analysis.Resolve(log, timeline.Settings{}, timeline.Settings{}))
	artifacts := must(analysis.Mine(home, analysis.Settings{Analyses: analysis.Names()}, night))
	outcomes := make([]storage.Outcome, len(names), len(names)+1)
	for i, name := range names {
		o := &outcomes[i]
		*o = storage.Outcome{Household: name, Status: storage.StatusMined, At: night, Silent: i == 0}
		o.LastEvent, o.From, o.Headlines = night.Add(-36*time.Hour), artifacts[0].From, map[string]string{}
		documents := map[string][]byte{}
		for _, a := range artifacts {
			documents[string(a.Analysis)], o.Headlines[string(a.Analysis)] = must(a.MarshalJSON()), ""
		}
		must(store.Bucket().Put(ctx, store.EventsFolder(name)+"a.csv", []byte("time\n"), bucket.Always()))
		if err := store.Visit(ctx, name, func(h *storage.Household) error { return h.Commit(ctx, documents, storage.Mined{}) }); err != nil {
			t.Fatal(err)
		}
	}
	outcomes[0].SilentChannels = []storage.Silence{{Channel: "app", LastEvent: outcomes[0].LastEvent}}
	outcomes = append(outcomes, storage.Outcome{Household: "broken", Status: storage.StatusFailed, At: night, Cause: "corrupt archive"})
	run := &storage.Run{ID: storage.NewRunID(night), Stage: storage.Done, All: true, Shards: 1}
	if err := errors.Join(store.CreateRun(ctx, run), store.PutRoster(ctx, run.ID, 0, append(names, "broken"))); err != nil {
		t.Fatal(err)
	}
	must(store.PutOutcomes(ctx, run.ID, 0, outcomes, storage.Counts{}))
	return store
}

func contents(t testing.TB, b bucket.Bucket) map[string]string {
	files := map[string]string{}
	for object, err := range b.List(t.Context(), "") {
		must(object, err)
		data, _, err := bucket.Get(t.Context(), b, object.Key)
		files[object.Key] = string(must(data, err))
	}
	return files
}

func parquetRows(data string) (rows [][]string) {
	reader := parquet.NewGenericReader[any](strings.NewReader(data))
	fields := reader.Schema().Fields()
	var header []string
	for _, f := range fields {
		header = append(header, f.Name())
	}
	for row := make([]parquet.Row, 1); ; {
		if n, _ := reader.ReadRows(row); n == 0 {
			return append([][]string{header}, rows...)
		}
		cells := make([]string, len(fields))
		for i, v := range row[0] {
			switch kind := fields[i].Type().String(); {
			case v.IsNull():
			case kind == "DATE":
				cells[i] = timeline.Date(v.Int32()).String()
			case strings.HasPrefix(kind, "TIMESTAMP"):
				cells[i] = time.UnixMicro(v.Int64()).UTC().Format(time.RFC3339Nano)
			case v.Kind() == parquet.Double:
				cells[i] = strconv.FormatFloat(v.Double(), 'f', -1, 64)
			default:
				cells[i] = v.String()
			}
		}
		rows = append(rows, cells)
	}
}

func TestBothFormatsHoldTheSameRows(t *testing.T) {
	names := []string{"=1+1", "'quoted", `a "b";=c,` + "\n", "Köln/../7"}
	store, asParquet, asCSV := fleet(t, names...), storetest.FakeS3(t).Bucket(t, "tables"), bucket.NewDir(t.TempDir())
	manifest := must(export.Write(t.Context(), store, asParquet, export.Options{}))
	must(export.Write(t.Context(), store, asCSV, export.Options{Format: export.CSV}))
	parquets, csvs := contents(t, asParquet), contents(t, asCSV)

	var stored export.Manifest
	if err := json.Unmarshal([]byte(parquets["manifest.json"]), &stored); err != nil || !cmp.Equal(&stored, manifest) {
		t.Errorf("stored manifest %+v, %v", stored, err)
	}
	tables := 2
	for _, name := range analysis.Names() {
		tables += len(name.Schemas())
	}
	if manifest.Households != 5 || len(manifest.Tables) != tables || len(parquets) != tables+1 {
		t.Errorf("%d files for %d tables: %+v", len(parquets), tables, manifest)
	}
	for _, table := range manifest.Tables {
		data := parquets[table.File]
		exact, guarded := parquetRows(data), must(csv.NewReader(strings.NewReader(csvs[table.Name+".csv"])).ReadAll())
		if int64(len(exact)-1) != table.Rows || int64(len(data)) != table.Bytes || fmt.Sprintf("%x", sha256.Sum256([]byte(data))) != table.SHA256 {
			t.Errorf("%+v does not describe its file", table)
		}
		for _, row := range guarded {
			for i := range row {
				row[i] = strings.TrimPrefix(row[i], "'")
			}
		}
		if diff := cmp.Diff(exact, guarded); diff != "" {
			t.Errorf("%s: %s", table.Name, diff)
		}
	}
	for file, want := range map[string]string{
		"households.csv":      `"'=1+1","mined",2025-07-09T02:30:00Z,1,2025-07-07T14:30:00Z,36,,2025-06-09,,0,0,0,,` + "\n",
		"silent_channels.csv": `"'=1+1","app",2025-07-07T14:30:00Z` + "\n",
		"situations.csv":      `"Köln/../7","app","s1",`,
	} {
		if !strings.Contains(csvs[file], want) {
			t.Errorf("%s lacks %s in\n%s", file, want, csvs[file])
		}
	}
}

// faulty fails the reads and writes of keys that hold some text.
type faulty struct {
	bucket.Bucket
	text string
}

var errDown = errors.New("down")

func (f faulty) Open(ctx context.Context, key string) (io.ReadCloser, bucket.Object, error) {
	if strings.Contains(key, f.text) {
		return nil, bucket.Object{}, errDown
	}
	return f.Bucket.Open(ctx, key)
}

func (f faulty) Upload(ctx context.Context, key string, r io.Reader) error {
	if strings.Contains(key, f.text) {
		_, _ = io.Copy(io.Discard, r)
		return errDown
	}
	return f.Bucket.Upload(ctx, key, r)
}

func TestAFailedExportLeavesTheEarlierOneOrNoManifest(t *testing.T) {
	ctx, store, dest := t.Context(), fleet(t, "a", "b"), bucket.NewDir(t.TempDir())
	must(export.Write(ctx, store, dest, export.Options{Format: export.CSV}))
	before := contents(t, dest)

	failing := must(storage.Open(ctx, faulty{store.Bucket(), "patterns/b/"}))
	if _, err := export.Write(ctx, failing, dest, export.Options{Format: export.CSV}); !errors.Is(err, errDown) {
		t.Errorf("got %v from a store that is down", err)
	}
	if diff := cmp.Diff(before, contents(t, dest)); diff != "" {
		t.Error(diff)
	}

	if _, err := export.Write(ctx, store, faulty{dest, "routines"}, export.Options{}); !errors.Is(err, errDown) {
		t.Errorf("got %v from a destination that is down", err)
	}
	if _, there := contents(t, dest)["manifest.json"]; there {
		t.Error("a manifest vouches for a half-replaced export")
	}
	manifest := must(export.Write(ctx, store, dest, export.Options{}))
	if files := contents(t, dest); len(files) != len(manifest.Tables)+1 {
		t.Errorf("%d files for %d tables: the earlier exports left some", len(files), len(manifest.Tables))
	}
}

func TestOtherFilesAreNeverReplaced(t *testing.T) {
	store := fleet(t, "a")
	for _, name := range []string{"households.csv", "situations.csv", "manifest.json"} {
		dir := t.TempDir()
		must(0, os.WriteFile(filepath.Join(dir, name), []byte("{}"), 0o600))
		_, err := export.Write(t.Context(), store, bucket.NewDir(dir), export.Options{Format: export.CSV})
		if files := contents(t, bucket.NewDir(dir)); err == nil || !cmp.Equal(files, map[string]string{name: "{}"}) {
			t.Errorf("%s: error %v, files %q", name, err, files)
		}
	}
}

func TestADamagedArtifactIsNamedAndTheRestExported(t *testing.T) {
	ctx, store, dest := t.Context(), fleet(t, "a", "b"), bucket.NewDir(t.TempDir())
	must(store.Bucket().Put(ctx, "patterns/a/situations.json", []byte("{"), bucket.Always()))
	manifest, err := export.Write(ctx, store, dest, export.Options{Format: export.CSV})
	if !errors.Is(err, export.ErrUnreadable) || manifest.Unreadable != 1 {
		t.Fatalf("got %+v, %v", manifest, err)
	}
	files := contents(t, dest)
	if !strings.Contains(files["households.csv"], `"situations: `) || !strings.Contains(files["situations.csv"], `"b",`) {
		t.Errorf("got %s%s", files["households.csv"], files["situations.csv"])
	}
}

func TestAnEmptyStoreIsRefused(t *testing.T) {
	store := must(storage.Open(t.Context(), bucket.NewDir(t.TempDir())))
	if _, err := export.Write(t.Context(), store, bucket.NewDir(t.TempDir()), export.Options{}); err == nil {
		t.Error("a mistyped store would have replaced an export with empty tables")
	}
}
