package monitor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"

	"golang.org/x/sync/errgroup"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

// householdURL returns the address of a household's page, or of something beneath it.
func householdURL(name, beneath string, query url.Values) string {
	query = maps.Collect(maps.All(query))
	segment := url.PathEscape(name)
	if name == "." || name == ".." || name == "/" { // these do not last as a part of a path
		segment = "-"
		query.Set("name", name)
	}
	if len(query) > 0 {
		beneath += "?" + query.Encode()
	}
	return "/households/" + segment + beneath
}

func householdName(r *http.Request) string {
	return cmp.Or(r.URL.Query().Get("name"), r.PathValue("name"))
}

// exists returns nil, storage.ErrUnknown or storage.ErrErased, unless the store fails.
func (s *Server) exists(ctx context.Context, name string) error {
	return s.Store.Peek(ctx, name, func(*storage.Household) error { return nil })
}

// storedView is what the site shows of a household beyond what a file does.
type storedView struct {
	Outcome        *entry   // nil if no run has reached it
	Run            *runView // that of ?run=: an experiment, or the household being reprocessed
	SilentChannels []storage.Silence
	Problems       []error
	Reprocess      string // the button's address; empty if there is no button
	JSON           string
}

func (s *Server) household(r *http.Request) (page, error) {
	ctx, query := r.Context(), r.URL.Query()
	h, stored, keep := Household{Name: householdName(r)}, new(storedView), url.Values{}
	index, _, err := s.index.get(ctx)
	if err == nil {
		stored.Outcome, err = index.find(h.Name)
	}
	if err != nil {
		stored.Problems = append(stored.Problems, err)
	}
	var experiment *storage.Run
	if id := query.Get("run"); id != "" {
		if err := s.followRun(ctx, id, h.Name, stored); err != nil {
			return page{}, err
		}
		if stored.Run.Experiment {
			experiment = stored.Run.Run
			keep.Set("run", id)
		}
	}
	if stored.Outcome != nil && !stored.Outcome.Silent {
		stored.SilentChannels = head(overviewRows, stored.Outcome.SilentChannels)
	}
	if !s.ReadOnly && experiment == nil {
		stored.Reprocess = householdURL(h.Name, "/reprocess", nil)
	}
	stored.JSON = "/api" + householdURL(h.Name, "", keep)

	if err := s.loading.Acquire(ctx, 1); err != nil {
		return page{}, err
	}
	defer s.loading.Release(1)
	// What can be read is shown, so that an operator can go from a failure to the last good result.
	if err := h.ReadEvents(ctx, s.Store, experiment); errors.Is(err, storage.ErrErased) || errors.Is(err, storage.ErrUnknown) {
		return page{}, err
	} else if err != nil && (stored.Outcome == nil || stored.Outcome.Error != err.Error()) {
		stored.Problems = append(stored.Problems, err)
	}
	documents, err := s.documents(ctx, keep.Get("run"), h.Name)
	if err != nil {
		return page{}, err
	}
	for _, name := range analysis.Names() {
		if document, ok := documents[name]; ok {
			artifact := new(analysis.Artifact)
			if err := artifact.UnmarshalJSON(document); err != nil {
				stored.Problems = append(stored.Problems, fmt.Errorf("the stored %s: %w", name, err))
			} else {
				h.Artifacts = append(h.Artifacts, artifact)
			}
		}
	}

	view, err := viewHousehold(h, channelChoice{name: query.Get("channel"), link: func(channel string) string {
		keep.Set("channel", channel)
		return householdURL(h.Name, "", keep)
	}})
	if err != nil {
		return page{}, err
	}
	view.Stored = stored
	p := page{Title: h.Name, tab: "Households", template: "household", view: view}
	if stored.Run != nil && !stored.Run.Over() {
		p.Live = liveBusy
	}
	return p, nil
}

// followRun notes a run on a household's page. The outcome of a run of one is read here, since
// the index of a large fleet takes a moment to learn of it.
func (s *Server) followRun(ctx context.Context, id, household string, view *storedView) error {
	run, err := s.Store.Run(ctx, id)
	if err != nil {
		return err
	}
	if view.Run = viewRun(run); run.Total != 1 {
		return nil
	}
	for o, err := range s.Store.Outcomes(ctx, id) {
		if err != nil {
			return err
		}
		if o.Household == household && (view.Outcome == nil || o.At.After(view.Outcome.At)) {
			view.Outcome = newEntry(o)
		}
	}
	return nil
}

// ReadEvents fills in the named household's Home and Read from the store. It reads the events with the
// fleet's settings, or with those of experiment if that is not nil.
func (h *Household) ReadEvents(ctx context.Context, store *storage.Store, experiment *storage.Run) error {
	var settings analysis.Settings
	var err error
	if experiment != nil {
		err = json.Unmarshal(experiment.Settings, &settings)
	} else {
		settings, err = jobs.ReadSettings(ctx, store)
	}
	if err != nil {
		return err
	}
	return store.Peek(ctx, h.Name, func(stored *storage.Household) error {
		log, err := stored.Load(ctx)
		if err != nil {
			return err
		}
		h.Read = &stored.Report
		h.Home, err = analysis.Resolve(log, settings.Reading, stored.State.Stored(log))
		return err
	})
}

// documents returns a household's artifacts: the current ones, or an experiment's.
func (s *Server) documents(ctx context.Context, experiment, household string) (map[analysis.Name]json.RawMessage, error) {
	names := analysis.Names()
	texts := make([][]byte, len(names))
	var group errgroup.Group
	for i, name := range names {
		group.Go(func() (err error) {
			if texts[i], err = s.Store.Artifact(ctx, experiment, household, string(name)); errors.Is(err, bucket.ErrNotFound) {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	documents := map[analysis.Name]json.RawMessage{}
	for i, text := range texts {
		if text != nil {
			documents[names[i]] = text
		}
	}
	return documents, err
}

func (s *Server) reprocess(r *http.Request) (string, error) {
	name := householdName(r)
	if err := s.exists(r.Context(), name); err != nil {
		return "", err
	}
	run, err := s.Start(r.Context(), jobs.Request{Households: []string{name}, Force: true})
	if err != nil {
		return "", err
	}
	return householdURL(name, "", url.Values{"run": {run.ID}}), nil
}
