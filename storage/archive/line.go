package archive

import (
	"context"
	"runtime"
)

// line runs jobs side by side and finishes them in the order they were started. A job returns its
// last step, which runs on the goroutine that owns the line. The zero line is ready to use.
type line struct {
	running []chan func() error
	spare   int // jobs beyond what the cores need, to keep them busy through a slow last step

	budget   *Budget
	reserved []int64 // from the budget, for each job that is running and then for any next one
}

// reserve takes the memory for the next job from the budget. It finishes the line's own jobs
// rather than wait while they hold memory, so that lines cannot wait for each other.
func (l *line) reserve(ctx context.Context, bytes int64) error {
	if l.budget == nil {
		return nil
	}
	bytes = min(bytes, l.budget.bytes)
	for !l.budget.batches.TryAcquire(bytes) {
		if len(l.running) == 0 {
			if err := l.budget.batches.Acquire(ctx, bytes); err != nil {
				return err
			}
			break
		}
		if err := l.finishOldest(); err != nil {
			return err
		}
	}
	l.reserved = append(l.reserved, bytes)
	return nil
}

// release gives back the oldest reservation, if there is one.
func (l *line) release() {
	if len(l.reserved) > 0 {
		l.budget.batches.Release(l.reserved[0])
		l.reserved = l.reserved[1:]
	}
}

// start begins a job, after finishing the oldest if enough are under way.
func (l *line) start(job func() (last func() error)) error {
	// More cores than this outrun the one goroutine that reads and gathers.
	const mostCores = 8
	if len(l.running) >= 2*min(runtime.GOMAXPROCS(0), mostCores)+l.spare {
		if err := l.finishOldest(); err != nil {
			return err
		}
	}
	done := make(chan func() error, 1)
	l.running = append(l.running, done)
	go func() { done <- job() }()
	return nil
}

// runHere does a job on the calling goroutine, and completes it after those under way.
func (l *line) runHere(job func() (last func() error)) error {
	last := job()
	if err := l.finish(); err != nil {
		return err
	}
	defer l.release()
	return last()
}

func (l *line) finishOldest() error {
	last := <-l.running[0]
	l.running = l.running[1:]
	defer l.release()
	return last()
}

// finish completes the jobs under way, up to the first that fails.
func (l *line) finish() error {
	for len(l.running) > 0 {
		if err := l.finishOldest(); err != nil {
			return err
		}
	}
	return nil
}

// abandon waits for the jobs under way, without their last steps.
func (l *line) abandon() {
	for _, done := range l.running {
		<-done
	}
	l.running = nil
	for len(l.reserved) > 0 {
		l.release()
	}
}
