package storage

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/hearth/hearth/storage/bucket"
)

// Receipt stands for something that was read, without saying what. It is a digest, since a file's
// name or rows may tell of a household that is later erased.
type Receipt string

// NewReceipt returns the receipt for a file and whatever else decides the rows read from it.
func NewReceipt(name string, version bucket.Version, options string) Receipt {
	return Receipt(digest(name + "\x00" + string(version) + "\x00" + options))
}

// Receipts are what has been ingested from a file, folder or prefix.
type Receipts struct {
	Schema int `json:"schema"`
	// Read has a receipt for each version of a file whose rows are stored.
	Read []Receipt `json:"read"`
	// Files is keyed by a receipt with no version, so that a file is found again when it has changed.
	Files map[Receipt]FileRecord `json:"files,omitempty"`
}

// FileRecord is what is remembered of a file from when it was last read.
type FileRecord struct {
	// Version is the receipt of the latest version that was seen, and Rank is its FileRows.Rank.
	Version Receipt `json:"version"`
	Rank    int64   `json:"rank,omitempty"`

	// The rest is of the latest version whose rows were all stored.
	Events int64   `json:"events,omitempty"`
	Tail   Receipt `json:"tail,omitempty"`  // of the events at its end, if those may be cut short
	Bytes  int64   `json:"bytes,omitempty"` // its length, if it has a Tail
}

func (r *Receipts) schemaOf() int { return r.Schema }

// Receipts returns those of a location, which are empty if it was never ingested.
func (s *Store) Receipts(ctx context.Context, location string) (Receipts, error) {
	var stored Receipts
	_, err := s.getDocument(ctx, receiptsKey(location), &stored)
	if errors.Is(err, bucket.ErrNotFound) {
		err = nil
	}
	return stored, err
}

// PutReceipts replaces the receipts of a location. Of two writers the last wins, which at worst
// has a file read once more.
func (s *Store) PutReceipts(ctx context.Context, location string, receipts Receipts) error {
	receipts.Schema = schema
	text, err := json.Marshal(receipts)
	if err == nil {
		_, err = s.bucket.Put(ctx, receiptsKey(location), text, bucket.Always())
	}
	return err
}
