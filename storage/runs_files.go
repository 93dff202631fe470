package storage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"

	"github.com/hearth/hearth/storage/bucket"
)

func (s *Store) putRunFile(ctx context.Context, key string, file versioned, when bucket.Condition) (bucket.Version, error) {
	data, err := json.Marshal(file)
	if err != nil {
		return "", err
	}
	return s.bucket.Put(ctx, key, data, when)
}

// ShardSize is the most households in one shard of a run.
const ShardSize = 1000

// shard is one file of a list. A run's lists are cut alike: shard n of each is about the
// households in shard n of the roster.
type shard[T any] struct {
	Schema int    `json:"schema"`
	Counts Counts `json:"counts,omitzero"` // in outcomes; erasing a name does not change them
	Size   int    `json:"size,omitempty"`  // in the roster; likewise
	Items  []T    `json:"items"`
}

func (f *shard[T]) schemaOf() int { return f.Schema }

// runList is one of a run's sharded lists.
type runList[T any] struct {
	folder    string
	household func(T) string
}

var (
	rosterList   = runList[string]{"roster", func(name string) string { return name }}
	outcomesList = runList[Outcome]{"outcomes", func(o Outcome) string { return o.Household }}
	failuresList = runList[Outcome]{"failures", func(o Outcome) string { return o.Household }}
	alertsList   = runList[Alert]{"alerts", func(a Alert) string { return a.Household }}
)

func (l runList[T]) key(run string, n int) string {
	return fmt.Sprintf("%s%s/%06d.json", runFolder(run), l.folder, n)
}

func (l runList[T]) get(ctx context.Context, s *Store, run string, n int) (file shard[T], err error) {
	_, err = s.getDocument(ctx, l.key(run, n), &file)
	return file, err
}

func (l runList[T]) put(ctx context.Context, s *Store, run string, n int, file shard[T], when bucket.Condition) error {
	file.Schema = schema
	_, err := s.putRunFile(ctx, l.key(run, n), &file, when)
	return err
}

// all streams the items of the shards that exist.
func (l runList[T]) all(ctx context.Context, s *Store, run string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		keys, err := s.shardKeys(ctx, run, l.folder)
		if err != nil {
			yield(none, err)
			return
		}
		for file, err := range readAhead(ctx, len(keys), func(ctx context.Context, i int) (file shard[T], err error) {
			_, err = s.getDocument(ctx, keys[i], &file)
			return file, err
		}) {
			if err != nil {
				yield(none, err)
				return
			}
			for _, item := range file.Items {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

var shardName = regexp.MustCompile(`^\d{6}\.json$`)

// shardKeys returns the keys of the shards that one of a run's lists has, in order.
func (s *Store) shardKeys(ctx context.Context, run, list string) (keys []string, err error) {
	if !runName.MatchString(run) {
		return nil, fmt.Errorf("%w: %q", ErrNoRun, run)
	}
	folder := runFolder(run) + list + "/"
	objects, err := bucket.ListSorted(ctx, s.bucket, folder)
	for _, object := range objects {
		if shardName.MatchString(object.Key[len(folder):]) {
			keys = append(keys, object.Key)
		}
	}
	return keys, err
}

// keep rewrites a shard with only the households that are wanted, and purges its older versions.
func (l runList[T]) keep(ctx context.Context, s *Store, run string, n int, wanted func(household string) bool) error {
	key := l.key(run, n)
	for {
		var file shard[T]
		version, err := s.getDocument(ctx, key, &file)
		if errors.Is(err, bucket.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		kept := []T{}
		for _, item := range file.Items {
			if wanted(l.household(item)) {
				kept = append(kept, item)
			}
		}
		if len(kept) == len(file.Items) {
			_, err = s.bucket.Purge(ctx, key, true)
			return err
		}
		file.Items = kept
		if err := l.put(ctx, s, run, n, file, bucket.IfUnchanged(version)); err != nil && !errors.Is(err, bucket.ErrConflict) {
			return err
		}
	}
}

// readsAhead hides the store's latency and spreads decoding over the cores.
const readsAhead = 8

// readAhead yields read(0) to read(count-1) in order, with a few reads under way at once.
func readAhead[T any](ctx context.Context, count int, read func(context.Context, int) (T, error)) iter.Seq2[T, error] {
	type result struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var results [readsAhead]chan result
		for i, next := 0, 0; i < count; i++ {
			// It starts small, since many callers want only the first.
			for ; next < min(count, 2*i+1, i+readsAhead); next++ {
				done := make(chan result, 1)
				results[next%readsAhead] = done
				go func(n int) {
					value, err := read(ctx, n)
					done <- result{value, err}
				}(next)
			}
			if r := <-results[i%readsAhead]; !yield(r.value, r.err) {
				return
			}
		}
	}
}
