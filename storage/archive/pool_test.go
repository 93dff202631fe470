package archive

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

func TestInterleavedHouseholdsReadAsGroupedOnesDo(t *testing.T) {
	testInterleaved(t, 2000, 50)
	testInterleaved(t, pooledWords+9000, 3)
}

func testInterleaved(t *testing.T, households, rounds int) {
	row := func(household, round int) string {
		at, end, zone := time.Unix(1.7e9+int64(round)*60, 0).UTC(), "", ""
		if round == rounds/2 && household%7 == 0 { // only the middle batches have ends and zones
			end, zone = at.Add(time.Second).Format(time.RFC3339), "Asia/Tokyo"
		}
		return fmt.Sprintf("h%d,%s,%s,c%d,%d,%s\n", household, at.Format(time.RFC3339), end, round%3, household*round%900, zone)
	}
	var grouped, interleaved strings.Builder
	for i := range households * rounds {
		grouped.WriteString(row(i/rounds, i%rounds))
		interleaved.WriteString(row(i%households, i/households))
	}
	read := func(rows string) []*timeline.Log {
		source := Bytes("export.csv", []byte("household,time,end,channel,value,timezone\n"+rows))
		logs, _, err := ReadAll(t.Context(), []Source{source}, Options{})
		if err != nil || len(logs) != households {
			t.Fatalf("%d households, %v", len(logs), err)
		}
		return logs
	}
	same := func(a, b *timeline.Log) bool {
		equal := a.Household == b.Household && a.Zone == b.Zone && a.Len() == b.Len()
		for i := 0; equal && i < a.Len(); i++ {
			equal = a.Event(i) == b.Event(i)
		}
		return equal
	}
	if !slices.EqualFunc(read(grouped.String()), read(interleaved.String()), same) {
		t.Error("the logs differ")
	}
}
