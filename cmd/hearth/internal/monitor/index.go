package monitor

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/hearth/hearth/storage"
)

const (
	// A page waits this long for the index to catch up, and then shows the one that there is.
	indexPatience = 60 * time.Millisecond
	// With no page asking, the index looks for changes this often.
	indexEvery = 30 * time.Second
	// While a run keeps changing the index, reading it again takes at most one part in so many of the time.
	indexRest = 5
)

// snapshot is every household's latest outcome at one time. It never changes.
type snapshot struct {
	*roll
	whole    *storage.Run        // the latest complete run over the whole fleet, if there is one
	progress map[string]progress // of the runs that it was read from
}

// progress changes whenever a run's stored outcomes do.
type progress struct {
	stage          storage.Stage
	shards, erased int
}

func progressOf(run *storage.Run) progress {
	return progress{run.Stage, run.Checkpoint.Shards, run.Erased}
}

// index keeps the store's index of households at hand, so that no page has to fetch it.
type index struct {
	store *storage.Store
	asks  chan struct{}

	mu      sync.Mutex
	current *snapshot     // nil until it has been read
	err     error         // of the latest look
	looked  chan struct{} // closed when a look that is yet to begin has ended
}

func newIndex(store *storage.Store) *index {
	return &index{store: store, asks: make(chan struct{}, 1), looked: make(chan struct{})}
}

// get returns the index, and whether it is known to be up to date.
func (x *index) get(ctx context.Context) (s *snapshot, fresh bool, err error) {
	x.mu.Lock()
	looked := x.looked
	x.mu.Unlock()
	select {
	case x.asks <- struct{}{}:
	default:
	}
	for impatient := time.Tick(indexPatience); ; {
		select {
		case <-ctx.Done():
			return nil, false, ctx.Err()
		case <-looked:
			fresh = true
		case <-impatient:
		}
		x.mu.Lock()
		s, err = x.current, x.err
		x.mu.Unlock()
		switch {
		case fresh && err != nil:
			return nil, false, err
		case s != nil:
			return s, fresh, nil
		case fresh: // an erasure has just dropped it
			return x.get(ctx)
		}
	}
}

// keep looks at the store whenever a page asks, and now and then besides, until ctx ends.
func (x *index) keep(ctx context.Context) {
	for {
		x.mu.Lock()
		looked := x.looked
		x.looked = make(chan struct{})
		x.mu.Unlock()

		began := time.Now()
		running, err := x.look(ctx)
		x.mu.Lock()
		x.err = err
		x.mu.Unlock()
		close(looked)

		var rest time.Duration
		if running {
			rest = min(indexRest*time.Since(began), indexEvery)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
		select {
		case <-ctx.Done():
			return
		case <-x.asks:
		case <-time.After(indexEvery):
		}
	}
}

// look reads the index again if the runs behind it have changed, and says if one is still going.
func (x *index) look(ctx context.Context) (running bool, err error) {
	runs, err := x.store.IndexRuns(ctx)
	if err != nil {
		return false, fmt.Errorf("listing the runs: %w", err)
	}
	old, next := x.current, &snapshot{progress: map[string]progress{}} // only this goroutine writes x.current
	same := old != nil && len(old.progress) == len(runs)
	for _, run := range runs {
		running = running || !run.Over()
		if run.All && run.Complete() {
			next.whole = run
		}
		next.progress[run.ID] = progressOf(run)
		same = same && old.progress[run.ID] == progressOf(run)
		if old != nil && old.progress[run.ID].erased != run.Erased {
			x.set(nil) // pages wait rather than show a name that was erased
		}
	}
	if same {
		return running, nil
	}

	if next.roll, err = newRoll(x.store.Index(ctx), rollMemory); err != nil {
		return false, fmt.Errorf("reading the index of households: %w", err)
	}
	x.set(next)
	return running, nil
}

func (x *index) set(s *snapshot) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.current = s
}
