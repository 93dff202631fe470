package main

import "context"

type serveCmd struct {
	monitorFlags   `embed:""`
	schedulerFlags `embed:""`
	workerFlags    `embed:""`
	serviceFlags   `embed:""`
}

func (serveCmd) Help() string {
	return `With no --redis the queue is embedded, so one machine needs nothing else.

Example:
  hearth serve --source drops --export tables --cron-zone Europe/London`
}

func (c *serveCmd) Run(ctx context.Context) error {
	schedule, err := c.scheduling(c.s3Options())
	if err != nil {
		return err
	}
	c.spareCollector()
	return c.runService(ctx, true, c.serve, schedule, c.work)
}
