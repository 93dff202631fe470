package monitor

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/spill"
)

// entry is a household in the index.
type entry struct {
	Name      string         `json:"household"`
	Status    storage.Status `json:"status"`
	At        time.Time      `json:"at"`
	Headline  string         `json:"headline,omitempty"`
	LastEvent time.Time      `json:"last_event,omitzero"`
	Silent    bool           `json:"silent"`
	Cause     string         `json:"cause,omitempty"`
	Error     string         `json:"error,omitempty"`

	SilentChannels []storage.Silence `json:"silent_channels,omitempty"`
}

func newEntry(o storage.Outcome) *entry {
	e := &entry{
		Name: o.Household, Status: o.Status, At: o.At.UTC(), LastEvent: o.LastEvent.UTC(), Silent: o.Silent,
		Cause: o.Cause, Error: o.Error, SilentChannels: o.SilentChannels,
	}
	for _, name := range analysis.Names() {
		e.Headline = cmp.Or(e.Headline, o.Headlines[string(name)])
	}
	return e
}

// Failed reports whether the household's latest run failed on it.
func (e *entry) Failed() bool { return e.Status == storage.StatusFailed }

// rollMemory is what a roll holds, and each of its sorters, before it goes to a temporary file.
const rollMemory = 4 << 20

// filter is a list of households that a page can show.
type filter byte

const (
	showAll    filter = iota // by name
	showFailed               // by name
	showSilent               // the latest to fall silent first
	filters
)

// roll is the entries of a whole fleet, sorted for each filter. A large one lies in a temporary file,
// so that memory does not grow with the fleet; reading through 100,000 takes a few milliseconds.
//
// A record is two 32-bit lengths, the name in lower case, and the entry as JSON.
type roll struct {
	records *spill.Spool
	bounds  [filters + 1]int64 // of each filter's records
	counts  [filters]int
}

const recordHead = 8

func newRoll(outcomes iter.Seq2[storage.Outcome, error], memory int) (*roll, error) {
	sorter := spill.NewSorter(memory)
	defer sorter.Close()
	r := &roll{records: &spill.Spool{Limit: int64(memory)}}
	// Pages may be reading a roll when the next replaces it, so its file goes with the last of them.
	runtime.AddCleanup(r, (*spill.Spool).Close, r.records)

	var record []byte
	for o, err := range outcomes {
		if err != nil {
			return nil, err
		}
		e, folded := newEntry(o), strings.ToLower(o.Household)
		text, err := json.Marshal(e)
		if err != nil {
			return nil, err
		}
		record = binary.LittleEndian.AppendUint32(record[:0], uint32(len(folded)))
		record = binary.LittleEndian.AppendUint32(record, uint32(len(text)))
		record = append(append(record, folded...), text...)
		for f, listed := range [filters]bool{true, e.Failed(), e.Silent} {
			if !listed {
				continue
			}
			key := []byte{byte(f)}
			if filter(f) == showSilent {
				key = binary.BigEndian.AppendUint64(key, uint64(math.MaxInt64-max(0, e.LastEvent.Unix())))
			}
			if err := sorter.Add(string(key)+folded+"\x00"+e.Name, record); err != nil {
				return nil, err
			}
			r.counts[f]++
			r.bounds[f+1] += int64(len(record))
		}
	}
	for f := range filters {
		r.bounds[f+1] += r.bounds[f]
	}
	w := bufio.NewWriterSize(r.records, 64<<10)
	err := sorter.Drain(func(p spill.Pile) error {
		_, err := w.Write(p.Data)
		return err
	})
	return r, cmp.Or(err, w.Flush())
}

// Total, Failed and Silent count the households.
func (r *roll) Total() int  { return r.counts[showAll] }
func (r *roll) Failed() int { return r.counts[showFailed] }
func (r *roll) Silent() int { return r.counts[showSilent] }

// scan calls visit with each record of a filter until it returns false. The slices are lent.
func (r *roll) scan(f filter, visit func(folded, text []byte) bool) error {
	defer runtime.KeepAlive(r)
	in := bufio.NewReaderSize(io.NewSectionReader(r.records.Contents(), r.bounds[f], r.bounds[f+1]-r.bounds[f]), 64<<10)
	head, body := make([]byte, recordHead), []byte(nil)
	for range r.counts[f] {
		_, err := io.ReadFull(in, head)
		name := int(binary.LittleEndian.Uint32(head))
		if size := name + int(binary.LittleEndian.Uint32(head[4:])); err == nil {
			body = slices.Grow(body[:0], size)[:size]
			_, err = io.ReadFull(in, body)
		}
		if err != nil {
			return fmt.Errorf("reading the list of households: %w", err)
		}
		if !visit(body[:name], body[name:]) {
			break
		}
	}
	return nil
}

// search counts a filter's households whose names hold text, in any letter case, and returns
// those of them from place from up to place to.
func (r *roll) search(f filter, text string, from, to int) (found []*entry, total int, err error) {
	wanted := []byte(strings.ToLower(text))
	found = []*entry{}
	var decoding error
	err = r.scan(f, func(folded, text []byte) bool {
		if bytes.Contains(folded, wanted) {
			if total++; from < total && total <= to {
				found = append(found, new(entry))
				decoding = errors.Join(decoding, json.Unmarshal(text, found[len(found)-1]))
			}
		}
		return len(wanted) > 0 || total < to
	})
	if len(wanted) == 0 {
		total = r.counts[f]
	}
	return found, total, cmp.Or(err, decoding)
}

// find returns a household's entry, or nil.
func (r *roll) find(name string) (found *entry, err error) {
	wanted := []byte(strings.ToLower(name))
	err = r.scan(showAll, func(folded, text []byte) bool {
		if bytes.Equal(folded, wanted) {
			if e := new(entry); json.Unmarshal(text, e) == nil && e.Name == name {
				found = e
			}
		}
		return found == nil
	})
	return found, err
}
