package monitor

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

type householdsView struct {
	Query, Show string
	Filters     []link
	Rows        []*entry
	Total       int // that match
	Pager       *pager
	Unlisted    bool // Query names a household that no run has reached

	fresh bool
}

// listHouseholds returns a page of those that ?q= and ?show= select.
func (s *Server) listHouseholds(r *http.Request, size int) (*householdsView, error) {
	query := r.URL.Query()
	view := &householdsView{Query: strings.TrimSpace(query.Get("q")), Show: query.Get("show")}
	index, fresh, err := s.index.get(r.Context())
	if err != nil {
		return nil, err
	}
	if view.Pager, err = newPager(r, size); err != nil {
		return nil, err
	}
	for f, label := range [filters]string{"All", "Failed", "Silent"} {
		show := [filters]string{"", "failed", "silent"}[f]
		from, to := 0, 0
		if show == view.Show {
			from, to = view.Pager.end()-size, view.Pager.end()
		}
		rows, total, err := index.search(filter(f), view.Query, from, to)
		if err != nil {
			return nil, err
		}
		target := "/households?" + url.Values{"q": {view.Query}, "show": {show}}.Encode()
		view.Filters = append(view.Filters, link{label, count(total), target, show == view.Show})
		if show == view.Show {
			view.Rows, view.Total, view.Pager.more = rows, total, total > to
		}
	}
	if view.Rows == nil {
		return nil, refused{http.StatusBadRequest, fmt.Sprintf("show %q is neither failed nor silent", view.Show)}
	}
	view.fresh = fresh
	if view.Query == "" {
		return view, nil
	}
	listed, err := index.find(view.Query)
	view.Unlisted = listed == nil && s.exists(r.Context(), view.Query) == nil
	return view, err
}

func (s *Server) households(r *http.Request) (page, error) {
	view, err := s.listHouseholds(r, rowsOnPage)
	if err != nil {
		return page{}, err
	}
	p := page{Title: "Households", tab: "Households", template: "households", view: view}
	if !view.fresh {
		p.Live = liveBusy
	}
	return p, nil
}
