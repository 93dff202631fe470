package archive

import (
	"errors"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
)

// fuzzReader checks that any bytes give either a ContentError, or sound rows that survive an archive.
func fuzzReader(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if rows, uncompressed := Measure(data); rows < 0 || uncompressed < 0 {
			t.Fatalf("it measures as %d rows in %d bytes", rows, uncompressed)
		}
		logs, report, err := read(t, "a", string(data), Options{HouseholdAssumed: true})
		if err != nil {
			if !errors.As(err, new(*ContentError)) {
				t.Fatalf("%v is not a ContentError", err)
			}
			return
		}
		for _, log := range logs {
			report.Events -= int64(log.Len())
			rows := spell(log) // panics on a code outside its dictionary
			if report.Layouts[0].Format == "hearth archive" {
				continue // its rows were judged before they were written
			}
			if slices.ContainsFunc(rows, func(row string) bool { return !utf8.ValidString(row) }) {
				t.Fatalf("not UTF-8: %q", rows)
			}
			again, _, err := Decode(t.Context(), "a", mustEncode(t, log), Options{Household: log.Household, Now: now})
			if err != nil || !slices.Equal(rows, spell(again)) {
				t.Fatalf("%q came back from an archive as %v, %v", rows, again, err)
			}
		}
		if report.Events != 0 {
			t.Fatalf("the report is out by %d events", report.Events)
		}
	})
}

func FuzzDelimited(f *testing.F) {
	fuzzReader(f, times.Replace(cleanCSV),
		"Title;;\r\nDate;Start;End;Sensor\r\n14.03.25;11:05 PM;07:00;\"a \"\"b\"\"\"\r\nTotal\r\n",
		"\xff\xfet\x00s\x00\n\x001\x007\x004\x001\x009\x003\x005\x006\x000\x000\x00",
		"time\tdevice\tpower\tvolts\ttz\nMar 14, 2025 7:00:00.5 GMT+0100\tplug\t1,5\t\tAsia/Tokyo\n45730.5\tplug\t2\t3\n",
		"time,end,room,sensor,value\n3/14/2025 7:00,1741935600000,a,b,1\n1.7419356e9,,c,b,0\n")
}

func FuzzInfluxDB(f *testing.F) {
	fuzzReader(f, times.Replace("#datatype,string\n,result,_time,_value,_field,_measurement,room\n,,@1,1,a,b,c\n\n#group\n,_time,x,y\n,@2,1,2\n"))
}

func FuzzCASAS(f *testing.F) {
	fuzzReader(f, "2025-03-14 07:00:00.1 M1 ON Cook begin\n2025-03-14\t07:10:00\tM1\tOFF\tCook end\n",
		"2025-03-14 07:00:00 Hall Light ON Sleep\n2025-03-16 07:10:00 Hall Hall OFF Eat\n")
}

func FuzzJSON(f *testing.F) {
	fuzzReader(f, times.Replace(cleanJSON),
		times.Replace(`[[{"entity_id":"a","state":1,"last_changed":"@1","attributes":{"x":[{},2]}},{"state":null,"last_changed":"@2"}]]`),
		times.Replace(`{"home":"h","events":[{"ts":1741935600,"a":{"b":true}},{"ts":1741935601,"end":"@3","c":-1e3}],"n":2}`))
}

func FuzzCompressed(f *testing.F) {
	fuzzReader(f, gzipped(times.Replace(cleanCSV)), zstded(times.Replace(cleanJSON)))
}

func FuzzParquet(f *testing.F) {
	fuzzReader(f, typedParquet(f), typedParquet(f, parquet.DataPageVersion(1), parquet.Compression(&parquet.Snappy)))
}

func FuzzArchive(f *testing.F) {
	logs, _, err := read(f, "a", times.Replace("time,end,channel,value,tz\n@1,@2,a,b,UTC\n2025-03-14 09:00,,c,d,\n"), Options{})
	if err != nil {
		f.Fatal(err)
	}
	fuzzReader(f, string(mustEncode(f, logs[0])), string(mustEncode(f, benchLog(20))))
}
