package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

type eraseCmd struct {
	// Neither flag is read from the environment, where it would be forgotten.
	Household string `arg:"" help:"The household's name, exactly as in its files."`
	Yes       bool   `short:"y" env:"-" help:"Do not ask first."`
	Unknown   bool   `env:"-" help:"Go on even if the store has nothing under that name, to bar it and clear it from run records."`

	storeFlags
	redisFlags
}

func (eraseCmd) Help() string {
	return `Removes the household's archives, whoever put them there, its results and settings, every earlier version of them, its queued tasks and its name in run records. A tombstone stays, so that no task or old export brings it back. It is safe to repeat.

Example:

    hearth erase h17 --store s3://lake/hearth --redis redis://localhost:6379`
}

func (c *eraseCmd) Run(ctx context.Context) error {
	store, err := c.openStore(ctx)
	if err != nil {
		return err
	}
	held, err := store.Holdings(ctx, c.Household)
	if unknown := errors.Is(err, storage.ErrUnknown); unknown && !c.Unknown {
		return fmt.Errorf("%s has nothing of household %q: check the name and --store, or add --unknown to bar it all the same", store, c.Household)
	} else if err != nil && !unknown {
		return err
	}
	if !c.Yes {
		fmt.Fprintf(os.Stderr, "Erase household %q from %s, with %s? This cannot be undone. [y/N] ", c.Household, store, describeHoldings(held))
		if err := confirmErase(ctx); err != nil {
			return err
		}
	}
	if err := c.erase(ctx, store); err != nil {
		return fmt.Errorf("household %q is not wholly erased, so run this again: %w", c.Household, err)
	}
	return nil
}

func confirmErase(ctx context.Context) error {
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		answers <- answer
	}()
	var answer string
	select {
	case answer = <-answers:
	case <-ctx.Done():
	}
	if !strings.HasSuffix(answer, "\n") {
		fmt.Fprintln(os.Stderr)
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer == "y" || answer == "yes" {
		return nil
	}
	return errors.New("nothing was erased: answer y, or add --yes")
}

func (c *eraseCmd) erase(ctx context.Context, store *storage.Store) error {
	removed, err := store.Erase(ctx, c.Household, time.Now())
	if err != nil {
		return err
	}
	fmt.Printf("Removed from %s, counting earlier versions: %s, and its settings.\n", store, describeHoldings(removed))

	// A Redis that is down must not keep the name in the run records.
	tasks, queueErr := c.dropTasks(ctx, store, c.Household)
	if c.Redis != "" && queueErr == nil {
		fmt.Printf("Removed %s.\n", english.Plural(tasks, "queued task", ""))
	}
	runs, err := store.ForgetInRuns(ctx, c.Household)
	if err = errors.Join(queueErr, err); err != nil {
		return err
	}
	fmt.Printf("Removed its name from %s.\n", english.Plural(runs, "run", ""))
	fmt.Printf("A tombstone at %s keeps it from coming back.\n", bucket.Path(store.Bucket(), store.StateKey(c.Household)))

	fmt.Print(`
Out of reach, so see to these yourself:
  the exports that its rows were ingested from
  tables from hearth export, saved reports, and alerts that were already sent
  backups and replicas of the store and of Redis, and logs
`)
	if c.Redis == "" {
		fmt.Println("  tasks in Redis, since --redis was not given: they name it until a worker drops them")
	}
	return nil
}

func describeHoldings(held storage.Holdings) string {
	return english.Plural(held.Archives, "archive", "") + " and " + english.Plural(held.Results, "result file", "")
}
