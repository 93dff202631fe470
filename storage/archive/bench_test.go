package archive

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/hearth/hearth/kernels/timeline"
)

// benchLog is a door that opens about nine times a day.
func benchLog(rows int) *timeline.Log {
	random := rand.New(rand.NewPCG(1, 1))
	log, at := &timeline.Log{Household: "h1"}, int64(17e8)
	for i := range rows {
		at += 1 + random.Int64N([]int64{18_000, 30}[i%2])
		log.Append(timeline.Event{Time: timeline.Stamp{Nanos: at * 1e9}, Channel: "door", Value: []string{"open", "closed"}[i%2]})
	}
	return log
}

const benchRows = 340_000

// benchRow returns row i of a fleet whose households take turns of the given number of rows.
func benchRow(i, turn, households int) (household string, at time.Time, value string) {
	return fmt.Sprintf("home-%05d", i/turn%households), time.Unix(17e8+int64(i%3400)*4000, 0).UTC(), []string{"open", "closed"}[i%2]
}

func benchText(header, row, layout string, turn, households int) string {
	var b strings.Builder
	b.WriteString(header)
	for i := range benchRows {
		household, at, value := benchRow(i, turn, households)
		fmt.Fprintf(&b, row, household, at.Format(layout), value)
	}
	return b.String()
}

const benchHeader = "household,time,channel,value\n"

func benchCSV() string { return benchText(benchHeader, "%s,%s,door,%s\n", time.RFC3339, 3400, 100) }

func benchWide() string {
	var b strings.Builder
	b.WriteString("time,mains,kettle,dishwasher,washer,microwave\n")
	for i := range benchRows / 5 {
		fmt.Fprintf(&b, "%s,%.1f,0.0,%d,0.0,0.0\n", time.Unix(17e8+int64(i)*60, 0).UTC().Format(time.DateTime), float64(i*7919%30_000)/10, i%3)
	}
	return b.String()
}

func benchParquet() string {
	type row struct {
		Household string    `parquet:"household,dict,optional"`
		Time      time.Time `parquet:"time,timestamp(microsecond),optional"`
		Channel   string    `parquet:"channel,dict,optional"`
		Value     string    `parquet:"value,dict,optional"`
	}
	rows := make([]row, benchRows)
	for i := range rows {
		rows[i].Channel = "door"
		rows[i].Household, rows[i].Time, rows[i].Value = benchRow(i, 3400, 100)
	}
	var b bytes.Buffer
	_ = parquet.Write(&b, rows, parquet.Compression(&parquet.Snappy))
	return b.String()
}

func reportPerEvent(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/benchRows, "ns/event")
}

func BenchmarkReadAll(b *testing.B) {
	const plain, object = "%s,%s,door,%s\n", `{"household": %q, "time": %q, "channel": "door", "value": %q}`
	for _, format := range []struct {
		name string
		text func() string
	}{
		{"csv", benchCSV},
		{"csv-mixed-1000", func() string { return benchText(benchHeader, plain, time.RFC3339, 1, 1000) }},
		{"csv-mixed-100000", func() string { return benchText(benchHeader, plain, time.RFC3339, 1, 100_000) }},
		{"csv-quoted", func() string { return benchText(benchHeader, "%q,%q,\"door\",%q\n", time.RFC3339, 3400, 100) }},
		{"csv-us-dates", func() string { return benchText(benchHeader, plain, "1/2/2006 3:04:05 PM", 3400, 100) }},
		{"csv-wide", benchWide},
		{"csv-gzip", func() string { return gzipped(benchCSV()) }},
		{"csv-zstd", func() string { return zstded(benchCSV()) }},
		{"json-lines", func() string { return benchText("", object+"\n", time.RFC3339, 3400, 100) }},
		{"json-array", func() string { return benchText("[", object+",", time.RFC3339, 3400, 100) + "]" }},
		{"casas", func() string { return benchText("", "%[2]s D001 %[3]s\n", time.DateTime, 3400, 1) }},
		{"parquet", benchParquet},
	} {
		b.Run(format.name, func(b *testing.B) {
			sources := []Source{Bytes("events", []byte(format.text()))}
			b.ReportAllocs()
			for b.Loop() {
				if _, report, err := ReadAll(b.Context(), sources, Options{Household: "home"}); err != nil || report.Events != benchRows {
					b.Fatal(report, err)
				}
			}
			reportPerEvent(b)
		})
	}
	// The yardstick: the standard library, which only splits the rows and parses their times.
	b.Run("encoding-csv", func(b *testing.B) {
		text := benchCSV()[len(benchHeader):]
		for b.Loop() {
			rows := csv.NewReader(strings.NewReader(text))
			rows.ReuseRecord = true
			for row, err := rows.Read(); err == nil; row, err = rows.Read() {
				if _, err := time.Parse(time.RFC3339, row[1]); err != nil {
					b.Fatal(err)
				}
			}
		}
		reportPerEvent(b)
	})
}

func BenchmarkDecode(b *testing.B) {
	log := benchLog(3400)
	text := benchHeader
	for i := range log.Len() {
		text += fmt.Sprintf("h1,%s,door,%s\n", spellStamp(log.Event(i).Time), log.Event(i).Value)
	}
	for _, object := range []struct {
		name string
		data []byte
	}{{"archive", mustEncode(b, log)}, {"csv", []byte(text)}, {"csv-one-day", []byte(text[:strings.Index(text[800:], "\n")+801])}} {
		b.Run(object.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, _, err := Decode(b.Context(), "a", object.data, Options{Household: "h1", Now: now}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	for _, rows := range []int{10, 3400} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			log := benchLog(rows)
			data := mustEncode(b, log)
			b.ReportAllocs()
			for b.Loop() {
				data, _ = Encode(data[:0], log)
			}
			b.ReportMetric(float64(len(data)), "bytes")
		})
	}
}
