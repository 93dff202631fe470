package ingest

import (
	"encoding/json"
	"errors"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
)

// The files by which hearth's own output is known. An export has the second in place of the first
// while its tables are being replaced.
const (
	exportManifest = "manifest.json"
	exportPending  = "_pending.json"
	storeMark      = "store.json"
)

// Outputs is the exports and stores that lie among some files. They hold no events to be read.
type Outputs struct {
	exported map[string]bool // files
	stores   []string        // folders, as path.Split gives them
}

// Notice looks into a file if its name could be that of an export's manifest or a store's mark.
func (o *Outputs) Notice(source archive.Source) error {
	folder, name := path.Split(filepath.ToSlash(source.Name))
	if name != exportManifest && name != exportPending && name != storeMark {
		return nil
	}
	r, err := source.Open()
	if errors.Is(err, bucket.ErrNotFound) {
		return nil // the export has moved on since it was listed
	} else if err != nil {
		return err
	}
	defer r.Close()
	const longest = 1 << 20
	text, err := io.ReadAll(io.LimitReader(r, longest))
	if err != nil {
		return err
	}
	var document struct {
		Schema    int
		Generator string
		Tables    []struct{ File string }
	}
	ours := json.Unmarshal(text, &document) == nil && document.Schema > 0
	switch {
	case ours && name == storeMark:
		o.stores = append(o.stores, folder)
	case ours && document.Generator == "hearth":
		if o.exported == nil {
			o.exported = make(map[string]bool)
		}
		o.exported[folder+name] = true
		for _, table := range document.Tables {
			o.exported[folder+table.File] = true
		}
	}
	return nil
}

// Holds reports whether a file belongs to an export or a store that was noticed.
func (o *Outputs) Holds(source archive.Source) bool {
	name := filepath.ToSlash(source.Name)
	return o.exported[name] || slices.ContainsFunc(o.stores, func(folder string) bool { return reserved(folder, name) })
}

// reserved reports whether a file is among those of the store in a folder.
func reserved(store, file string) bool {
	key, inside := strings.CutPrefix(file, store)
	return inside && storage.Reserves(key)
}

// inStore returns a test for the keys of a location that lead into the store that is being filled,
// by whatever links. That store may have no mark yet, and a link may lead to a part of it.
func (j *job) inStore(location string) func(key string) bool {
	store := resolved(j.store.String())
	if reserved(store, resolved(location)) {
		return func(string) bool { return false } // it was asked for by name
	}
	folders := make(map[string]string)
	return func(key string) bool {
		folder, name := path.Split(key)
		if folders[folder] == "" {
			folders[folder] = resolved(location + folder)
		}
		return reserved(store, folders[folder]+name)
	}
}

// resolved is absolute, with symbolic links followed.
func resolved(location string) string {
	location = absolute(location)
	if bucket.IsS3(location) {
		return location
	}
	if target, err := filepath.EvalSymlinks(location); err == nil {
		return absolute(target)
	}
	return location
}
