// Package generated writes generated households to files and stores, and reads their truth back.
package generated

import (
	"strconv"
	"strings"
	"time"

	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

// Columns says which optional columns a file of events has.
type Columns struct{ End, Timezone bool }

// Header returns the file's first line.
func (c Columns) Header() string {
	header := "household,time,channel,value"
	if c.End {
		header += ",end"
	}
	if c.Timezone {
		header += ",timezone"
	}
	return header + "\n"
}

// Append appends a generated log as CSV. Its times are whole seconds, with an offset.
func (c Columns) Append(dst []byte, log *timeline.Log) []byte {
	household, channels, values, last := field(log.Household), fields(log.Channels.Words), fields(log.Values.Words), "\n"
	if c.Timezone {
		last = "," + field(log.Zone) + "\n"
	}
	zone, zoneOffset := time.UTC, timeline.Offset(0)
	appendTime := func(dst []byte, nanos int64, offset timeline.Offset) []byte {
		if offset != zoneOffset {
			zone, zoneOffset = time.FixedZone("", 60*int(offset)), offset
		}
		return time.Unix(0, nanos).In(zone).AppendFormat(dst, time.RFC3339)
	}
	for i, nanos := range log.Time {
		dst = append(append(dst, household...), ',')
		dst = append(appendTime(dst, nanos, log.Offset[i]), ',')
		dst = append(append(dst, channels[log.Channel[i]]...), ',')
		dst = append(dst, values[log.Value[i]]...)
		if c.End {
			if dst = append(dst, ','); log.End != nil && log.End[i] != 0 {
				dst = appendTime(dst, log.End[i], log.EndOffset[i])
			}
		}
		dst = append(dst, last...)
	}
	return dst
}

// TruthHeader is the line that goes above AppendTruth's rows.
const TruthHeader = "household,channel,date,routine\n"

// AppendTruth appends a household's planted days as CSV, with routines numbered from 1.
func AppendTruth(dst []byte, household string, days []synth.Day) []byte {
	var start string
	for i, day := range days {
		if i == 0 || day.Channel != days[i-1].Channel {
			start = field(household) + "," + field(day.Channel) + ","
		}
		dst, _ = day.Date.AppendText(append(dst, start...))
		dst = append(strconv.AppendInt(append(dst, ','), int64(day.Routine+1), 10), '\n')
	}
	return dst
}

// field quotes a word for CSV, once for all the rows that hold it.
func field(word string) string {
	if !strings.ContainsAny(word, "\",\r\n") {
		return word
	}
	return `"` + strings.ReplaceAll(word, `"`, `""`) + `"`
}

func fields(words []string) (quoted []string) {
	for _, word := range words {
		quoted = append(quoted, field(word))
	}
	return quoted
}
