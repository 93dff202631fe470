package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/bucket"
)

// testingT is what *testing.T and *rapid.T share.
type testingT interface {
	Helper()
	Context() context.Context
	Fatalf(format string, args ...any)
}

func check(t testingT, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func storeIn(t testingT, b bucket.Bucket) *Store {
	t.Helper()
	s, err := Open(t.Context(), b)
	check(t, err)
	return s
}

func dirStore(t *testing.T) *Store { return storeIn(t, bucket.NewDir(t.TempDir())) }

var epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// logOf reads rows written as "3:door:on 4:door:off", where the number is hours since epoch.
func logOf(household, rows string) *timeline.Log {
	log := &timeline.Log{Household: household}
	for row := range strings.FieldsSeq(rows) {
		fields := strings.Split(row, ":")
		hours, _ := strconv.Atoi(fields[0])
		log.Append(timeline.Event{Time: timeline.Stamp{Nanos: epoch.Add(time.Duration(hours) * time.Hour).UnixNano()}, Channel: fields[1], Value: fields[2]})
	}
	return log
}

// rowsOf undoes logOf.
func rowsOf(log *timeline.Log) string {
	var rows []string
	for i := range log.Len() {
		e := log.Event(i)
		rows = append(rows, fmt.Sprintf("%d:%s:%s", time.Duration(e.Time.Nanos-epoch.UnixNano())/time.Hour, e.Channel, e.Value))
	}
	return strings.Join(rows, " ")
}

// drop puts a CSV file into a household's folder, as another program would.
func drop(t testingT, s *Store, household, name, rows string) {
	t.Helper()
	text, log := "time,channel,value\n", logOf(household, rows)
	for i := range log.Len() {
		e := log.Event(i)
		text += time.Unix(0, e.Time.Nanos).UTC().Format(time.RFC3339) + "," + e.Channel + "," + e.Value + "\n"
	}
	putText(t, s, s.EventsFolder(household)+name, text)
}

func putText(t testingT, s *Store, key, text string) {
	t.Helper()
	_, err := s.bucket.Put(t.Context(), key, []byte(text), bucket.Always())
	check(t, err)
}

func addRows(ctx context.Context, s *Store, household, rows string) error {
	_, err := s.Add(ctx, Addition{Rows: logOf(household, rows)})
	return err
}

func wantRows(t testingT, s *Store, household, want string) {
	t.Helper()
	log, _, err := s.Events(t.Context(), household)
	check(t, err)
	if got := rowsOf(log); got != want {
		t.Fatalf("%q has the rows %q, want %q", household, got, want)
	}
}

func keysIn(t testingT, s *Store, folder string) string {
	t.Helper()
	var keys []string
	for object, err := range s.bucket.List(t.Context(), folder) {
		check(t, err)
		keys = append(keys, object.Key[len(folder):])
	}
	return strings.Join(keys, " ")
}

// refresh makes a worker's requests. Its artifacts are the rows that it read.
func refresh(ctx context.Context, s *Store, household string, analyses ...string) (mined bool, err error) {
	analyses = append([]string{"routines"}, analyses...)
	settings := strings.Join(analyses, ",")
	err = s.Visit(ctx, household, func(h *Household) error {
		if mined = !h.Unchanged(settings, epoch); !mined {
			return nil
		}
		log, err := h.Load(ctx)
		if err != nil {
			return err
		}
		if _, err := h.Previous(ctx, "routines"); err != nil {
			return err
		}
		documents := make(map[string][]byte)
		for _, analysis := range analyses {
			documents[analysis] = []byte(rowsOf(log))
		}
		return h.Commit(ctx, documents, Mined{Settings: settings})
	})
	return mined, err
}

func wantRefresh(t testingT, s *Store, household string, wantMined bool, want string) {
	t.Helper()
	mined, err := refresh(t.Context(), s, household)
	check(t, err)
	if mined != wantMined {
		t.Fatalf("mined = %v", mined)
	}
	wantArtifact(t, s, household, want)
}

func wantArtifact(t testingT, s *Store, household, want string) {
	t.Helper()
	if got, err := s.Artifact(t.Context(), "", household, "routines"); err != nil || string(got) != want {
		t.Fatalf("the artifact is %q, %v; want %q", got, err, want)
	}
}

// interrupted is a bucket that calls interrupt just before one of its requests. If that fails, so
// do this request and all later ones, as if the process had been killed.
type interrupted struct {
	bucket.Bucket
	countdown atomic.Int32
	interrupt func() error
	killed    atomic.Bool
}

var errKilled = errors.New("killed")

func (b *interrupted) next() error {
	if b.countdown.Add(-1) == 0 && b.interrupt() != nil {
		b.killed.Store(true)
	}
	if b.killed.Load() {
		return errKilled
	}
	return nil
}

func (b *interrupted) Open(ctx context.Context, key string) (io.ReadCloser, bucket.Object, error) {
	if err := b.next(); err != nil {
		return nil, bucket.Object{}, err
	}
	return b.Bucket.Open(ctx, key)
}

func (b *interrupted) List(ctx context.Context, folder string) iter.Seq2[bucket.Object, error] {
	if err := b.next(); err != nil {
		return func(yield func(bucket.Object, error) bool) { yield(bucket.Object{}, err) }
	}
	return b.Bucket.List(ctx, folder)
}

func (b *interrupted) Put(ctx context.Context, key string, data []byte, when bucket.Condition) (bucket.Version, error) {
	if err := b.next(); err != nil {
		return "", err
	}
	return b.Bucket.Put(ctx, key, data, when)
}

func (b *interrupted) Delete(ctx context.Context, key string) error {
	if err := b.next(); err != nil {
		return err
	}
	return b.Bucket.Delete(ctx, key)
}

// atEachRequest runs a scene once for each request that is made through the slow store, with an
// interruption just before that request. The scene gets both stores new and empty.
func atEachRequest(t *testing.T, empty func(*testing.T) bucket.Bucket, interrupt func(*testing.T, *Store) error, scene func(t *testing.T, s, slow *Store, happened func() bool)) {
	for n, reached := int32(1), true; reached && !t.Failed(); n++ {
		t.Run(fmt.Sprint("request ", n), func(t *testing.T) {
			s := storeIn(t, empty(t))
			b := &interrupted{Bucket: s.bucket, interrupt: func() error { return interrupt(t, s) }}
			b.countdown.Store(n)
			happened := func() bool { return b.countdown.Load() <= 0 }
			scene(t, s, &Store{bucket: b, mark: s.mark}, happened)
			if reached = happened(); !reached && n == 1 {
				t.Error("the scene makes no request")
			}
		})
	}
}
