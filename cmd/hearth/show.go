package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/hearth/hearth/cmd/hearth/internal/monitor"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

type showCmd struct {
	Household string          `arg:"" help:"The household's name."`
	Analysis  []analysis.Name `placeholder:"NAME" help:"routines (the default), activities, rules or situations; several with commas. A page has all that are stored."`
	FromRun   string          `name:"run" placeholder:"RUN" help:"Show the result of an experiment: a run with other settings than the fleet's."`
	JSON      bool            `help:"Print the stored document."`
	HTML      string          `placeholder:"FILE" help:"Write the household's page as one file that needs no other."`

	Store storeFlags `embed:""`
}

func (showCmd) Help() string {
	return `Examples:

  hearth show family-000001
  hearth show family-000001 --analysis rules --json
  hearth show family-000001 --html report.html`
}

func (c *showCmd) Run(ctx context.Context) error {
	if err := (analysis.Settings{Analyses: c.Analysis}).Validate(); err != nil {
		return usageError{err}
	}
	if err := checkReportPath(c.HTML); err != nil {
		return err
	}
	store, err := c.Store.openStore(ctx)
	if err != nil {
		return err
	}
	artifacts, err := c.load(ctx, store)
	if err != nil {
		return fmt.Errorf("household %q in %s: %w", c.Household, store, err)
	}
	if c.HTML != "" {
		if err := c.writePage(ctx, store, artifacts); err != nil || !c.JSON {
			return err
		}
	}
	printed, err := formatArtifacts(artifacts, c.JSON)
	if err == nil {
		_, err = os.Stdout.Write(printed)
	}
	return err
}

// load returns the artifacts that were asked for. If none was, that is the first one stored, or
// all of them for a page.
func (c *showCmd) load(ctx context.Context, store *storage.Store) (artifacts []*analysis.Artifact, err error) {
	names, asked := c.Analysis, len(c.Analysis) > 0
	if !asked {
		names = analysis.Names()
	}
	for _, name := range names {
		text, err := store.Artifact(ctx, c.FromRun, c.Household, string(name))
		switch missing := errors.Is(err, bucket.ErrNotFound); {
		case missing && !asked:
			continue
		case missing && c.FromRun == "":
			return nil, fmt.Errorf("no %s yet: add them with `hearth settings --analysis`, then run `hearth enqueue`", name)
		case missing:
			return nil, fmt.Errorf("run %s stored no %s", c.FromRun, name)
		case err != nil:
			return nil, err
		}
		a := new(analysis.Artifact)
		if err := a.UnmarshalJSON(text); err != nil {
			return nil, err
		}
		if artifacts = append(artifacts, a); !asked && c.HTML == "" {
			break
		}
	}
	switch {
	case len(artifacts) > 0:
		return artifacts, nil
	case c.FromRun != "":
		return nil, fmt.Errorf("run %s stored no result of its own: only an experiment does", c.FromRun)
	}
	return nil, errors.New("not mined yet: run `hearth enqueue --all`")
}

func (c *showCmd) writePage(ctx context.Context, store *storage.Store, artifacts []*analysis.Artifact) (err error) {
	var experiment *storage.Run
	if c.FromRun != "" {
		if experiment, err = store.Run(ctx, c.FromRun); err != nil {
			return err
		}
	}
	household := monitor.Household{Name: c.Household, Artifacts: artifacts}
	if err := household.ReadEvents(ctx, store, experiment); err != nil {
		fmt.Fprintln(os.Stderr, "The page lacks the pictures that need the events:", analysis.Printable(err.Error()))
	}
	page, err := monitor.Draw(household)
	if err != nil {
		return err
	}
	return writeReport(c.HTML, page)
}
