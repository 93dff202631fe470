// Package zones loads time zones by the names that people write.
package zones

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

// loaded caches zones, because time.LoadLocation reads and parses a file on every call.
var loaded sync.Map

var zoneWord = regexp.MustCompile(`[a-z]+`)

// Load returns the zone with an IANA name such as Europe/London, or a fixed offset such as
// +01:00. It reads any artifact's timezone.
func Load(name string) (*time.Location, error) {
	if zone, ok := loaded.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone := find(strings.TrimSpace(name))
	if zone == nil {
		return nil, fmt.Errorf("there is no time zone %q: use a name such as Europe/London, or an offset such as +01:00", name)
	}
	loaded.Store(name, zone)
	return zone, nil
}

func find(name string) *time.Location {
	if t, err := time.Parse("Z07:00", strings.TrimPrefix(name, "UTC")); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(t.Format("-07:00"), offset)
	}
	lower := strings.ToLower(name)
	if lower == "" || lower == "local" || lower == "localtime" { // the machine's zone must not matter
		return nil
	}
	titled := zoneWord.ReplaceAllStringFunc(lower, func(w string) string { return strings.ToUpper(w[:1]) + w[1:] })
	for _, spelling := range []string{name, titled, strings.ToUpper(name)} {
		if zone, err := time.LoadLocation(spelling); err == nil {
			return zone
		}
	}
	return nil
}
