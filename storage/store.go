// Package storage knows where things lie in the store, and in what order to touch them so that
// crashes and other writers lose nothing. docs/store.md has the layout.
package storage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/hearth/hearth/storage/bucket"
)

// schema is the version of the layout, and of the documents that this package defines.
const schema = 1

var (
	// ErrUnknown means that the store has no events of a household.
	ErrUnknown = errors.New("no events")
	// ErrErased means that a household was erased, and takes no more data.
	ErrErased = errors.New("the household was erased")
)

// Store is a fleet's data. It is safe for concurrent use.
type Store struct {
	bucket bucket.Bucket
	mark   mark

	endedRuns sync.Map // the runBrief of each run that is over, by its ID
}

// mark is what is settled when a store is first filled.
type mark struct {
	Schema      int  `json:"schema"`
	Demo        bool `json:"demo,omitempty"`
	FoldedNames bool `json:"folded_names,omitempty"`
}

// Open returns the store in a bucket, which may be empty or hold only events/. It refuses a bucket
// that is in use for something else, and writes nothing.
func Open(ctx context.Context, b bucket.Bucket) (*Store, error) {
	s := &Store{bucket: b}
	_, err := s.getDocument(ctx, markKey, &s.mark)
	switch {
	case errors.Is(err, bucket.ErrNotFound):
		s.mark = mark{Schema: schema, FoldedNames: bucket.FoldsNames(b)}
		err = s.refuseForeign(ctx)
	case err == nil && s.mark.Schema == 0:
		err = s.notAStore(markKey)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Bucket returns what the store lies in.
func (s *Store) Bucket() bucket.Bucket { return s.bucket }

func (s *Store) String() string { return s.bucket.String() }

// Probe checks that the store can be written to and honours conditional writes. A process that
// will write calls it once, at its start.
func (s *Store) Probe(ctx context.Context) error { return bucket.Probe(ctx, s.bucket, probesFolder) }

// Claim marks the store as one for a demo's households or for real ones, and refuses a store that
// holds the other kind.
func (s *Store) Claim(ctx context.Context, demo bool) error {
	marked, err := s.checkClaim(ctx, demo)
	if marked || err != nil {
		return err
	}
	text, err := json.Marshal(mark{Schema: schema, Demo: demo, FoldedNames: s.mark.FoldedNames})
	if err == nil {
		_, err = s.bucket.Put(ctx, markKey, text, bucket.IfAbsent())
	}
	if errors.Is(err, bucket.ErrConflict) {
		_, err = s.checkClaim(ctx, demo)
	}
	return err
}

// CheckClaim returns the error that Claim would, and writes nothing.
func (s *Store) CheckClaim(ctx context.Context, demo bool) error {
	_, err := s.checkClaim(ctx, demo)
	return err
}

func (s *Store) checkClaim(ctx context.Context, demo bool) (marked bool, err error) {
	var found mark
	if _, err = s.getDocument(ctx, markKey, &found); err != nil && !errors.Is(err, bucket.ErrNotFound) {
		return false, err
	}
	marked = err == nil
	used := marked
	if demo && !marked { // households whose files were put there by hand
		for _, err := range s.bucket.Folders(ctx, eventsFolder) {
			if err != nil {
				return false, err
			}
			used = true
			break
		}
	}
	switch {
	case used && demo && !found.Demo:
		return marked, fmt.Errorf("%s holds real households: give the demo a store of its own, such as --store hearth-demo", s)
	case found.Demo && !demo:
		return marked, fmt.Errorf("%s holds the demo's households: delete it, or give yours a store of their own, such as --store my-fleet", s)
	}
	return marked, nil
}

// Settings returns the text of settings.json and its version. Both are empty if there is none.
func (s *Store) Settings(ctx context.Context) ([]byte, bucket.Version, error) {
	text, version, err := bucket.Get(ctx, s.bucket, settingsKey)
	if errors.Is(err, bucket.ErrNotFound) {
		err = nil
	}
	return text, version, err
}

// PutSettings replaces the version of settings.json that was seen, or returns bucket.ErrConflict.
func (s *Store) PutSettings(ctx context.Context, text []byte, seen bucket.Version) error {
	_, err := s.bucket.Put(ctx, settingsKey, text, bucket.IfUnchanged(seen))
	return err
}

// Households yields the name of each household that has archives and was not erased, as a stream.
func (s *Store) Households(ctx context.Context) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		erased, err := s.erased(ctx)
		if err != nil {
			yield("", err)
			return
		}
		for folder, err := range s.bucket.Folders(ctx, eventsFolder) {
			name, counts := "", false
			if err == nil {
				name, counts, err = s.householdIn(ctx, folder)
			}
			if counts && len(erased) > 0 && erased[erasedKey(name)] { // someone has put files there since
				if _, err = s.State(ctx, name); errors.Is(err, ErrErased) {
					continue
				}
			}
			if err != nil {
				yield("", err)
				return
			}
			if counts && !yield(name, nil) {
				return
			}
		}
	}
}

// householdIn names the household of a folder in events/. A folder that someone named otherwise
// than escape would still counts, so that its household fails with the right name, unless the
// right folder is there too.
func (s *Store) householdIn(ctx context.Context, folder string) (name string, counts bool, err error) {
	name = unescape(folder)
	if s.escape(name) == folder {
		return name, true, nil
	}
	if strings.HasPrefix(folder, ".") {
		return "", false, nil
	}
	if strings.Contains(folder, shortenedMark) {
		var state State
		if _, err := s.getDocument(ctx, stateFolder+folder, &state); err == nil {
			return state.Household, state.Erased.IsZero(), nil
		} else if !errors.Is(err, bucket.ErrNotFound) {
			return "", false, err
		}
	}
	for _, err := range s.bucket.List(ctx, s.EventsFolder(name)) {
		return name, false, err
	}
	return name, true, nil
}

// erased returns the erasedKey of each household that was ever erased. They spare Households from
// reading every state.
func (s *Store) erased(ctx context.Context) (map[string]bool, error) {
	keys := make(map[string]bool)
	for object, err := range s.bucket.List(ctx, erasedFolder) {
		if err != nil {
			return nil, err
		}
		keys[object.Key] = true
	}
	return keys, nil
}

// versioned is a stored JSON document.
type versioned interface{ schemaOf() int }

func (m *mark) schemaOf() int { return m.Schema }

func (s *Store) getDocument(ctx context.Context, key string, into versioned) (bucket.Version, error) {
	text, version, err := bucket.Get(ctx, s.bucket, key)
	if err != nil {
		return "", err
	}
	err = json.Unmarshal(text, into)
	if into.schemaOf() > schema {
		err = fmt.Errorf("it has schema %d and this hearth reads %d: upgrade hearth", into.schemaOf(), schema)
	}
	if err != nil {
		return "", &DataError{fmt.Errorf("%s: %w", bucket.Path(s.bucket, key), err)}
	}
	return version, nil
}

// DataError is a fault in what the store holds, such as a corrupt archive. Trying again cannot help.
type DataError struct{ Err error }

func (e *DataError) Error() string { return e.Err.Error() }
func (e *DataError) Unwrap() error { return e.Err }
