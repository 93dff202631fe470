package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/redis/go-redis/v9"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/storage"
)

// redisFlags are embedded by every command that uses the queue.
type redisFlags struct {
	Redis         string `placeholder:"URL" group:"Queue" help:"redis://host:6379/0, rediss://host:6380 or redis-sentinel://host1,host2?master=NAME."`
	RedisPassword string `placeholder:"TEXT" group:"Queue" help:"Its password; better given in the environment."`
	RedisCA       string `name:"redis-ca" placeholder:"FILE" group:"Queue" help:"PEM certificates to trust for rediss://, in place of the system's."`
}

// openQueue connects to Redis and checks it, or starts the embedded queue if there is no --redis.
func (f redisFlags) openQueue(ctx context.Context) (*jobs.Queue, error) {
	redis.SetLogger(redisLog{})
	queue, err := jobs.OpenQueue(jobs.RedisOptions{URL: f.Redis, Password: f.RedisPassword, CAFile: f.RedisCA})
	if err != nil {
		return nil, usageError{err}
	}
	if err := queue.Check(ctx); err != nil {
		queue.Close()
		return nil, err
	}
	return queue, nil
}

// openFleet joins a store and the queue. The caller closes the fleet's Queue.
func (f redisFlags) openFleet(ctx context.Context, store *storage.Store, log *slog.Logger) (*jobs.Fleet, error) {
	queue, err := f.openQueue(ctx)
	if err != nil {
		return nil, err
	}
	return jobs.New(store, queue, log), nil
}

// needRedis refuses the embedded queue for a role that is of no use alone.
func (f redisFlags) needRedis(role string) error {
	if f.Redis == "" {
		return usagef("a %s needs --redis, such as --redis redis://localhost:6379; `hearth serve` and `hearth enqueue` work without", role)
	}
	return nil
}

// dropTasks deletes a household's waiting tasks. With no --redis there are none to reach.
func (f redisFlags) dropTasks(ctx context.Context, store *storage.Store, household string) (int, error) {
	if f.Redis == "" {
		return 0, nil
	}
	fleet, err := f.openFleet(ctx, store, slog.Default())
	if err != nil {
		return 0, err
	}
	defer fleet.Queue.Close()
	return fleet.DropTasks(ctx, household)
}

// redisLog takes go-redis's own remarks, which repeat the errors that it returns.
type redisLog struct{}

func (redisLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, "redis", "detail", fmt.Sprintf(format, args...))
}
