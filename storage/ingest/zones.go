package ingest

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// ReadZones reads a CSV table with a household and a timezone column, among any others. A row
// with no zone is left out. Check is asked once about each zone.
func ReadZones(name string, r io.Reader, check func(zone string) error) (map[string]string, error) {
	text, err := io.ReadAll(transform.NewReader(r, textunicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	for _, separator := range ",;\t" {
		table := csv.NewReader(bytes.NewReader(text))
		table.Comma, table.FieldsPerRecord, table.ReuseRecord = separator, -1, true
		table.TrimLeadingSpace = separator != '\t'
		if household, zone, found := findHeader(table); found {
			zones, err := readZoneRows(table, household, zone, check)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			return zones, nil
		}
	}
	return nil, fmt.Errorf("%s: it should be a CSV table with the columns household and timezone", name)
}

func findHeader(table *csv.Reader) (household, zone int, found bool) {
	const titleRows = 20
	for range titleRows {
		row, _ := table.Read() // a title need not be valid CSV
		household = findColumn(row, "household", "householdid", "home", "homeid", "house", "houseid", "id", "name")
		zone = findColumn(row, "timezone", "tz", "zone")
		if household >= 0 && zone >= 0 {
			return household, zone, true
		}
	}
	return 0, 0, false
}

// findColumn returns the column with the earliest of the names, comparing letters only, or -1.
func findColumn(header []string, names ...string) int {
	letters := func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}
	for _, name := range names {
		if i := slices.IndexFunc(header, func(column string) bool { return strings.Map(letters, column) == name }); i >= 0 {
			return i
		}
	}
	return -1
}

func readZoneRows(table *csv.Reader, householdColumn, zoneColumn int, check func(string) error) (map[string]string, error) {
	zones, checked := make(map[string]string), make(map[string]string)
	for {
		row, err := table.Read()
		if errors.Is(err, io.EOF) {
			return zones, nil
		} else if err != nil {
			return nil, err
		}
		if len(row) <= max(householdColumn, zoneColumn) {
			continue
		}
		household, zone := norm.NFC.String(strings.TrimSpace(row[householdColumn])), strings.TrimSpace(row[zoneColumn])
		if zone == "" {
			continue
		}
		switch earlier := zones[household]; {
		case household == "":
			err = errors.New("the household is missing")
		case !utf8.ValidString(household):
			err = errors.New("the text is not UTF-8: save the table as CSV UTF-8")
		case earlier != "" && earlier != zone:
			err = fmt.Errorf("household %q has two zones, %q and %q", household, earlier, zone)
		case checked[zone] == "":
			checked[zone], err = zone, check(zone)
		}
		if err != nil {
			line, _ := table.FieldPos(zoneColumn)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		zones[strings.Clone(household)] = checked[zone]
	}
}
