package archive

import "runtime"

// line runs jobs side by side and finishes them in the order they were started. A job returns its
// last step, which runs on the goroutine that owns the line. The zero line is ready to use.
type line struct {
	running []chan func() error
	spare   int // jobs beyond what the cores need, to keep them busy through a slow last step
}

// start begins a job, after finishing the oldest if enough are under way.
func (l *line) start(job func() (last func() error)) error {
	// More cores than this outrun the one goroutine that reads and gathers.
	const mostCores = 8
	if len(l.running) >= 2*min(runtime.GOMAXPROCS(0), mostCores)+l.spare {
		if err := l.next()(); err != nil {
			return err
		}
	}
	done := make(chan func() error, 1)
	l.running = append(l.running, done)
	go func() { done <- job() }()
	return nil
}

func (l *line) next() func() error {
	done := l.running[0]
	l.running = l.running[1:]
	return <-done
}

// finish completes the jobs under way, up to the first that fails.
func (l *line) finish() error {
	for len(l.running) > 0 {
		if err := l.next()(); err != nil {
			return err
		}
	}
	return nil
}

// abandon waits for the jobs under way, without their last steps.
func (l *line) abandon() {
	for len(l.running) > 0 {
		l.next()
	}
}
