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
	for _, filter := range []struct {
		show, label string
		entries     []*entry
	}{{"", "All", index.All}, {"failed", "Failed", index.Failed}, {"silent", "Silent", index.Silent}} {
		found := search(filter.entries, view.Query)
		target := "/households?" + url.Values{"q": {view.Query}, "show": {filter.show}}.Encode()
		view.Filters = append(view.Filters, link{filter.label, count(len(found)), target, filter.show == view.Show})
		if filter.show == view.Show {
			view.Rows, view.Total = cut(view.Pager, found), len(found)
		}
	}
	if view.Rows == nil {
		return nil, refused{http.StatusBadRequest, fmt.Sprintf("show %q is neither failed nor silent", view.Show)}
	}
	view.fresh = fresh
	if view.Query != "" && index.find(view.Query) == nil {
		view.Unlisted = s.exists(r.Context(), view.Query) == nil
	}
	return view, nil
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
