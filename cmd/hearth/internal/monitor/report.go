package monitor

import (
	"html/template"
	"io"
	"slices"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
)

// Household is what a household's page is drawn from.
type Household struct {
	Name      string
	Artifacts []*analysis.Artifact
	Home      *timeline.Home  // without it there is no actogram and no PC1-PC2 plot
	Read      *archive.Report // may be nil
}

// Page is one household, drawn. It keeps nothing of the events.
type Page struct {
	Name string
	Body template.HTML
}

// Draw returns the household's page with every channel on it. It is safe for concurrent use.
func Draw(h Household) (Page, error) {
	view, err := viewHousehold(h, channelChoice{all: true})
	if err != nil {
		return Page{}, err
	}
	body, err := render("household", view)
	return Page{h.Name, body}, err
}

// WriteReport writes pages as one HTML file that needs no other, and runs no script.
func WriteReport(w io.Writer, pages ...Page) error {
	title := counted(len(pages), "household")
	if len(pages) == 1 {
		title = pages[0].Name
	}
	return web().templates.ExecuteTemplate(w, "report", struct {
		Title, Policy string
		Pages         []Page
	}{title, web().filePolicy, pages})
}

type householdView struct {
	Household
	Header   *analysis.Header // of the first artifact, if there is one
	Notes    []string
	Sections []section
	Stored   *storedView // nil in a file
}

type section struct {
	Name analysis.Name
	Body template.HTML
}

func (s section) Title() string { return capital(string(s.Name)) }

func viewHousehold(h Household, channels channelChoice) (*householdView, error) {
	view := &householdView{Household: h}
	for _, a := range h.Artifacts {
		if view.Header == nil {
			view.Header = &a.Header
		}
		for _, note := range a.Notes {
			if !slices.Contains(view.Notes, note) {
				view.Notes = append(view.Notes, note)
			}
		}
		body, err := drawAnalysis(a, h.Home, channels)
		if err != nil {
			return nil, err
		}
		view.Sections = append(view.Sections, section{a.Analysis, body})
	}
	return view, nil
}
