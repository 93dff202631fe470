package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hearth/hearth/jobs"
)

type workerCmd struct {
	serviceFlags `embed:""`
	workerFlags  `embed:""`
}

func (workerCmd) Help() string {
	return `Start as many as you like. On SIGTERM a worker finishes the households that it has begun.

Example:
  hearth worker --store s3://homes/hearth --redis redis://localhost:6379 --metrics-listen :9090`
}

func (c *workerCmd) Run(ctx context.Context) error {
	if err := c.needRedis("worker"); err != nil {
		return err
	}
	c.spareCollector()
	return c.runService(ctx, true, c.work)
}

// workerFlags size the worker in worker, serve and an enqueue with no Redis.
type workerFlags struct {
	Concurrency uint16        `placeholder:"N" group:"Worker" help:"Households under way at once, most of them waiting for the store (64 a core by default)."`
	Memory      memorySize    `placeholder:"SIZE" group:"Worker" help:"The memory to keep to (192MiB by default). A household that needs more is mined alone."`
	Grace       time.Duration `default:"20s" placeholder:"TIME" group:"Worker" help:"How long begun households may take to finish on SIGTERM (${default} by default)."`
}

func (f workerFlags) work(ctx context.Context, fleet *jobs.Fleet) error {
	return fleet.NewWorker(jobs.WorkerOptions{Concurrency: int(f.Concurrency), Memory: int64(f.Memory), Grace: f.Grace}).Run(ctx)
}

// memorySize is a number of bytes, written like 512MiB or 2GB.
type memorySize int64

func (m *memorySize) UnmarshalText(text []byte) error {
	const least = 32 << 20
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size < least || size > math.MaxInt64 {
		return fmt.Errorf("%q is not a size of 32MiB or more, such as 512MiB", text)
	}
	*m = memorySize(size)
	return nil
}

// spareCollector lets garbage fill the worker's memory before it is collected. A worker keeps so
// little that the collector would otherwise run every few households.
func (f workerFlags) spareCollector() {
	spareCollector(cmp.Or(int64(f.Memory), jobs.DefaultMemory), 400)
}
