package monitor

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"path/filepath"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/hearth/hearth/cmd/hearth/internal/plot"
	"github.com/hearth/hearth/kernels/rule"
)

var (
	//go:embed web/*.html
	templateFiles embed.FS
	//go:embed web/style.css
	styleSheet string
	//go:embed web/live.js
	script string
	//go:embed web/icon.svg
	icon []byte
)

// kit is what every page is made from.
type kit struct {
	templates *template.Template
	// filePolicy allows the style sheet and the icon, which are written into each page, and nothing
	// else. sitePolicy adds the script and forms.
	filePolicy, sitePolicy string
}

// web waits for the first page, as most commands draw none.
var web = sync.OnceValue(func() kit {
	// Browsers drop carriage returns, which Git may add on Windows, before they take a hash.
	style, script := strings.ReplaceAll(styleSheet+plot.Styles(), "\r", ""), strings.ReplaceAll(script, "\r", "")
	iconURL := "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(icon)
	functions := template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"icon":   func() template.URL { return template.URL(iconURL) },

		"comma": humanize.Comma, "count": count, "counted": counted, "rounded": rounded, "percent": percent,
		"date": date, "moment": moment, "length": length, "minutes": minutes,
		"sentence": sentence, "prose": prose, "kind": kindName, "describe": rule.Describe,
		"width": width, "level": level, "ink": plot.InkOf,
		"join": strings.Join, "base": filepath.Base, "likeliest": likeliest,

		"hours":     func() []string { return strings.Fields("00 03 06 09 12 15 18 21") },
		"household": func(name string) string { return householdURL(name, "", nil) },
	}
	file := "default-src 'none'; base-uri 'none'; img-src data:; style-src " + hashSource(style)
	return kit{
		templates:  template.Must(template.New("").Funcs(functions).ParseFS(templateFiles, "web/*.html")),
		filePolicy: file + "; form-action 'none'",
		sitePolicy: file + "; script-src " + hashSource(script) + "; connect-src 'self'; form-action 'self'; frame-ancestors 'none'",
	}
})

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// render fills in one template.
func render(name string, view any) (template.HTML, error) {
	var out strings.Builder
	err := web().templates.ExecuteTemplate(&out, name, view)
	return template.HTML(out.String()), err
}

// link is a tab, or one of a row of choices.
type link struct {
	Label, Note, URL string
	Current          bool
}

// key is one entry of a legend.
type key struct {
	Ink   plot.Ink
	Label string
}
