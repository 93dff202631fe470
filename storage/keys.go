package storage

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	markKey       = "store.json"
	settingsKey   = "settings.json"
	scheduleKey   = "schedule.json"
	eventsFolder  = "events/"
	stateFolder   = "state/"
	cacheFolder   = "cache/"
	patternsRoot  = "patterns/"
	sourcesFolder = "sources/"
	erasedFolder  = "erased/"
	probesFolder  = "probes/"
	runsRoot      = "runs/"
)

// Reserves reports whether a key is among the store's own, so that it cannot be someone's export.
func Reserves(key string) bool {
	top, _, nested := strings.Cut(key, "/")
	if !nested {
		return slices.Contains([]string{markKey, settingsKey, scheduleKey}, key)
	}
	return slices.Contains([]string{eventsFolder, stateFolder, cacheFolder, patternsRoot, sourcesFolder, erasedFolder, probesFolder, runsRoot}, top+"/")
}

// EventsFolder returns the folder that holds a household's archives.
func (s *Store) EventsFolder(household string) string {
	return eventsFolder + s.escape(household) + "/"
}

// StateKey returns where a household's state or tombstone lies.
func (s *Store) StateKey(household string) string { return stateFolder + s.escape(household) }

func (s *Store) cacheKey(household string) string { return cacheFolder + s.escape(household) }

// patternsFolder returns where a household's artifacts lie: the current ones if run is empty, else
// those of that experiment.
func (s *Store) patternsFolder(run, household string) string {
	folder := patternsRoot + s.escape(household) + "/"
	if run == "" {
		return folder
	}
	return runsRoot + run + "/" + folder
}

func (s *Store) artifactKey(run, household, analysis string) string {
	return s.patternsFolder(run, household) + analysis + ".json"
}

func erasedKey(household string) string  { return erasedFolder + digest(household) }
func receiptsKey(location string) string { return sourcesFolder + digest(location) }

// erasedKeyOfEscaped is erasedKey for a name as it is in keys. A shortened one ends with its digest.
func erasedKeyOfEscaped(escaped string) string {
	if _, sum, shortened := strings.Cut(escaped, shortenedMark); shortened {
		return erasedFolder + sum
	}
	return erasedKey(unescape(escaped))
}

// digest returns 128 bits that stand for text.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

const (
	// A file's name has at most 255 bytes, and on some encrypted file systems 143.
	longestFolder = 128
	// A name that is too long keeps its beginning, then has this mark and its digest.
	shortenedMark = "~"
)

func (s *Store) escape(household string) string { return escape(household, s.mark.FoldedNames) }

// escape returns the name of a household's folder. Ordinary names stay as they are, so that people
// can put files there; other characters become %XX. Where the file system folds names, capitals
// and all that is not ASCII are escaped too.
func escape(household string, folded bool) string {
	const hexDigits = "0123456789ABCDEF"
	device := isDevice(household)
	name := make([]byte, 0, len(household))
	keep := 0 // how much of it a shortened name keeps
	for i := 0; i < len(household); {
		r, size := utf8.DecodeRuneInString(household[i:])
		edge := i == 0 || i+size == len(household)
		if isPlain(r, edge, folded) && (i > 0 || !device) {
			name = append(name, household[i:i+size]...)
		} else {
			for _, b := range []byte(household[i : i+size]) {
				name = append(name, '%', hexDigits[b>>4], hexDigits[b&15])
			}
		}
		if i += size; len(name) <= longestFolder/2 {
			keep = len(name)
		}
	}
	if len(name) == 0 || len(name) > longestFolder {
		return string(name[:keep]) + shortenedMark + digest(household)
	}
	return string(name)
}

// isPlain must never change its answers, since stored keys depend on them. So it names ranges of
// code points, not Unicode's classes, which grow with each release.
func isPlain(r rune, edge, folded bool) bool {
	switch {
	case 'a' <= r && r <= 'z', '0' <= r && r <= '9', strings.ContainsRune("-_@+,()", r):
		return true
	case r == '.', r == ' ': // hidden at the start, and dropped by Windows at the end
		return !edge
	case folded:
		return false
	}
	return 'A' <= r && r <= 'Z' || 0xC0 <= r && r < 0x2000 || 0x3040 <= r && r < 0xD7A4
}

// isDevice reports whether Windows would take the name for a device.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	if stem = strings.TrimRight(stem, " "); len(stem) < 3 || len(stem) > 5 {
		return false
	}
	stem = strings.ToLower(stem)
	if last, size := utf8.DecodeLastRuneInString(stem); unicode.IsNumber(last) {
		stem = stem[:len(stem)-size]
		return stem == "com" || stem == "lpt"
	}
	return slices.Contains([]string{"con", "prn", "aux", "nul"}, stem)
}

// unescape undoes escape, but for a shortened name. It returns what it cannot undo as it is.
func unescape(folder string) string {
	if name, err := url.PathUnescape(folder); err == nil {
		return name
	}
	return folder
}
