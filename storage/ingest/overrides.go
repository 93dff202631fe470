package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
)

// Overrides change what is remembered about how to read a household.
type Overrides struct {
	// Forget drops what was remembered before, but for a zone that was set for the household itself.
	Forget   bool              `json:"forget,omitempty"`
	Settings timeline.Settings `json:"settings,omitzero"`
}

// IsZero reports whether the overrides change nothing.
func (o Overrides) IsZero() bool { return !o.Forget && o.Settings.IsZero() }

// withFiles applies overrides that came with an export. Their zone is for the households that have
// no other, so it neither hides a timezone column nor undoes a correction.
func (o Overrides) withFiles(state *storage.State) {
	if o.Forget {
		state.Reading, state.DefaultZone = timeline.Settings{Timezone: state.Reading.Timezone}, ""
	}
	if o.Settings.Timezone != "" {
		state.DefaultZone, o.Settings.Timezone = o.Settings.Timezone, ""
	}
	state.Override(o.Settings)
}

// remembered returns the change to the state of a household in the files, or nil for none.
func (j *job) remembered(household string) func(*storage.State) {
	zone := j.Zones[household]
	switch {
	case j.DryRun && zone != "": // setZones has not stored it
		return func(state *storage.State) {
			state.Reading.Timezone = zone
			j.Overrides.withFiles(state)
		}
	case j.Overrides.IsZero():
		return nil
	}
	return j.Overrides.withFiles
}

// Correct applies overrides to one household that is in the store, and returns its new state.
func Correct(ctx context.Context, store *storage.Store, household string, o Overrides, dryRun bool) (state storage.State, err error) {
	change := func(s *storage.State) {
		if o.Forget {
			s.Reading, s.DefaultZone = timeline.Settings{}, ""
		}
		s.Override(o.Settings)
		state = *s
	}
	err = store.Peek(ctx, household, func(h *storage.Household) error {
		change(&h.State)
		return nil
	})
	if err != nil || dryRun {
		return state, err
	}
	_, err = store.UpdateState(ctx, household, change)
	return state, err
}

// setZones stores each household's own zone, also for those that have no events yet, and returns
// the households whose zone changed.
func (j *job) setZones(ctx context.Context) ([]string, error) {
	return those(ctx, slices.Sorted(maps.Keys(j.Zones)), func(ctx context.Context, household string) (bool, error) {
		changed, err := j.setZone(ctx, household, j.Zones[household])
		if errors.Is(err, storage.ErrErased) {
			return false, nil
		}
		return changed, err
	})
}

// noteUnknown tells of zones that were set for no known household, as when a spreadsheet has
// turned 007 into 7.
func (j *job) noteUnknown(ctx context.Context, households []string) error {
	unknown, err := those(ctx, households, func(ctx context.Context, household string) (bool, error) {
		err := j.store.Peek(ctx, household, func(*storage.Household) error { return nil })
		if errors.Is(err, storage.ErrUnknown) {
			return true, nil
		}
		return false, err
	})
	if j.result.ZonesUnused = len(unknown); len(unknown) > 0 {
		j.result.unusedExample = unknown[0]
	}
	return err
}

// those returns the households that pass a test, in the memory of the given ones.
func those(ctx context.Context, households []string, test func(context.Context, string) (bool, error)) ([]string, error) {
	err := forEach(ctx, len(households), func(ctx context.Context, i int) error {
		passes, err := test(ctx, households[i])
		if !passes {
			households[i] = ""
		}
		return err
	})
	return slices.DeleteFunc(households, func(name string) bool { return name == "" }), err
}

func (j *job) setZone(ctx context.Context, household, zone string) (changed bool, err error) {
	if j.DryRun {
		state, err := j.store.State(ctx, household)
		return state.Reading.Timezone != zone, err
	}
	return j.store.UpdateState(ctx, household, func(s *storage.State) { s.Reading.Timezone = zone })
}
