package generated

import (
	"context"
	"errors"
	"fmt"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
)

// Put stores a generated household and reports whether it wrote anything. It passes over one that
// is there already or was erased, so an interrupted fleet can be generated again. It never mixes
// its rows with other events.
func Put(ctx context.Context, store *storage.Store, log *timeline.Log) (wrote bool, err error) {
	exists := false
	would, err := store.Add(ctx, storage.Addition{Rows: log, DryRun: true, Reserve: func(int64) error {
		exists = true
		return nil
	}})
	switch {
	case errors.Is(err, storage.ErrErased):
		return false, nil
	case err != nil || would.New == 0:
		return false, err
	case exists || would.Others:
		return false, fmt.Errorf("%s already has other events of household %q: give these households other names with --prefix", store, log.Household)
	}
	_, err = store.Add(ctx, storage.Addition{Rows: log})
	return err == nil, err
}
