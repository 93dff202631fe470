// Package generated writes generated households to files and stores, and reads their truth back.
package generated

import (
	"bytes"
	"encoding/csv"
	"strconv"
	"time"

	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

// EventsHeader returns the line that goes above AppendEvents' rows, for logs with or without a zone.
func EventsHeader(zoned bool) string {
	if zoned {
		return "household,time,channel,value,timezone\n"
	}
	return "household,time,channel,value\n"
}

// AppendEvents appends a generated log as CSV. Its times are whole seconds, with an offset.
func AppendEvents(dst []byte, log *timeline.Log) []byte {
	household, channels, values, end := field(log.Household), fields(log.Channels.Words), fields(log.Values.Words), "\n"
	if log.Zone != "" {
		end = "," + field(log.Zone) + "\n"
	}
	zone, offset := time.UTC, timeline.Offset(0)
	for i, nanos := range log.Time {
		if log.Offset[i] != offset {
			zone, offset = time.FixedZone("", 60*int(log.Offset[i])), log.Offset[i]
		}
		dst = append(append(dst, household...), ',')
		dst = append(time.Unix(0, nanos).In(zone).AppendFormat(dst, time.RFC3339), ',')
		dst = append(append(dst, channels[log.Channel[i]]...), ',')
		dst = append(append(dst, values[log.Value[i]]...), end...)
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
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll([][]string{{word}}) // a buffer takes every write
	return string(bytes.TrimSuffix(text.Bytes(), []byte("\n")))
}

func fields(words []string) (quoted []string) {
	for _, word := range words {
		quoted = append(quoted, field(word))
	}
	return quoted
}
