package storage

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/bucket"
)

// State is what the store remembers about a household.
type State struct {
	Schema    int    `json:"schema"`
	Household string `json:"household,omitempty"`
	// Erased is when the household was erased. Such a state, its tombstone, holds nothing else.
	Erased time.Time `json:"erased,omitzero"`

	// Reading holds the household's own zone and overrides. Stored gives them ready for use.
	Reading timeline.Settings `json:"reading,omitzero"`
	// DefaultZone is the zone that ingest was given for households with no other.
	DefaultZone string `json:"default_timezone,omitempty"`

	// Corrections keep the rows that were replaced from coming back.
	Corrections []Correction `json:"corrections,omitempty"`

	Mined Mined `json:"mined,omitzero"`
	// Inputs is a digest of the archives and the stored settings that Mined was made from.
	Inputs string `json:"inputs,omitempty"`
	// Artifacts has the version of each analysis's current artifact.
	Artifacts map[string]bucket.Version `json:"artifacts,omitempty"`
	// Cached says that there is a cache of the archives.
	Cached bool `json:"cached,omitempty"`
}

// Mined describes the mining that gave the current artifacts.
type Mined struct {
	// Settings is the digest of the run's settings and methods.
	Settings string `json:"settings"`
	// Asked is when the run was started. Of two runs with different settings the later one wins.
	Asked time.Time `json:"asked,omitzero"`
	// StaleAt is when the same events would give other artifacts; zero for never.
	StaleAt time.Time `json:"stale_at,omitzero"`
	// Summary is what the worker reports again while the household is unchanged.
	Summary json.RawMessage `json:"summary,omitempty"`
}

func (st *State) schemaOf() int { return st.Schema }

// Stored returns the settings that are remembered for the household, which win over a run's.
func (st *State) Stored(log *timeline.Log) timeline.Settings {
	stored := st.Reading
	if stored.Timezone == "" && log.Zone == "" {
		stored.Timezone = st.DefaultZone
	}
	return stored
}

// Override lays the settings that are set in given over those remembered before.
func (st *State) Override(given timeline.Settings) {
	text, _ := json.Marshal(given) // only NaN could fail, and the command line refuses it
	_ = json.Unmarshal(text, &st.Reading)
}

// State returns a household's state, which is empty if there is none yet, or ErrErased.
func (s *Store) State(ctx context.Context, household string) (State, error) {
	state, _, err := s.getState(ctx, household)
	return state, err
}

func (s *Store) getState(ctx context.Context, household string) (State, bucket.Version, error) {
	var state State
	version, err := s.getDocument(ctx, s.StateKey(household), &state)
	switch {
	case errors.Is(err, bucket.ErrNotFound):
		return State{}, "", nil
	case err == nil && !state.Erased.IsZero():
		err = ErrErased
	}
	return state, version, err
}

func (s *Store) putState(ctx context.Context, household string, state State, seen bucket.Version) (bucket.Version, error) {
	state.Schema, state.Household = schema, household
	text, err := json.Marshal(state)
	if err != nil {
		return "", err
	}
	return s.bucket.Put(ctx, s.StateKey(household), text, bucket.IfUnchanged(seen))
}

// UpdateState applies change to a household's state, again if another writer comes between. It
// writes nothing if the state stays as it was, and returns ErrErased for an erased household.
func (s *Store) UpdateState(ctx context.Context, household string, change func(*State)) (changed bool, err error) {
	err = untilSettled(ctx, func(bool) error {
		state, version, err := s.getState(ctx, household)
		if err != nil {
			return err
		}
		before, _ := json.Marshal(state) // it was just decoded
		change(&state)
		if after, err := json.Marshal(state); err != nil || bytes.Equal(before, after) {
			return err
		}
		changed = true
		_, err = s.putState(ctx, household, state, version)
		return err
	})
	return changed, err
}
