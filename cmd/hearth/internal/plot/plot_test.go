package plot

import (
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hearth/hearth/kernels/timeline"
)

// drawing is what a browser would make of an inline figure.
type drawing struct {
	Title  string   `xml:"aria-label,attr"`
	Labels []string `xml:"text"`
	Paths  []path   `xml:"svg>path"`
	Dots   []struct {
		X string `xml:"cx,attr"`
		Y string `xml:"cy,attr"`
	} `xml:"circle"`
}

type path struct {
	Fill string `xml:"fill,attr"`
	D    string `xml:"d,attr"`
}

func parse(t *testing.T, f *Figure) (d drawing) {
	t.Helper()
	if err := xml.Unmarshal([]byte(f.Inline()), &d); err != nil {
		t.Fatalf("%v in %s", err, f.Inline())
	}
	return d
}

const monday timeline.Date = 20094 // 2025-01-06

const hour = 3600

func TestActogramPlacesUsesByTheDayTheyBelongTo(t *testing.T) {
	at := func(day timeline.Date, seconds timeline.Wall) timeline.Wall {
		return (monday + day).Midnight() + seconds
	}
	uses := []Span{
		{at(-5, 0), at(-5, hour)},        // before the first row
		{at(0, 9*hour), 0},               // with no known end
		{at(1, 2*hour), at(1, 4*hour)},   // across the start of the second day
		{at(40, 9*hour), at(41, 9*hour)}, // after the last row
	}
	dates := timeline.Dates{From: monday, To: monday + 2}
	got := parse(t, Actogram("days", dates, 3*hour, []Ink{0, 1, NoData}, slices.Values(uses)))

	// An hour is 120 units across and a row 160 down, less 10 on each side.
	want := []path{
		{"#85888f28", "M0 320h2880v160h-2880z"},
		{"#e2662cff", "M720 10h10v140h-10zM2760 10h120v140h-120z"},
		{"#2b7bd0ff", "M0 170h120v140h-120z"},
	}
	if diff := cmp.Diff(want, got.Paths); diff != "" {
		t.Errorf("paths (-want +got):\n%s", diff)
	}
	labels := []string{"03", "06", "09", "12", "15", "18", "21", "00", "03", "6 Jan", "8 Jan"}
	if diff := cmp.Diff(labels, got.Labels); diff != "" {
		t.Errorf("labels (-want +got):\n%s", diff)
	}
}

func TestComponents(t *testing.T) {
	const name = `<script>alert("&")</script>`
	f, err := Components(name, []Group{{Name: name, Points: [][2]float64{{0, 0}, {1, 1}}}, {Name: "empty"}})
	if err != nil {
		t.Fatal(err)
	}
	got := parse(t, f)
	if got.Title != name || len(got.Dots) != 2 || got.Dots[1].X != "94.6%" || got.Dots[1].Y != "5.4%" {
		t.Errorf("got %+v", got)
	}

	file := filepath.Join(t.TempDir(), "days.svg")
	if err := f.Save(file); err != nil {
		t.Fatal(err)
	}
	saved, err := os.ReadFile(file)
	if err != nil || strings.Contains(string(saved), "<script") || !strings.Contains(string(saved), "&lt;script") {
		t.Errorf("the name is not plain text in the file: %v\n%s", err, saved)
	}

	if _, err := Components("", []Group{{Points: [][2]float64{{math.NaN(), 0}}}}); err == nil {
		t.Error("a point that is no number was drawn")
	}
}
