package archive

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
)

func parquetOf[Row any](t testing.TB, rows []Row, options ...parquet.WriterOption) string {
	t.Helper()
	var b bytes.Buffer
	if err := parquet.Write(&b, rows, options...); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

const seven = 1741935600 // @1

type typedRow struct {
	Time  int64    `parquet:"time,timestamp(millisecond)"`
	Flag  bool     `parquet:"flag"`
	Small float32  `parquet:"small"`
	Price int64    `parquet:"price,decimal(2:10)"`
	Mode  *string  `parquet:"mode,dict"`
	Tags  []string `parquet:"tags"`
	Plug  struct {
		Watts *float64 `parquet:"watts"`
	} `parquet:"plug"`
}

func typedParquet(t testing.TB, options ...parquet.WriterOption) string {
	rows := []typedRow{{Time: seven * 1e3, Flag: true, Small: 0.1, Price: -5, Tags: []string{"a", "b"}}, {Time: seven*1e3 + 10_000, Small: float32(math.NaN()), Price: 1250, Mode: new("eco")}}
	rows[1].Plug.Watts = new(2104.5)
	return parquetOf(t, rows, options...)
}

func TestParquetFromOtherWriters(t *testing.T) {
	const typed = "home @1 flag=true; home @1 small=0.1; home @1 price=-0.05; home @2 flag=false; home @2 price=12.50; home @2 mode=eco; home @2 plug.watts=2104.5"
	type local struct {
		Time int64 `parquet:"time,timestamp(nanosecond:local)"`
	}
	type micros struct {
		Time int64 `parquet:"time,timestamp(microsecond)"`
	}
	type spark struct {
		Time deprecated.Int96 `parquet:"time"`
	}
	type apart struct {
		Date int32 `parquet:"date,date"`
		Time int32 `parquet:"time,time(millisecond)"`
	}
	type text struct {
		Time string `parquet:"time"`
	}
	const sevenHours = uint64(7 * time.Hour)
	zone := parquet.KeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString([]byte("\x0a\x00\x00\x00Asia/Tokyo\x00")))
	for name, c := range map[string]struct{ data, want string }{
		"types":         {typedParquet(t), typed},
		"row groups":    {typedParquet(t, parquet.MaxRowsPerRowGroup(1), parquet.Compression(&parquet.Zstd)), typed},
		"in gzip":       {gzipped(typedParquet(t)), typed},
		"local":         {parquetOf(t, []local{{seven*1e9 + 1}}), "home 2025-03-14T07:00:00.000000001 bell="},
		"zone":          {parquetOf(t, []micros{{seven * 1e6}}, zone), "home[Asia/Tokyo] @1 bell="},
		"int96":         {parquetOf(t, []spark{{deprecated.Int96{uint32(sevenHours & math.MaxUint32), uint32(sevenHours >> 32), 2_440_588 + seven/86400}}}), "home @1 bell="},
		"date and time": {parquetOf(t, []apart{{seven / 86400, 7 * 3600_000}}), "home 2025-03-14T07:00:00 bell="},
		"date order":    {parquetOf(t, []text{{"3/4/2025 7:00"}, {"3/14/2025 7:00"}}), "home 2025-03-04T07:00:00 bell=; home 2025-03-14T07:00:00 bell="},
	} {
		for _, source := range []Source{Bytes("bell.parquet", []byte(c.data)), Stream("bell.parquet", strings.NewReader(c.data))} {
			var progress int64
			logs, _, err := ReadAll(t.Context(), []Source{source}, Options{Household: "home", Progress: func(n int64) { progress += n }})
			if got := strings.Join(spell(logs...), "; "); err != nil || got != times.Replace(c.want) || progress != int64(len(c.data)) {
				t.Errorf("%s: got %s, %v, after %d of %d bytes", name, got, err, progress, len(c.data))
			}
		}
	}
}

func TestParquetOfManyPages(t *testing.T) {
	type row struct {
		Time    int64   `parquet:"time"`
		Channel string  `parquet:"channel,dict"`
		Value   *string `parquet:"value,dict"`
	}
	rows := make([]row, 60_000)
	for i := range rows {
		if rows[i] = (row{Time: seven + int64(i), Channel: "tv"}); i%3 > 0 {
			rows[i].Value = new([]string{"", "on", "off"}[i%3])
		}
	}
	rows[50_000].Time = 7
	logs, report, err := read(t, "a", parquetOf(t, rows, parquet.PageBufferSize(5000), parquet.MaxRowsPerRowGroup(40_000)), Options{})
	if err != nil || report.Kept != 59_999 || report.Rejections[0].Line != 50_001 {
		t.Fatal(report, err)
	}
	for i := range logs[0].Len() {
		if e := logs[0].Event(i); e.Value != []string{"", "on", "off"}[(e.Time.Nanos/1e9-seven)%3] {
			t.Fatalf("row %d: %v", i, e)
		}
	}
}

func TestAPageThatClaimsTooMuch(t *testing.T) {
	data := []byte(typedParquet(t))
	// The first header begins with its type and then its size, here as a longer number.
	data = slices.Concat(data[:7], []byte{0xfe, 0xff, 0xff, 0xff, 0x0f}, data[8:])
	if _, _, err := read(t, "a", string(data), Options{}); !errors.Is(err, errLargePage) {
		t.Errorf("got %v, want the limit on a page", err)
	}
}

func TestAWideParquetTableReadsAsItsCSVDoes(t *testing.T) {
	const columns, rows = 3*bandColumns + 5, 3000
	group := parquet.Group{"time": parquet.String()}
	for column := range columns {
		group[fmt.Sprintf("c%03d", column)] = parquet.Int(64)
	}
	var packed bytes.Buffer
	writer := parquet.NewWriter(&packed, parquet.NewSchema("wide", group))
	var text strings.Builder
	text.WriteString(strings.Join(slices.Sorted(maps.Keys(group)), ",") + "\n")
	for row := range rows {
		var values parquet.Row
		for column := range columns {
			values = append(values, parquet.Int64Value(int64(row+column)).Level(0, 0, column))
			fmt.Fprint(&text, row+column, ",")
		}
		at := now.Add(-time.Duration(row) * time.Minute).Format(time.RFC3339)
		if row == 2000 {
			at = "2025-02-30T00:00:00Z"
		}
		text.WriteString(at + "\n")
		if _, err := writer.WriteRows([]parquet.Row{append(values, parquet.ValueOf(at).Level(0, 0, columns))}); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	var results [][]string
	for _, file := range []string{text.String(), packed.String()} {
		logs, report, err := read(t, "a", file, Options{})
		if err != nil || report.Read != rows || report.Rejected != 1 || report.Events != (rows-1)*columns {
			t.Fatal(report, report.Events, err)
		}
		results = append(results, slices.Sorted(slices.Values(spell(logs...))))
	}
	if !slices.Equal(results[0], results[1]) {
		t.Error("the events differ")
	}
}
