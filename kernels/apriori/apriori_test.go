package apriori

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// problem is a table in which each channel has one of its states in each row.
type problem struct {
	name    string
	Rows    int
	Columns []Bitset
	Limits
}

// newProblem makes channels in threes, where the second and third mostly follow the first.
func newProblem(name string, seed uint64, rows, channels, states int, limits Limits) problem {
	random, p := rand.New(rand.NewPCG(seed, 0)), problem{name: name, Rows: rows, Limits: limits}
	for range channels * states {
		p.Columns = append(p.Columns, NewBitset(rows))
	}
	for row := range rows {
		state := 0
		for channel := range channels {
			if channel%3 == 0 || random.IntN(5) == 0 {
				state = random.IntN(states)
			}
			p.Columns[channel*states+state].Add(row)
		}
	}
	return p
}

func (p problem) mine(t testing.TB) map[string]int {
	sets, err := Mine(p.Columns, p.Limits)
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]int{}
	for items, count := range sets.All() {
		found[fmt.Sprint(items)] = count
	}
	return found
}

func TestSetsEqualThoseOfCountingEverySubset(t *testing.T) {
	for seed := range uint64(30) {
		p := newProblem("", seed, 1+int(seed*7), 6, 1+int(seed%3), Limits{MinCount: 1 + int(seed%9), MaxSize: int(seed % 5)})
		want := map[string]int{}
		for row := range p.Rows {
			subsets := [][]int{nil}
			for item, column := range p.Columns {
				for _, subset := range subsets {
					if column.Has(row) && (p.MaxSize == 0 || len(subset) < p.MaxSize) {
						subsets = append(subsets, append(subset[:len(subset):len(subset)], item))
						want[fmt.Sprint(subsets[len(subsets)-1])]++
					}
				}
			}
		}
		maps.DeleteFunc(want, func(_ string, count int) bool { return count < p.MinCount })
		if diff := cmp.Diff(want, p.mine(t)); diff != "" {
			t.Fatalf("seed %d (-want +got):\n%s", seed, diff)
		}
	}
}

func TestTooLargeASizeIsRefusedBeforeItIsCounted(t *testing.T) {
	p := newProblem("", 1, 10, 100, 1, Limits{MaxCandidates: 10_000})
	sets, err := Mine(p.Columns, p.Limits)
	tooMany := new(TooManyError)
	if !errors.As(err, &tooMany) || *tooMany != (TooManyError{3, 4950 + 161_700}) || len(sets.levels) != 3 {
		t.Errorf("got %v with %d levels", err, len(sets.levels))
	}
}

func TestLagged(t *testing.T) {
	rows := newProblem("", 2, 300, 1, 2, Limits{}).Columns[0]
	for lag := range 330 {
		want := 0
		for row := 0; row+lag < 300; row++ {
			if rows.Has(row) && rows.Has(row+lag) {
				want++
			}
		}
		if got := rows.Lagged(lag); got != want {
			t.Errorf("lag %d: got %d, want %d", lag, got, want)
		}
	}
}

func peerProblems() []problem {
	return []problem{
		newProblem("6 channels", 1, 1200, 6, 4, Limits{MinCount: 12}),
		newProblem("12 channels", 2, 4368, 12, 3, Limits{MinCount: 88}),
		newProblem("21 channels", 3, 4368, 21, 3, Limits{MinCount: 22, MaxSize: 3}),
		newProblem("ten years", 4, 87_600, 6, 3, Limits{MinCount: 1752}),
	}
}

// mlxtend returns its itemsets, and the time of the quicker of its apriori and fpgrowth.
func (p problem) mlxtend(t testing.TB, python string) (sets map[string]int, seconds float64) {
	question, err := json.Marshal(p)
	if err != nil {
		t.Fatal(err)
	}
	peer := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "peer.py"))
	peer.Stdin, peer.Stderr = bytes.NewReader(question), os.Stderr
	text, err := peer.Output()
	var answer struct {
		Sets    map[string]int
		Seconds float64
	}
	if err := errors.Join(err, json.Unmarshal(text, &answer)); err != nil {
		t.Fatal(err)
	}
	return answer.Sets, answer.Seconds
}

func TestSetsEqualMlxtends(t *testing.T) {
	python := os.Getenv("HEARTH_PYTHON")
	if python == "" {
		t.Skip("HEARTH_PYTHON does not name an interpreter with mlxtend")
	}
	for _, p := range peerProblems() {
		want, _ := p.mlxtend(t, python)
		if got := p.mine(t); !maps.Equal(got, want) {
			t.Errorf("%s: %d sets differ from mlxtend's %d", p.name, len(got), len(want))
		}
		t.Logf("%s: %d sets", p.name, len(want))
	}
}

// BenchmarkMine finds the sets and walks through them. Each side starts from its own form of table.
// If HEARTH_PYTHON names an interpreter with mlxtend, it also reports how many times faster it is.
func BenchmarkMine(b *testing.B) {
	for _, p := range peerProblems() {
		b.Run(p.name, func(b *testing.B) {
			for b.Loop() {
				sets, _ := Mine(p.Columns, p.Limits)
				for range sets.All() {
				}
			}
			if python := os.Getenv("HEARTH_PYTHON"); python != "" {
				_, seconds := p.mlxtend(b, python)
				b.ReportMetric(seconds*float64(b.N)/b.Elapsed().Seconds(), "x-mlxtend")
			}
		})
	}
}
