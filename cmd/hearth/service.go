package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

	"github.com/hearth/hearth/jobs"
)

// serviceFlags are embedded by worker, scheduler, monitor and serve.
type serviceFlags struct {
	storeFlags `embed:""`
	redisFlags `embed:""`

	MetricsListen string     `placeholder:"ADDRESS" group:"Operation" help:"Serve /healthz, /readyz and /metrics here, such as :9090."`
	LogFormat     string     `enum:"auto,json,text" default:"auto" placeholder:"FORMAT" group:"Operation" help:"json or text; by default text on a terminal only."`
	LogLevel      slog.Level `default:"info" placeholder:"LEVEL" group:"Operation" help:"debug, info (the default), warn or error."`
}

// role is one part of a service. It returns nil once its context has ended.
type role func(context.Context, *jobs.Fleet) error

// runService runs roles on one fleet until ctx ends or one of them fails. A service that will not
// write does not probe the store, so it needs no right to write.
func (f serviceFlags) runService(ctx context.Context, writes bool, roles ...role) error {
	log := f.logger()
	slog.SetDefault(log)
	open := f.openStore
	if writes {
		open = f.openStoreToWrite
	}
	store, err := open(ctx)
	if err != nil {
		return err
	}
	fleet, err := f.openFleet(ctx, store, log)
	if err != nil {
		return err
	}
	defer fleet.Queue.Close()
	if f.MetricsListen != "" {
		listener, err := net.Listen("tcp", f.MetricsListen)
		if err != nil {
			return fmt.Errorf("--metrics-listen: %w", err)
		}
		server := &http.Server{Handler: fleet.Probes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
		defer server.Close()
		go func() {
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				log.Error("health and metrics are no longer served", "error", err)
			}
		}()
		log.Info("serving health and metrics", "address", listener.Addr().String())
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, run := range roles {
		group.Go(func() error { return run(ctx, fleet) })
	}
	return group.Wait()
}

func (f serviceFlags) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "text" || f.LogFormat == "auto" && term.IsTerminal(int(os.Stderr.Fd())) {
		return slog.New(slog.NewTextHandler(os.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, options))
}

// workIfEmbedded is the role of a worker for a process that has no Redis to hand its runs to.
func workIfEmbedded(ctx context.Context, fleet *jobs.Fleet) error {
	if !fleet.Queue.Embedded() {
		return nil
	}
	return fleet.NewWorker(jobs.WorkerOptions{}).Run(ctx)
}
