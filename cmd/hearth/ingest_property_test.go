package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// The history of some households is cut into overlapping drops, in which some days are wrong. A
// correction for each of those days has the true rows.
const (
	historyDays  = 12
	historyHomes = 2
)

var historyStart = time.Date(2025, 3, 24, 0, 0, 0, 0, time.UTC) // the clocks change on the seventh day

type historyRow struct {
	day  int
	text string
}

// historyOf returns a few uses a day, some of which start and end in one second. The homes move
// from Lisbon to Paris half-way.
func historyOf(random *rand.Rand) (rows []historyRow) {
	for day := range historyDays {
		zone := []string{"Europe/Lisbon", "Europe/Paris"}[2*day/historyDays]
		for home := range historyHomes {
			for _, hour := range []int{6, 12, 18} {
				channel := []string{"door", "kettle"}[hour/6%2]
				at := historyStart.Add(time.Duration(24*day+hour)*time.Hour + time.Duration(random.IntN(1800))*time.Second)
				for _, value := range []string{"on", "off"} {
					rows = append(rows, historyRow{day, fmt.Sprintf("h%d,%s,%s,%s,%s\n", home, at.Format(time.RFC3339), channel, value, zone)})
					at = at.Add(time.Duration(random.IntN(3)) * time.Minute)
				}
			}
		}
	}
	return rows
}

func (w workFolder) writeHistory(name string, rows []historyRow) {
	text := "household,time,channel,value,timezone\n"
	for _, row := range rows {
		text += row.text
	}
	w.write(name, text)
}

func TestAnyOrderOverlapRepetitionAndBatchingGiveTheSameResult(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorkFolder(t)
			random := rand.New(rand.NewPCG(seed, 0))
			truth, other := historyOf(random), historyOf(random)
			w.writeHistory("truth.csv", truth)

			var commands []string
			sent := slices.Clone(truth)
			for _, day := range random.Perm(historyDays)[:2] {
				var right []historyRow
				for i, row := range truth {
					if row.day == day {
						right = append(right, row)
						sent[i].text = strings.Replace(other[i].text, "kettle", "Kettle", 1)
					}
				}
				// The two parts of a correction overlap, and each has all the channels.
				name := fmt.Sprint("fix-", day)
				w.writeHistory(name+"/1.csv", right[:len(right)-2])
				w.writeHistory(name+"/2.csv", right[2:])
				date := historyStart.AddDate(0, 0, day).Format(time.DateOnly)
				for range 1 + random.IntN(2) {
					commands = append(commands, fmt.Sprintf("%s --replace --from %s --to %[2]s", name, date))
				}
			}

			// A drop may start or end within a second, but some drop has each second whole.
			var drops []string
			for first := 0; first < len(sent); first += 24 {
				name := fmt.Sprintf("drop-%d.csv", first)
				w.writeHistory(name, sent[max(0, first-random.IntN(30)):min(len(sent), first+24+random.IntN(30))])
				drops = append(drops, slices.Repeat([]string{name}, 1+random.IntN(2))...)
			}
			random.Shuffle(len(drops), func(i, j int) { drops[i], drops[j] = drops[j], drops[i] })
			for len(drops) > 0 {
				batch := min(len(drops), 1+random.IntN(4))
				commands = append(commands, strings.Join(drops[:batch], " "))
				drops = drops[batch:]
			}

			random.Shuffle(len(commands), func(i, j int) { commands[i], commands[j] = commands[j], commands[i] })
			for _, command := range commands {
				t.Log("hearth ingest", command)
				w.run("ingest " + command)
				if random.IntN(2) == 0 {
					w.must(os.RemoveAll(w.at("hearth-data/sources")))
				}
			}
			w.wantStoredAsIn("truth.csv", "")
			for _, command := range []string{"mine --json ", "inspect --uses "} {
				if got, want := w.run(command+"hearth-data/events"), w.run(command+"truth.csv"); got != want {
					t.Errorf("%son the store gives\n%s\nwant\n%s", command, got, want)
				}
			}
		})
	}
}
