package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/situation"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/zones"
)

type predictCmd struct {
	Files    []string          `arg:"" optional:"" name:"file" help:"Event files to learn from. Without any, the stored result of --household answers."`
	Artifact string            `placeholder:"FILE" help:"Answer from what 'mine --analysis situations --json' printed."`
	At       string            `placeholder:"TIME" help:"07:30, 'Sat 07:30', '2025-03-14 07:30', an RFC 3339 time or now."`
	Given    map[string]string `mapsep:"none" placeholder:"FIELD=VALUE" help:"A channel's value, or that of previous, before_previous or minutes_since. Repeatable."`
	Top      int               `default:"5" placeholder:"N" help:"List the N likeliest (${default} by default; 0 for all)."`
	JSON     bool              `help:"Print one line of JSON."`

	Settings situationFlags `embed:""`
	Input    fileFlags      `embed:""`
	Store    storeFlags     `embed:""`
}

func (predictCmd) Help() string {
	return `With neither --at nor --given, the situation is that of the household's last row.

Examples:

  hearth predict phone.csv --target app --at 'Sat 07:30' --given place=home
  hearth predict --household flat-12 --at now --given previous=kettle`
}

// situationFlags are the settings that bear on situations.
type situationFlags struct {
	Own     situation.Settings `embed:"" group:"Situations"`
	Days    int                `placeholder:"N" group:"Situations" help:"Learn from the latest N days (182 by default)."`
	Until   timeline.Date      `placeholder:"DATE" group:"Situations" help:"Leave out what came after this date, such as 2025-03-14."`
	Reading timeline.Settings  `embed:"" group:"Zones and values"`
}

func (f situationFlags) analysis() analysis.Settings {
	return analysis.Settings{
		Analyses: []analysis.Name{analysis.Situations}, Days: f.Days, Until: f.Until,
		Reading: f.Reading, Tuning: analysis.Tuning{Situations: f.Own},
	}
}

func (f situationFlags) read(ctx context.Context, input fileFlags, paths []string) ([]*timeline.Log, error) {
	logs, report, err := input.readFiles(ctx, paths)
	if err != nil {
		return nil, err
	}
	warnRejected(report)
	if err := f.Reading.Unmatched(logs); err != nil {
		return nil, usageError{err}
	}
	return logs, nil
}

func (c *predictCmd) Run(ctx context.Context) error {
	artifact, err := c.model(ctx)
	if err != nil {
		return err
	}
	result, ok := artifact.Result.(*situation.Result)
	if !ok {
		return fmt.Errorf("the artifact holds %s, not situations", artifact.Analysis)
	}
	if result.Reason != "" {
		return fmt.Errorf("household %q has no situations: %s", artifact.Household, result.Reason)
	}
	zone, err := zones.Load(artifact.Timezone)
	if err != nil {
		return err
	}
	given, err := situation.ReadTime(c.At, time.Now().In(zone))
	if err != nil {
		return usagef("--at: %w", err)
	}
	maps.Copy(given, c.Given)
	if len(given) == 0 && result.Latest != nil {
		given = result.Latest.Context
	}
	predictor := result.Predictor()
	query, unused, err := predictor.Query(given)
	if err != nil {
		return usagef("--given: %w", err)
	}
	prediction := predictor.Predict(query)
	if c.Top > 0 {
		prediction.Likely = prediction.Likely[:min(c.Top, len(prediction.Likely))]
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(struct {
			Household string            `json:"household"`
			Target    string            `json:"target"`
			Given     map[string]string `json:"given"`
			Unused    []string          `json:"unused_fields,omitempty"`
			situation.Prediction
		}{artifact.Household, result.Target, given, unused, prediction})
	}
	_, err = fmt.Print(analysis.Printable(result.Explain(prediction, unused)))
	return err
}

// model returns the artifact to answer from.
func (c *predictCmd) model(ctx context.Context) (*analysis.Artifact, error) {
	settings := c.Settings.analysis()
	switch err := settings.Validate(); {
	case err != nil:
		return nil, usageError{err}
	case len(c.Files) > 0 && c.Artifact != "":
		return nil, usagef("give event files or --artifact, not both")
	case len(c.Files) > 0:
		return c.learn(ctx, settings)
	case settings.Digest() != situationFlags{}.analysis().Digest():
		return nil, usagef("a stored result has its settings already: give event files to learn with others")
	case c.Artifact != "":
		return c.saved()
	case c.Input.Household == "":
		return nil, usagef("give event files, --artifact FILE, or --household NAME for a stored result")
	}
	store, err := c.Store.openStore(ctx)
	if err != nil {
		return nil, err
	}
	text, err := store.Artifact(ctx, "", c.Input.Household, string(analysis.Situations))
	if errors.Is(err, bucket.ErrNotFound) {
		return nil, fmt.Errorf("household %q has no stored situations: add that analysis with `hearth settings`, then run `hearth enqueue`", c.Input.Household)
	} else if err != nil {
		return nil, err
	}
	artifact := new(analysis.Artifact)
	return artifact, artifact.UnmarshalJSON(text)
}

func (c *predictCmd) learn(ctx context.Context, settings analysis.Settings) (*analysis.Artifact, error) {
	logs, err := c.Settings.read(ctx, c.Input, c.Files)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(logs))
	for i, log := range logs {
		names[i] = log.Household
	}
	i, err := c.choose(names)
	if err != nil {
		return nil, err
	}
	home, err := analysis.Resolve(logs[i], settings.Reading, timeline.Settings{})
	if err != nil {
		return nil, err
	}
	artifacts, err := analysis.Mine(home, settings, time.Now())
	if err != nil {
		return nil, err
	}
	return artifacts[0], nil
}

// saved picks the household's situations from a file of artifacts.
func (c *predictCmd) saved() (*analysis.Artifact, error) {
	text, err := os.ReadFile(c.Artifact)
	if err != nil {
		return nil, err
	}
	var documents []json.RawMessage
	var names []string
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		var document json.RawMessage
		var header analysis.Header
		if err = decoder.Decode(&document); err == nil {
			err = json.Unmarshal(document, &header)
		}
		if err != nil {
			return nil, fmt.Errorf("%s is no artifact: %w", c.Artifact, err)
		}
		if header.Analysis == analysis.Situations {
			documents, names = append(documents, document), append(names, header.Household)
		}
	}
	if names == nil {
		return nil, fmt.Errorf("%s holds no situations: write it with `hearth mine --analysis situations --json`", c.Artifact)
	}
	i, err := c.choose(names)
	if err != nil {
		return nil, err
	}
	artifact := new(analysis.Artifact)
	return artifact, artifact.UnmarshalJSON(documents[i])
}

func (c *predictCmd) choose(households []string) (int, error) {
	if i := slices.Index(households, c.Input.Household); i >= 0 {
		return i, nil
	}
	if len(households) == 1 && c.Input.Household == "" {
		return 0, nil
	}
	some := analysis.Printable(strings.Join(households[:min(len(households), 5)], ", "))
	return 0, usagef("choose one of the %d households with --household, such as %s", len(households), some)
}
