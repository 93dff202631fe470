package archive

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/hearth/hearth/kernels/timeline"
)

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func spellStamp(s timeline.Stamp) string {
	if s.Offset == timeline.NoOffset {
		return time.Unix(0, s.Nanos).UTC().Format("2006-01-02T15:04:05.999999999")
	}
	return time.Unix(0, s.Nanos).In(time.FixedZone("", int(s.Offset)*60)).Format(time.RFC3339Nano)
}

// spell writes each event as "household[zone] time..end channel=value".
func spell(logs ...*timeline.Log) (lines []string) {
	for _, log := range logs {
		name := log.Household
		if log.Zone != "" {
			name += "[" + log.Zone + "]"
		}
		for i := range log.Len() {
			e := log.Event(i)
			when := spellStamp(e.Time)
			if e.End != (timeline.Stamp{}) {
				when += ".." + spellStamp(e.End)
			}
			lines = append(lines, fmt.Sprintf("%s %s %s=%s", name, when, e.Channel, e.Value))
		}
	}
	return lines
}

// read reads text as the file name, by default of the household "home".
func read(t testing.TB, name, text string, opts Options) ([]*timeline.Log, Report, error) {
	t.Helper()
	if opts.Now = now; opts.Household == "" {
		opts.Household = "home"
	}
	logs, report, err := ReadAll(t.Context(), []Source{Bytes(name, []byte(text))}, opts)
	if report.Read != report.Kept+report.Rejected {
		t.Errorf("the rows do not add up: %v", report)
	}
	return logs, report, err
}

func wantFault(t *testing.T, err error, line int64, words string) {
	t.Helper()
	var fault *ContentError
	if !errors.As(err, &fault) || fault.Line != line || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a fault at line %d that says %q", err, line, words)
	}
}

func gzipped(text string) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.DefaultCompression)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

func zstded(text string) string {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	return string(w.EncodeAll([]byte(text), nil))
}
