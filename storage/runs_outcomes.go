package storage

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/bucket"
)

// Status says what a run did with a household.
type Status string

// The statuses.
const (
	StatusMined     Status = "mined"
	StatusUnchanged Status = "unchanged"
	StatusFailed    Status = "failed"
)

// Outcome is what a run did with a household, and how the household stood then. A failed one
// keeps the summary of its last good result, if that could be read.
type Outcome struct {
	Household string    `json:"household"`
	Status    Status    `json:"status"`
	At        time.Time `json:"at"`
	Cause     string    `json:"cause,omitempty"` // of a failure, in words that many households share
	Error     string    `json:"error,omitempty"` // of a failure, in full
	Summary

	Silent         bool      `json:"silent,omitempty"` // at At, for longer than is usual for it
	SilentChannels []Silence `json:"silent_channels,omitempty"`
	Alerts         []Alert   `json:"alerts,omitempty"`
}

// Summary is a household in brief, as last mined.
type Summary struct {
	Timezone  string            `json:"timezone,omitempty"`
	From      timeline.Date     `json:"from,omitempty"`
	To        timeline.Date     `json:"to,omitempty"`
	Channels  int               `json:"channels,omitempty"`
	Rows      int               `json:"rows,omitempty"`
	Rejected  int               `json:"rejected,omitempty"`
	LastEvent time.Time         `json:"last_event,omitzero"`
	Headlines map[string]string `json:"headlines,omitempty"` // by analysis; each has an artifact
}

// Silence is a channel that has stopped sending while the rest of its household goes on.
type Silence struct {
	Channel   string    `json:"channel"`
	LastEvent time.Time `json:"last_event"`
}

// Counts returns the outcome as a tally of one.
func (o *Outcome) Counts() Counts {
	c := Counts{Alerts: len(o.Alerts)}
	switch o.Status {
	case StatusMined:
		c.Mined = 1
	case StatusUnchanged:
		c.Unchanged = 1
	case StatusFailed:
		c.Failed = 1
	}
	if o.Silent {
		c.Silent = 1
	}
	return c
}

// Alert is news of a household. It is in the alerts of one run only.
type Alert struct {
	ID        string        `json:"id"` // the same whenever the same news is sent again
	Run       string        `json:"run"`
	Household string        `json:"household"`
	Channel   string        `json:"channel,omitempty"`
	Kind      string        `json:"kind"` // a kind of routine change, "quiet", "silent" or "channel_silent"
	Date      timeline.Date `json:"date"`
	Text      string        `json:"text"`
}

// PutRoster writes shard n of a run's roster.
func (s *Store) PutRoster(ctx context.Context, run string, n int, households []string) error {
	return rosterList.put(ctx, s, run, n, shard[string]{Size: len(households), Items: households}, bucket.Always())
}

// Roster reads shard n of a run's roster, and says how many names have been erased from it.
func (s *Store) Roster(ctx context.Context, run string, n int) (households []string, erased int, err error) {
	file, err := rosterList.get(ctx, s, run, n)
	return file.Items, file.Size - len(file.Items), err
}

// PutOutcomes stores the outcomes of shard n, unless it has some already, and then does as
// SealShard does. Counts may include erased households, which have no outcome.
func (s *Store) PutOutcomes(ctx context.Context, run string, n int, outcomes []Outcome, counts Counts) (Counts, error) {
	file := shard[Outcome]{Counts: counts, Items: outcomes}
	if err := outcomesList.put(ctx, s, run, n, file, bucket.IfAbsent()); errors.Is(err, bucket.ErrConflict) {
		return s.SealShard(ctx, run, n)
	} else if err != nil {
		return Counts{}, err
	}
	return counts, s.seal(ctx, run, n, outcomes)
}

// SealShard finishes what PutOutcomes may have left half done, and returns the shard's counts. It
// returns bucket.ErrNotFound if the shard has no outcomes yet.
func (s *Store) SealShard(ctx context.Context, run string, n int) (Counts, error) {
	file, err := outcomesList.get(ctx, s, run, n)
	if err != nil {
		return Counts{}, err
	}
	return file.Counts, s.seal(ctx, run, n, file.Items)
}

// seal copies a shard's failures and alerts to their own lists, which are quicker to read.
func (s *Store) seal(ctx context.Context, run string, n int, outcomes []Outcome) error {
	var failures shard[Outcome]
	var alerts shard[Alert]
	for _, o := range outcomes {
		if o.Status == StatusFailed {
			failures.Items = append(failures.Items, o)
		}
		alerts.Items = append(alerts.Items, o.Alerts...)
	}
	if len(failures.Items) > 0 {
		if err := failuresList.put(ctx, s, run, n, failures, bucket.Always()); err != nil {
			return err
		}
	}
	if len(alerts.Items) > 0 {
		if err := alertsList.put(ctx, s, run, n, alerts, bucket.Always()); err != nil {
			return err
		}
	}
	// Erasure takes a name out of the roster first. So either it finds the files above, or the
	// roster that is read here already lacks the name.
	return s.keepOnlyRoster(ctx, run, n)
}

// Outcomes streams the outcomes that a run has stored so far, which it does a shard at a time.
func (s *Store) Outcomes(ctx context.Context, run string) iter.Seq2[Outcome, error] {
	return outcomesList.all(ctx, s, run)
}

// Failures streams the outcomes of a run that are failures.
func (s *Store) Failures(ctx context.Context, run string) iter.Seq2[Outcome, error] {
	return failuresList.all(ctx, s, run)
}

// Alerts streams a run's alerts.
func (s *Store) Alerts(ctx context.Context, run string) iter.Seq2[Alert, error] {
	return alertsList.all(ctx, s, run)
}

// ShardAlerts returns the alerts in shard n of a run.
func (s *Store) ShardAlerts(ctx context.Context, run string, n int) ([]Alert, error) {
	file, err := alertsList.get(ctx, s, run, n)
	if errors.Is(err, bucket.ErrNotFound) {
		return nil, nil
	}
	return file.Items, err
}

// Cause is the failures of a run that have one cause.
type Cause struct {
	Cause    string    `json:"cause"`
	Count    int       `json:"count"`
	Examples []Outcome `json:"examples"`
}

// Causes groups a run's failures, commonest first, with at most so many examples of each.
func (s *Store) Causes(ctx context.Context, run string, examples int) ([]Cause, error) {
	causes := []Cause{}
	index := map[string]int{}
	for o, err := range s.Failures(ctx, run) {
		if err != nil {
			return nil, err
		}
		i, known := index[o.Cause]
		if !known {
			i, index[o.Cause] = len(causes), len(causes)
			causes = append(causes, Cause{Cause: o.Cause})
		}
		if causes[i].Count++; len(causes[i].Examples) < examples {
			causes[i].Examples = append(causes[i].Examples, o)
		}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(b.Count, a.Count) })
	return causes, nil
}
