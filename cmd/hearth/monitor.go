package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"unicode/utf8"

	"github.com/hearth/hearth/cmd/hearth/internal/monitor"
	"github.com/hearth/hearth/jobs"
)

type monitorCmd struct {
	monitorFlags `embed:""`
	serviceFlags `embed:""`
}

func (monitorCmd) Help() string {
	return `Every page needs a login. With no password or token, open the link that is printed.

Examples:
  hearth demo && hearth monitor
  HEARTH_PASSWORD=... hearth monitor --store s3://homes/hearth --redis redis://localhost:6379 --read-only`
}

func (c *monitorCmd) Run(ctx context.Context) error {
	if c.ReadOnly {
		return c.runService(ctx, false, c.serve)
	}
	return c.runService(ctx, true, c.serve, workIfEmbedded)
}

// monitorFlags are embedded by monitor and serve.
type monitorFlags struct {
	Listen   string `default:"127.0.0.1:8080" placeholder:"ADDRESS" group:"Monitor" help:"Where to serve the pages (${default} by default; :8080 is every interface)."`
	Password string `placeholder:"TEXT" group:"Monitor" help:"A password for the login page, of 8 characters or more. Prefer the variable: other users can see flags."`
	Token    string `placeholder:"TEXT" group:"Monitor" help:"A bearer token for the API, of 16 characters or more. It logs in too."`
	ReadOnly bool   `group:"Monitor" help:"Refuse to start, retry or cancel runs from the pages, or to change the queues."`
}

// Validate is called by kong.
func (f *monitorFlags) Validate() error {
	// A secret that was kept in a file often ends with a newline, which nobody can type.
	f.Password, f.Token = strings.TrimRight(f.Password, "\r\n"), strings.TrimSpace(f.Token)
	if _, _, err := net.SplitHostPort(f.Listen); err != nil {
		return fmt.Errorf("--listen %q is not an address such as 127.0.0.1:8080", f.Listen)
	}
	if f.Password != "" && utf8.RuneCountInString(f.Password) < 8 {
		return errors.New("--password needs 8 characters or more")
	}
	if f.Token != "" && len(f.Token) < 16 {
		return errors.New("--token needs 16 characters or more")
	}
	return nil
}

// serve is the monitor's role in a service.
func (f *monitorFlags) serve(ctx context.Context, fleet *jobs.Fleet) error {
	listener, err := net.Listen("tcp", f.Listen)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --listen", err)
	}
	server := monitor.New(fleet, monitor.Options{Log: slog.Default(), ReadOnly: f.ReadOnly, Password: f.Password, Token: f.Token})
	return server.Serve(ctx, listener, func() { fmt.Println("The monitor is at", server.Link(listener.Addr())) })
}
