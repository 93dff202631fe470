//go:build integration && linux

package main

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func (w workFolder) generate(name string, write func(io.Writer)) {
	w.Helper()
	file, err := os.Create(w.at("drops/" + name))
	w.must(err)
	buffer := bufio.NewWriter(file)
	write(buffer)
	w.must(buffer.Flush())
	w.must(file.Close())
}

// writeWideParquet writes 600 columns, each in large pages of numbers that pack well.
func writeWideParquet(out io.Writer, start int64) error {
	const columns, rows = 600, 100_000
	group := parquet.Group{"household": parquet.Int(64), "time": parquet.Int(64)}
	for column := range columns {
		group[fmt.Sprint("c", column)] = parquet.Int(64)
	}
	writer := parquet.NewWriter(out, parquet.NewSchema("wide", group), parquet.Compression(&parquet.Snappy), parquet.PageBufferSize(1<<20))
	values := make([]parquet.Value, rows)
	for column, cells := range writer.ColumnWriters() { // in order of name
		for row := range int64(rows) {
			number := int64(0)
			switch column {
			case columns:
				number = row / 1000
			case columns + 1:
				number = start + row
			}
			values[row] = parquet.Int64Value(number).Level(0, 0, column)
		}
		if _, err := cells.WriteRowValues(values); err != nil {
			return err
		}
	}
	return writer.Close()
}

func TestIngestHoldsItsMemoryBound(t *testing.T) {
	const (
		bound  = 512 << 20
		header = "household,time,channel,value\n"
		start  = 1_700_000_000
	)
	wideTable := func(out io.Writer, firstHome, homes, rows int) {
		const columns = 1000
		fmt.Fprint(out, "household,time")
		for column := range columns {
			fmt.Fprint(out, ",c", column)
		}
		for row := range rows {
			fmt.Fprintf(out, "\nh%d,%d%s", firstHome+row%homes, start+row, strings.Repeat(",0", columns))
		}
	}
	oneHome := func(rows int, value func(row int) int) func(workFolder) {
		return func(w workFolder) {
			w.generate("one.csv", func(out io.Writer) {
				fmt.Fprint(out, header)
				for row := range rows {
					fmt.Fprintf(out, "h0,%d,c%d,%d\n", start+row, row%10, value(row))
				}
			})
		}
	}
	for name, c := range map[string]struct {
		generate func(workFolder)
		last     string
	}{
		"small files that unpack to wide tables": {generate: func(w workFolder) {
			for file := range 40 {
				w.generate(fmt.Sprint(file, ".csv.gz"), func(out io.Writer) {
					packed := gzip.NewWriter(out)
					wideTable(packed, file, 1, 1000)
					w.must(packed.Close())
				})
			}
		}},
		"a wide Parquet file": {generate: func(w workFolder) {
			w.generate("wide.parquet", func(out io.Writer) { w.must(writeWideParquet(out, start)) })
		}},
		"long values": {generate: func(w workFolder) {
			w.generate("long.csv", func(out io.Writer) {
				fmt.Fprint(out, header)
				random, value := rand.NewChaCha8([32]byte{}), make([]byte, 2000)
				for row := range 100_000 {
					_, _ = random.Read(value)
					fmt.Fprintf(out, "h%d,%d,note,x%x\n", row%100, start+row, value)
				}
			})
		}},
		"one large household":       {oneHome(5_000_000, func(row int) int { return row % 3000 }), "drops --replace"},
		"no value that is repeated": {generate: oneHome(5_000_000, func(row int) int { return row })},
	} {
		t.Run(name, func(t *testing.T) {
			w := workFolder{t, t.TempDir()}
			w.must(os.Mkdir(w.at("drops"), 0o700))
			c.generate(w)
			// Linux starts a child's peak at its parent's, so this process gives up its own.
			runtime.GC() // pools are emptied by the second collection
			debug.FreeOSMemory()
			w.must(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
			day := header
			for home := range 100 {
				day += fmt.Sprintf("h%d,%d,c0,1\n", home, start+10_000_000)
			}
			w.write("day.csv", day)
			for _, line := range []string{"drops", "day.csv", c.last} {
				if line == "" {
					continue
				}
				command := exec.CommandContext(t.Context(), "hearth", strings.Fields("ingest "+line)...)
				command.Dir = w.path
				if output, err := command.CombinedOutput(); err != nil {
					t.Fatalf("ingest %s: %v\n%s", line, err, output)
				}
				if peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10; peak > bound {
					t.Errorf("ingest %s took %d MiB", line, peak>>20)
				}
			}
		})
	}
}
