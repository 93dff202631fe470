package analysis

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// InOrder runs work for 0 to n-1 on every core, and hands the results to use in that order, on
// one goroutine. Only a few results wait at any time. It stops at use's first error.
func InOrder[T any](ctx context.Context, n int, work func(i int) T, use func(T) error) error {
	type job struct {
		i      int
		result chan T
	}
	workers := runtime.GOMAXPROCS(0)
	todo, pending := make(chan job, 32*workers), make(chan job, 32*workers)
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() error {
			for j := range todo {
				if ctx.Err() == nil {
					j.result <- work(j.i)
				}
			}
			return nil
		})
	}
	group.Go(func() error {
		defer close(todo)
		defer close(pending)
		for i := range n {
			j := job{i, make(chan T, 1)}
			select {
			case pending <- j:
				todo <- j
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	group.Go(func() error {
		for j := range pending {
			select {
			case result := <-j.result:
				if err := use(result); err != nil {
					return err
				}
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	return group.Wait()
}
