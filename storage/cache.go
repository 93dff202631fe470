package storage

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
)

// A household with several archives has a cache, so that one more archive costs three requests
// however many came before. It is a line of JSON that lists the archives, then all their rows as
// one Parquet file. Any cache is true of the versions that it lists, so writers need no order.

// cacheSchema changes when files come to be read differently, which voids the caches.
const cacheSchema = 2

type cacheIndex struct {
	Schema int    `json:"schema"`
	Parts  []part `json:"archives"`
}

// part is one archive's share of a log.
type part struct {
	Key        string              `json:"key"`
	Version    bucket.Version      `json:"version"`
	Rows       int                 `json:"rows"`
	Kept       int64               `json:"kept"` // rows of the file, which may each hold several events
	Rejections []archive.Rejection `json:"rejections,omitempty"`
	Zone       string              `json:"timezone,omitempty"`

	first int // its first row in the cache
}

func (p part) report() archive.Report {
	report := archive.Report{Kept: p.Kept, Events: int64(p.Rows), Rejections: p.Rejections}
	for _, rejection := range p.Rejections {
		report.Rejected += rejection.Rows
	}
	report.Read = report.Kept + report.Rejected
	return report
}

type cache struct {
	parts map[string]part // by key
	rows  int
	data  []byte // Parquet
}

// getCache returns an empty cache if the stored one is missing or of no use.
func (s *Store) getCache(ctx context.Context, household string) (cache, error) {
	data, _, err := bucket.Get(ctx, s.bucket, s.cacheKey(household))
	if err != nil && !errors.Is(err, bucket.ErrNotFound) {
		return cache{}, err
	}
	return parseCache(data), nil
}

func parseCache(data []byte) cache {
	line, data, _ := bytes.Cut(data, []byte("\n"))
	var index cacheIndex
	if json.Unmarshal(line, &index) != nil || index.Schema != cacheSchema {
		return cache{}
	}
	c := cache{parts: make(map[string]part, len(index.Parts)), data: data}
	for _, p := range index.Parts {
		if p.Rows < 0 {
			return cache{}
		}
		p.first = c.rows
		c.parts[p.Key] = p
		c.rows += p.Rows
	}
	return c
}

func (c cache) holds(object bucket.Object) bool { return c.parts[object.Key].Version == object.Version }

// saveCache writes what Load read, if that saves requests, and reports whether there is a cache.
func (h *Household) saveCache(ctx context.Context) (cached bool, err error) {
	key := h.store.cacheKey(h.Name)
	switch {
	case len(h.archives) == 1 && h.State.Cached:
		return false, h.store.bucket.Delete(ctx, key)
	case len(h.archives) == 1 || h.uncached == nil:
		return h.State.Cached, nil
	}
	data, err := encodeCache(h.parts, h.uncached)
	if err == nil {
		_, err = h.store.bucket.Put(ctx, key, data, bucket.Always())
	}
	return true, err
}

func encodeCache(parts []part, log *timeline.Log) ([]byte, error) {
	line, err := json.Marshal(cacheIndex{cacheSchema, parts})
	if err != nil {
		return nil, err
	}
	return archive.Encode(append(line, '\n'), log)
}
