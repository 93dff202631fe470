package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

const settingsSchema = 1

// settingsFile is settings.json. People may write it by hand, so the schema may be left out.
type settingsFile struct {
	Schema int `json:"schema"`
	analysis.Settings
}

// ReadSettings returns the fleet's settings, which are the defaults until they are changed.
func ReadSettings(ctx context.Context, store *storage.Store) (analysis.Settings, error) {
	text, _, err := store.Settings(ctx)
	if err != nil {
		return analysis.Settings{}, err
	}
	return parseSettings(store, text)
}

func parseSettings(store *storage.Store, text []byte) (analysis.Settings, error) {
	var file settingsFile
	if len(text) == 0 {
		return file.Settings, nil
	}
	err := decodeStrictly(bytes.TrimPrefix(text, []byte("\uFEFF")), &file)
	if file.Schema > settingsSchema {
		err = fmt.Errorf("it has schema %d and this hearth reads %d: upgrade hearth", file.Schema, settingsSchema)
	} else if err == nil {
		err = file.Validate()
	}
	if err != nil {
		return file.Settings, fmt.Errorf("settings.json in %s: %w; mend it, or start again with `hearth settings --reset`", store, err)
	}
	return file.Settings, nil
}

// decodeStrictly refuses a setting that it does not know: a slip of the pen, or a later version's.
func decodeStrictly[T settingsFile | analysis.Settings](text []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// ChangeSettings lays changes over the fleet's settings, or over the defaults if reset is set,
// and returns the result.
func ChangeSettings(ctx context.Context, store *storage.Store, changes analysis.Settings, reset bool) (analysis.Settings, error) {
	for {
		var settings analysis.Settings
		text, seen, err := store.Settings(ctx)
		if err == nil && !reset {
			settings, err = parseSettings(store, text)
		}
		if err != nil {
			return settings, err
		}
		settings = settings.With(changes)
		if err := settings.Validate(); err != nil {
			return settings, err
		}
		if text, err = json.MarshalIndent(settingsFile{settingsSchema, settings}, "", "  "); err != nil {
			return settings, err
		}
		if err := store.PutSettings(ctx, append(text, '\n'), seen); !errors.Is(err, bucket.ErrConflict) {
			return settings, err
		}
	}
}
