package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hearth/hearth/storage/bucket"
)

// refuseForeign returns an error if a place with no store.json holds someone else's files and
// nothing that hearth wrote. Only Claim writes store.json, so a store lacks it if others fill its
// events/, or if it has no events yet.
func (s *Store) refuseForeign(ctx context.Context) error {
	key, listErr := s.unexpectedKey(ctx)
	if key == "" && listErr == nil {
		return nil
	}
	// This comes second, since the key may be from a process that has just begun the store.
	if written, err := s.hasOwnDocument(ctx); written || err != nil {
		return err
	}
	if listErr != nil {
		return listErr
	}
	return s.notAStore(key)
}

func (s *Store) notAStore(key string) error {
	return fmt.Errorf("%s is not empty and is not a hearth store: it holds %s. Give --store a folder or prefix of its own, such as %s",
		s, key, bucket.Path(s.bucket, "hearth-data"))
}

// unexpectedKey returns a key that a new store would not have, or "" if there is none.
func (s *Store) unexpectedKey(ctx context.Context) (string, error) {
	hasEvents, hasSettings := false, false
	for name, err := range s.bucket.Top(ctx) {
		switch {
		case err != nil:
			return "", err
		case name == eventsFolder:
			hasEvents = true
		case name == settingsKey:
			hasSettings = true
		case name == probesFolder, name == "lost+found/", strings.HasPrefix(name, "."):
		case !strings.HasSuffix(name, "/"):
			return name, nil
		default:
			if key, err := s.anyKeyIn(ctx, name); key != "" || err != nil {
				return key, err
			}
		}
	}
	if hasSettings && !hasEvents { // whoever fills events/ may write the settings too
		return settingsKey, nil
	}
	return "", nil
}

// anyKeyIn returns "" for an empty folder.
func (s *Store) anyKeyIn(ctx context.Context, folder string) (string, error) {
	for object, err := range s.bucket.List(ctx, folder) {
		return object.Key, err
	}
	return "", nil
}

// How the documents that hearth writes begin. Their keys prove nothing: others use such names too.
const (
	markOpening      = `{"schema":1`
	settingsOpening  = "{\n  \"schema\": 1"
	scheduleOpening  = `{"schema":1,"cron":`
	stateOpening     = `{"schema":1,"household":`
	tombstoneOpening = `{"schema":1,"erased":`
	recordOpening    = `{"schema":1,"id":`
	rosterOpening    = `{"schema":1,"size":`
)

// hasOwnDocument looks for each document that can be the first that hearth writes in a store.
func (s *Store) hasOwnDocument(ctx context.Context) (bool, error) {
	type document struct{ key, opening string }
	documents := []document{{markKey, markOpening}, {settingsKey, settingsOpening}, {scheduleKey, scheduleOpening}}
	runs, err := s.RunIDs(ctx)
	if err != nil {
		return false, err
	}
	for _, id := range runs {
		documents = append(documents, document{runRecordKey(id), recordOpening}, document{rosterList.key(id, 0), rosterOpening})
	}
	for _, d := range documents {
		if found, err := s.beginsWith(ctx, d.key, d.opening); found || err != nil {
			return found, err
		}
	}
	// These folders come last, since they may be long.
	for _, folder := range []string{erasedFolder, stateFolder} {
		for object, err := range s.bucket.List(ctx, folder) {
			if err != nil {
				return false, err
			}
			if found, err := s.beginsWith(ctx, object.Key, stateOpening, tombstoneOpening); found || err != nil {
				return found, err
			}
		}
	}
	return false, nil
}

// beginsWith reports whether there is an object under key that has one of the openings.
func (s *Store) beginsWith(ctx context.Context, key string, openings ...string) (bool, error) {
	const longestOpening = 64
	r, _, err := s.bucket.Open(ctx, key)
	if errors.Is(err, bucket.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer r.Close()
	head, err := io.ReadAll(io.LimitReader(r, longestOpening))
	if err != nil {
		return false, err
	}
	for _, opening := range openings {
		if strings.HasPrefix(string(head), opening) {
			return true, nil
		}
	}
	return false, nil
}
