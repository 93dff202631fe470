package storage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
)

// ErrSuperseded means that a later run, with other settings, has mined the household already.
var ErrSuperseded = errors.New("a later run has mined the household")

// Household is one attempt's view of a household. It is for one goroutine.
//
// An attempt learns the versions of the artifacts before it lists the archives, and replaces only
// those versions. So whatever it replaces was made from an earlier listing than its own.
type Household struct {
	Name  string
	State State
	// Contended says that an earlier try of this visit met another writer.
	Contended bool
	// Report accounts for the rows of the archives, after Load.
	Report archive.Report

	store     *Store
	version   bucket.Version            // of State
	artifacts map[string]bucket.Version // as last seen, by analysis
	archives  []bucket.Object           // in the order in which they are read
	loading
}

// Visit reads a household's state and lists its archives, which takes two requests, and calls
// work. If work fails because another writer came between, it does all that again, so work must
// be safe to repeat. Visit returns ErrErased, ErrUnknown, a *DataError or work's own error;
// anything else is a fault that may pass.
func (s *Store) Visit(ctx context.Context, household string, work func(*Household) error) error {
	err := s.Peek(ctx, household, work)
	if errors.Is(err, ErrErased) {
		// This attempt, or one that was killed, may have written since the household was erased.
		ctx, cancel := toCleanUp(ctx)
		defer cancel()
		if _, err := s.purgeResults(ctx, "", household); err != nil {
			return err
		}
	}
	return err
}

// Peek is Visit for work that only reads.
func (s *Store) Peek(ctx context.Context, household string, work func(*Household) error) error {
	return untilSettled(ctx, func(again bool) (err error) {
		h := &Household{Name: household, Contended: again, store: s}
		if h.State, h.version, err = s.getState(ctx, household); err != nil {
			return err
		}
		h.artifacts = h.State.Artifacts
		if again { // the other writer may have died before it recorded its artifacts
			if h.artifacts, err = s.artifactVersions(ctx, household); err != nil {
				return err
			}
		}
		folder, err := s.listArchives(ctx, household)
		if err != nil {
			return err
		}
		if h.archives = folder.live(); len(h.archives) == 0 {
			return fmt.Errorf("%w in %s", ErrUnknown, bucket.Path(s.bucket, s.EventsFolder(household)))
		}
		return work(h)
	})
}

// mostTries is far more than writers ever meet on one household.
const mostTries = 32

// untilSettled repeats try while it ends in a conflict.
func untilSettled(ctx context.Context, try func(again bool) error) error {
	err := try(false)
	for n := 1; n < mostTries && errors.Is(err, bucket.ErrConflict); n++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(rand.N(time.Duration(n*n) * time.Millisecond)): // so that two writers fall out of step
		}
		err = try(true)
	}
	return err
}

func (s *Store) artifactVersions(ctx context.Context, household string) (map[string]bucket.Version, error) {
	folder, versions := s.patternsFolder("", household), make(map[string]bucket.Version)
	for object, err := range s.bucket.List(ctx, folder) {
		if err != nil {
			return nil, err
		}
		versions[strings.TrimSuffix(object.Key[len(folder):], ".json")] = object.Version
	}
	return versions, nil
}

// Bytes returns the stored size of the household's archives.
func (h *Household) Bytes() (total int64) {
	for _, object := range h.archives {
		total += object.Size
	}
	return total
}

// Unchanged reports whether mining now, with the settings of that digest, would give the current
// artifacts again.
func (h *Household) Unchanged(settings string, now time.Time) bool {
	mined := h.State.Mined
	return mined.Settings == settings && (mined.StaleAt.IsZero() || now.Before(mined.StaleAt)) &&
		h.State.Inputs == h.inputs() && maps.Equal(h.artifacts, h.State.Artifacts)
}

func (h *Household) inputs() string {
	text, _ := json.Marshal(h.State.Reading) // it was just decoded
	text = append(text, h.State.DefaultZone...)
	for _, object := range h.archives {
		text = fmt.Appendf(text, "\n%q %s", object.Key, object.Version)
	}
	return digest(string(text))
}

// Previous returns the current artifact of an analysis, or nil if there is none.
func (h *Household) Previous(ctx context.Context, analysis string) ([]byte, error) {
	if h.artifacts[analysis] == "" {
		return nil, nil
	}
	document, _, err := bucket.Get(ctx, h.store.bucket, h.store.artifactKey("", h.Name, analysis))
	if errors.Is(err, bucket.ErrNotFound) {
		err = nil
	}
	return document, err
}

// Commit makes documents, which are keyed by analysis, the current artifacts, and records what
// they were mined from. Return its error to Visit. The state is written last, and only over the
// one that was read, which also proves that the household has not been erased meanwhile.
func (h *Household) Commit(ctx context.Context, documents map[string][]byte, mined Mined) error {
	state := h.State
	if state.Mined.Asked.After(mined.Asked) {
		if state.Mined.Settings != mined.Settings {
			return ErrSuperseded
		}
		mined.Asked = state.Mined.Asked
	}
	state.Mined, state.Inputs = mined, h.inputs()
	state.Artifacts = make(map[string]bucket.Version, len(documents))
	maps.Copy(state.Artifacts, h.artifacts)

	err := h.write(ctx, documents, state)
	if err != nil {
		return cmp.Or(h.purgeIfErased(ctx, ""), err)
	}
	return err
}

func (h *Household) write(ctx context.Context, documents map[string][]byte, state State) (err error) {
	s := h.store
	for _, analysis := range slices.Sorted(maps.Keys(documents)) {
		seen := bucket.IfUnchanged(h.artifacts[analysis])
		if state.Artifacts[analysis], err = s.bucket.Put(ctx, s.artifactKey("", h.Name, analysis), documents[analysis], seen); err != nil {
			return err
		}
	}
	if state.Cached, err = h.saveCache(ctx); err != nil {
		return err
	}
	_, err = s.putState(ctx, h.Name, state, h.version)
	return err
}

// CommitExperiment stores documents under a run, and leaves the current artifacts and the state
// alone. Return its error to Visit.
func (h *Household) CommitExperiment(ctx context.Context, run string, documents map[string][]byte) (err error) {
	for analysis, document := range documents {
		if _, err = h.store.bucket.Put(ctx, h.store.artifactKey(run, h.Name, analysis), document, bucket.Always()); err != nil {
			break
		}
	}
	return cmp.Or(h.purgeIfErased(ctx, run), err)
}

func (h *Household) purgeIfErased(ctx context.Context, run string) error {
	return h.store.undoIfErased(ctx, h.Name, func(ctx context.Context) error {
		_, err := h.store.purgeResults(ctx, run, h.Name)
		return err
	})
}

// Artifact returns a household's current artifact, or the one from an experiment if run is not
// empty. If there is none the error is ErrErased, ErrUnknown or else bucket.ErrNotFound.
func (s *Store) Artifact(ctx context.Context, run, household, analysis string) ([]byte, error) {
	document, _, err := bucket.Get(ctx, s.bucket, s.artifactKey(run, household, analysis))
	if errors.Is(err, bucket.ErrNotFound) {
		return nil, s.Peek(ctx, household, func(*Household) error { return err })
	}
	return document, err
}

// Events returns all of a household's events and its state, or ErrErased or ErrUnknown. It writes
// nothing.
func (s *Store) Events(ctx context.Context, household string) (log *timeline.Log, state State, err error) {
	err = s.Peek(ctx, household, func(h *Household) (err error) {
		state = h.State
		log, err = h.Load(ctx)
		return err
	})
	return log, state, err
}

// purgeResults removes what was mined from a household: in an experiment, or else at present.
func (s *Store) purgeResults(ctx context.Context, run, household string) (int, error) {
	artifacts, err := s.bucket.Purge(ctx, s.patternsFolder(run, household), false)
	if err != nil || run != "" {
		return artifacts, err
	}
	caches, err := s.bucket.Purge(ctx, s.cacheKey(household), false)
	return artifacts + caches, err
}
