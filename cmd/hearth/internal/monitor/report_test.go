package monitor

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/cmd/hearth/internal/plot"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/activity"
	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/rule"
	"github.com/hearth/hearth/kernels/situation"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/table"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
)

// fifth is an analysis that the page has never heard of.
type fifth struct{}

func (fifth) Text() string          { return "a fifth finding: " + markup + "\n" }
func (fifth) Headline() string      { return "" }
func (fifth) Tables() []table.Table { return nil }

// minedHousehold returns generated household i, with markup for its name and a channel's.
func minedHousehold(t testing.TB, i int) Household {
	log, _ := synth.Fleet{Model: synth.Mixed{}, Seed: 1}.Household(i)
	log.Household, log.Channels.Words[0] = markup, markup
	home, err := analysis.Resolve(log, timeline.Settings{}, timeline.Settings{})
	check(t, err)
	artifacts, err := analysis.Mine(home, analysis.Settings{}, time.Now())
	check(t, err)
	return Household{Name: markup, Artifacts: artifacts, Home: home}
}

// fullHousehold has every part of the page, and markup wherever a user's text can be.
func fullHousehold(t testing.TB) Household {
	h := minedHousehold(t, 0)
	noon := time.Date(2025, 3, 3, 12, 0, 0, 0, time.UTC)
	side, chances := map[string]string{markup: markup}, []situation.Chance{{Value: markup, Probability: 0.62}}
	for _, result := range []analysis.Result{
		&activity.Result{
			Activities: []activity.Span{{Start: noon, End: noon.Add(13 * time.Hour), Activity: markup}},
			Totals:     []activity.Total{{Activity: markup, Times: 1, Minutes: 780}},
		},
		&rule.Result{
			Groups: [][]string{{markup, "b"}}, Rules: []rule.Rule{{If: side, Then: side, Confidence: 0.93}},
			Channels: []rule.Channel{{Channel: markup, States: []rule.State{{Name: markup, Meaning: markup}}}},
		},
		&situation.Result{
			Target: markup, Latest: &situation.Moment{Time: noon}, Next: chances, Average: chances,
			Situations: []situation.Situation{{Description: markup, Likely: chances}},
		},
		fifth{},
	} {
		h.Artifacts = append(h.Artifacts, &analysis.Artifact{Header: analysis.Header{Analysis: "other", Notes: []string{markup}}, Result: result})
	}
	h.Read = &archive.Report{
		Read: 1200, Kept: 1197, Rejected: 3, Layouts: []archive.Layout{{File: markup, Files: 2, Format: "CSV"}},
		Rejections: []archive.Rejection{{Reason: archive.BadTime, Rows: 3, File: markup, Line: 17}},
	}
	return h
}

func report(t testing.TB, households ...Household) string {
	t.Helper()
	var pages []Page
	for _, h := range households {
		page, err := Draw(h)
		check(t, err)
		pages = append(pages, page)
	}
	var file strings.Builder
	check(t, WriteReport(&file, pages...))
	return file.String()
}

func TestReportIsOneFileWithEveryPart(t *testing.T) {
	file := report(t, fullHousehold(t), minedHousehold(t, 3))
	for _, want := range []string{
		`href="#household-1"`, "Whole home, day by day", "kettle, day by day", "Routine r2", "<circle", "January 2025", "a change",
		"Recognised activities by day", "13 h", "93%", "62%", "a fifth finding: &lt;/title&gt;", "1,197 of 1,200 rows kept", "3 rejected: unreadable time",
	} {
		if !strings.Contains(file, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	for _, unwanted := range []string{"<img src=x", "<script", "<form", "url(", "NaN", "ZgotmplZ", "%!"} {
		if strings.Contains(file, unwanted) {
			t.Errorf("the report holds %q", unwanted)
		}
	}
	for _, reference := range regexp.MustCompile(`(?:src|href)="([^"]*)`).FindAllStringSubmatch(file, -1) {
		if !strings.HasPrefix(reference[1], "data:") && !strings.HasPrefix(reference[1], "#") {
			t.Errorf("the report refers to %q", reference[1])
		}
	}
}

func TestReportSaysWhatIsLacking(t *testing.T) {
	noEvents := minedHousehold(t, 4)
	noEvents.Home = nil
	file := report(t, noEvents, minedHousehold(t, 7), Household{Name: "nothing at all"})
	for _, want := range []string{"Routine r1", "have no data", "No routine in", "nothing at all"} {
		if !strings.Contains(file, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
}

func TestADayThatIsNotOverIsNotCalledUnusual(t *testing.T) {
	const monday timeline.Date = 20094
	c := &routine.Channel{Routines: []routine.Routine{{ID: "r1", Days: []timeline.Date{monday, monday + 1}}}}
	dates := timeline.Dates{From: monday, To: monday + 2}
	if got := viewChannel(c, dates, 0).inks; !slices.Equal(got, []plot.Ink{0, 0}) {
		t.Errorf("with a last day in no list: %v", got)
	}
	c.Unusual = []timeline.Date{monday + 2}
	if got := viewChannel(c, dates, 0).inks; !slices.Equal(got, []plot.Ink{0, 0, plot.Other}) {
		t.Errorf("with an unusual last day: %v", got)
	}
}

func TestProse(t *testing.T) {
	got := prose("<i> 07:05-07:50, a--b: run `hearth show --json` with --until.")
	const want = `&lt;i&gt; <b class="tight">07:05–07:50</b>, a--b: run <code>hearth show --json</code> with <code>--until</code>.`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func BenchmarkDraw(b *testing.B) {
	h := minedHousehold(b, 0)
	for b.Loop() {
		_, err := Draw(h)
		check(b, err)
	}
}
