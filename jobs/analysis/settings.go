package analysis

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/zones"
)

// defaultDays is half a year in whole weeks, so that no weekday is favoured.
const defaultDays = 182

// mostDays is twenty years, longer than any log.
const mostDays = 7305

// Settings are everything but the events that decides an artifact. A field left at zero takes
// its default. The same struct is the command-line flags, settings.json and a task's payload.
type Settings struct {
	Analyses []Name        `json:"analyses,omitempty" name:"analysis" placeholder:"NAME" help:"routines (the default), activities, rules or situations; several with commas."`
	Days     int           `json:"days,omitempty" placeholder:"N" help:"Cover each household's latest N days (182 by default)."`
	Until    timeline.Date `json:"until,omitempty" placeholder:"DATE" help:"Leave out what came after this date, such as 2025-03-14."`

	Reading timeline.Settings `json:"reading,omitzero" embed:"" group:"Zones and values"`
	Tuning  `embed:""`
}

// Chosen returns the analyses to run, each once and in the order of Names.
func (s Settings) Chosen() []Name {
	if len(s.Analyses) == 0 {
		return []Name{Routines}
	}
	return slices.DeleteFunc(Names(), func(n Name) bool { return !slices.Contains(s.Analyses, n) })
}

// With returns s with every field that is set in changes laid over it.
func (s Settings) With(changes Settings) Settings { return overlay(s, changes) }

// overlay goes through JSON, which leaves out zero fields and shares no map with its inputs.
func overlay[T Settings | timeline.Settings](layers ...T) (merged T) {
	for _, layer := range layers {
		text, _ := json.Marshal(layer) // only NaN could fail, and Validate refuses it
		_ = json.Unmarshal(text, &merged)
	}
	return merged
}

// Digest is equal for two settings exactly when they give the same artifacts from the same
// events. It covers the versions of the methods, so an upgrade changes it.
func (s Settings) Digest() string {
	s.Analyses = s.Chosen()
	if s.Days == 0 {
		s.Days = defaultDays
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(s) // as in overlay
	for _, name := range s.Analyses {
		a, _ := lookup(name)
		_, _ = fmt.Fprintln(hash, Schema, a.version)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// Validate reports the first setting that cannot be used, by its flag.
func (s Settings) Validate() error {
	if s.Days < 0 || s.Days > mostDays {
		return fmt.Errorf("--days %d: give 1 to %d", s.Days, mostDays)
	}
	if err := ValidateReading(s.Reading); err != nil {
		return err
	}
	for _, name := range s.Analyses {
		if err := name.Validate(); err != nil {
			return err
		}
	}
	for _, a := range analyses {
		if err := a.validate(s.Tuning); err != nil {
			return err
		}
	}
	return nil
}

// ValidateReading reports the first zone, kind or threshold that cannot be used, by its flag.
func ValidateReading(s timeline.Settings) error {
	for _, zone := range [][2]string{{"--timezone", s.Timezone}, {"--input-timezone", s.InputTimezone}} {
		if _, err := zones.Load(zone[1]); err != nil && zone[1] != "" {
			return fmt.Errorf("%s: %w", zone[0], err)
		}
	}
	return s.Validate()
}
