package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hearth/hearth/cmd/hearth/internal/monitor"
	"github.com/hearth/hearth/jobs/analysis"
)

// formatArtifacts is what `mine` and `show` print for one household.
func formatArtifacts(artifacts []*analysis.Artifact, asJSON bool) (printed []byte, err error) {
	for i, a := range artifacts {
		if asJSON {
			line, err := a.MarshalJSON()
			if err != nil {
				return nil, err
			}
			if i > 0 {
				line = append(printed, line...)
			}
			printed = append(line, '\n')
			continue
		}
		if i > 0 {
			printed = append(printed, '\n')
		}
		printed = append(printed, a.Text()...)
	}
	return printed, nil
}

// writeReport saves pages for their owner's eyes only, since they show when people are at home.
func writeReport(path string, pages ...monitor.Page) error {
	var page bytes.Buffer
	if err := monitor.WriteReport(&page, pages...); err != nil {
		return err
	}
	if err := os.WriteFile(path, page.Bytes(), 0o600); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Wrote", path)
	return nil
}

// checkReportPath refuses to write a page over a file that is none: `--html a.csv b.csv` is an
// easy slip, and would destroy a.csv.
func checkReportPath(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // there is nothing to lose, and writing reports any fault
	}
	if ending := strings.ToLower(filepath.Ext(path)); ending != ".html" && ending != ".htm" {
		return usagef("--html %s would overwrite a file that is no web page: name one such as report.html", path)
	}
	return nil
}
