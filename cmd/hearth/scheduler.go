package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/jobs/export"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/ingest"
	"github.com/hearth/hearth/storage/zones"
)

type schedulerCmd struct {
	schedulerFlags `embed:""`
	serviceFlags   `embed:""`
}

func (schedulerCmd) Help() string {
	return `Each due run happens once, however many schedulers there are. If the latest one has not happened,
it starts at once.

Example:
  hearth scheduler --store s3://homes/hearth --redis redis://localhost:6379 \
    --cron-zone Europe/London --source s3://homes/drops --export s3://homes/tables`
}

func (c *schedulerCmd) Run(ctx context.Context) error {
	schedule, err := c.scheduling(c.s3Options())
	if err != nil {
		return err
	}
	if err := c.needRedis("scheduler"); err != nil {
		return err
	}
	return c.runService(ctx, true, schedule)
}

// schedulerFlags are embedded by scheduler and serve.
type schedulerFlags struct {
	Cron         string        `default:"30 2 * * *" placeholder:"EXPRESSION" group:"Schedule" help:"When to refresh the fleet (\"${default}\" by default)."`
	CronZone     string        `default:"UTC" placeholder:"ZONE" group:"Schedule" help:"The zone of --cron (${default} by default)."`
	Source       []string      `sep:"none" placeholder:"DIR|URL" group:"Schedule" help:"First ingest what is new in this folder or s3:// prefix. Repeatable."`
	Export       string        `placeholder:"DIR|URL" group:"Schedule" help:"End by exporting the fleet's tables here."`
	ExportFormat export.Format `enum:"parquet,csv" default:"parquet" placeholder:"FORMAT" group:"Schedule" help:"parquet (the default) or csv."`
	KeepDays     uint16        `default:"30" placeholder:"N" group:"Schedule" help:"Delete runs that are older (${default} by default)."`

	webhookFlags `embed:""`
	Files        fileFlags `embed:""`
}

// scheduling checks the flags, and returns the scheduler's role.
func (f schedulerFlags) scheduling(s3 bucket.S3Options) (role, error) {
	zone, err := zones.Load(f.CronZone)
	if err != nil {
		return nil, usagef("--cron-zone: %w", err)
	}
	s := &jobs.Scheduler{Keep: time.Duration(f.KeepDays) * 24 * time.Hour}
	if s.Schedule, err = jobs.ParseSchedule(f.Cron, zone); err != nil {
		return nil, usagef("--cron: %w", err)
	}
	if f.KeepDays == 0 {
		return nil, usagef("--keep-days must be 1 or more")
	}
	if s.Webhook, err = f.webhook(); err != nil {
		return nil, err
	}
	for _, source := range f.Source {
		if _, err := bucket.Open(source, s3); err != nil {
			return nil, usagef("--source: %w", err)
		}
		if _, err := f.Files.options(); err != nil {
			return nil, err
		}
		s.Ingest = func(ctx context.Context) error { return f.ingestSources(ctx, s.Store, s3) }
	}
	if f.Export != "" {
		dest, err := bucket.Open(f.Export, s3)
		if err != nil {
			return nil, usagef("--export: %w", err)
		}
		s.Export = func(ctx context.Context) error { return f.exportTables(ctx, s.Store, dest) }
	}
	return func(ctx context.Context, fleet *jobs.Fleet) error {
		s.Fleet = fleet
		s.Run(ctx)
		return nil
	}, nil
}

func (f schedulerFlags) ingestSources(ctx context.Context, store *storage.Store, s3 bucket.S3Options) error {
	read, err := f.Files.options() // each night, since it holds the present time
	if err != nil {
		return err
	}
	defer spareCollector(ingestMemory, 100)()
	result, err := ingest.Run(ctx, store, f.Source, ingest.Options{S3: s3, Read: read, AllowEmpty: true})
	slog.Info("ingested", "files", result.Files, "households", result.Changed, "events", result.New, "rejected", result.Rows.Rejected,
		"corrected", result.Corrected, "gone", result.Gone, "gone_from", result.GoneFrom)
	if errors.As(err, new(*ingest.PartialError)) && !errors.As(err, new(*bucket.Error)) {
		return jobs.Final(err)
	}
	return err
}

func (f schedulerFlags) exportTables(ctx context.Context, store *storage.Store, dest bucket.Bucket) error {
	manifest, err := export.Write(ctx, store, dest, export.Options{Format: f.ExportFormat})
	if manifest != nil {
		slog.Info("exported", "households", manifest.Households, "to", dest.String())
	}
	if errors.Is(err, export.ErrUnreadable) {
		return jobs.Final(err)
	}
	return err
}

// webhookFlags are embedded by scheduler, serve and enqueue.
type webhookFlags struct {
	Webhook       string `placeholder:"URL" group:"Alerts" help:"Post each alert here."`
	WebhookSecret string `placeholder:"TEXT" group:"Alerts" help:"The key that signs the posts; better given in the environment."`
}

// webhook returns nil if none is set.
func (f webhookFlags) webhook() (*jobs.Webhook, error) {
	if f.Webhook == "" {
		return nil, nil
	}
	hook, err := jobs.NewWebhook(f.Webhook, f.WebhookSecret)
	if err != nil {
		return nil, usageError{err}
	}
	return hook, nil
}
