// Command hearth turns household event logs into daily routines that a person can read.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // zones must load on a machine that has no zone files

	"github.com/alecthomas/kong"

	"github.com/hearth/hearth/jobs/analysis"
)

// Each command has a Run(context.Context) error method, and a Help method with an example.
type commands struct {
	Version kong.VersionFlag `env:"-" help:"Say which hearth this is."`

	Demo demoCmd `cmd:"" group:"Start here" help:"Generate a small fleet, refresh it and show what was found."`

	Mine    mineCmd    `cmd:"" group:"On files" help:"Analyse event files here and now, with no store or queue."`
	Inspect inspectCmd `cmd:"" group:"On files" help:"Say how event files are read."`
	Replay  replayCmd  `cmd:"" group:"On files" help:"Play event files night by night, as the nightly run would have seen them."`
	Predict predictCmd `cmd:"" group:"On files" help:"Say what is likely in a situation."`
	Synth   synthCmd   `cmd:"" group:"On files" help:"Generate households with planted routines."`
	Eval    evalCmd    `cmd:"" group:"On files" help:"Compare methods as the papers do."`

	Ingest   ingestCmd   `cmd:"" group:"On a fleet" help:"Regroup exports into the store, by household."`
	Enqueue  enqueueCmd  `cmd:"" group:"On a fleet" help:"Start a run."`
	Runs     runsCmd     `cmd:"" group:"On a fleet" help:"Show runs and their failures, or cancel one."`
	Show     showCmd     `cmd:"" group:"On a fleet" help:"Print a household's stored result."`
	Export   exportCmd   `cmd:"" group:"On a fleet" help:"Write the fleet's results as tables."`
	Erase    eraseCmd    `cmd:"" group:"On a fleet" help:"Remove a household for good."`
	Settings settingsCmd `cmd:"" group:"On a fleet" help:"Show or change the fleet's analyses and their settings."`
	Doctor   doctorCmd   `cmd:"" group:"On a fleet" help:"Check Redis and the store."`

	Serve     serveCmd     `cmd:"" group:"Services" help:"Run the worker, scheduler and monitor in one process."`
	Worker    workerCmd    `cmd:"" group:"Services" help:"Mine the households that are queued."`
	Scheduler schedulerCmd `cmd:"" group:"Services" help:"Refresh the fleet every night."`
	Monitor   monitorCmd   `cmd:"" group:"Services" help:"Serve the web pages."`
}

type evalCmd struct {
	Routines   evalRoutinesCmd   `cmd:"" help:"Score the routine methods against planted truth."`
	Activities evalActivitiesCmd `cmd:"" help:"Score activity recognition, leaving one day out."`
	Rules      evalRulesCmd      `cmd:"" help:"Score the rules against planted dependencies."`
	Situations evalSituationsCmd `cmd:"" help:"Compare One-Pass Clustering with the average and co-clustering."`
}

// usageError is a wrong call, which exits with 2 rather than 1.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	if len(args) == 0 {
		args = []string{"--help"}
	}
	call, err := newParser(ctx).Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "hearth: %v\nAdd --help for the flags and an example.\n", err)
		return 2
	}
	if err = call.Run(); err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "hearth:", analysis.Printable(err.Error()))
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}

func newParser(ctx context.Context) *kong.Kong {
	return kong.Must(new(commands),
		kong.Name("hearth"),
		kong.Description("Turns household event logs into daily routines that a person can read.\n\n"+
			"Any flag can also be set in the environment: --store as HEARTH_STORE, and so on."),
		kong.ValueFormatter(func(v *kong.Value) string { return v.Help }), // without the variable on every line
		kong.Vars{"version": describeVersion()},
		kong.DefaultEnvars("HEARTH"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
}
