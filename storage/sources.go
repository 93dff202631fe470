package storage

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/hearth/hearth/storage/bucket"
)

// Receipt stands for one version of a source file, read with certain options. It is a digest,
// since a file's name may name a household that is later erased.
type Receipt string

// NewReceipt returns the receipt for a file and whatever else decides the rows read from it.
func NewReceipt(name string, version bucket.Version, options string) Receipt {
	return Receipt(digest(name + "\x00" + string(version) + "\x00" + options))
}

type receipts struct {
	Schema int       `json:"schema"`
	Read   []Receipt `json:"read"`
}

func (r *receipts) schemaOf() int { return r.Schema }

// Receipts returns what has been ingested from a file, folder or prefix.
func (s *Store) Receipts(ctx context.Context, location string) ([]Receipt, error) {
	var stored receipts
	_, err := s.getDocument(ctx, receiptsKey(location), &stored)
	if errors.Is(err, bucket.ErrNotFound) {
		err = nil
	}
	return stored.Read, err
}

// PutReceipts replaces the receipts of a location. Of two writers the last wins, which at worst
// has a file read once more.
func (s *Store) PutReceipts(ctx context.Context, location string, read []Receipt) error {
	text, err := json.Marshal(receipts{schema, read})
	if err == nil {
		_, err = s.bucket.Put(ctx, receiptsKey(location), text, bucket.Always())
	}
	return err
}
