package activity

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/svm"
	"github.com/hearth/hearth/kernels/timeline"
)

// labelledLogs returns a generated log, and the real ones if HEARTH_DATASETS is set.
func labelledLogs(t testing.TB) []*timeline.Log {
	logs := []*timeline.Log{Generate(21, 1)}
	if folder := os.Getenv("HEARTH_DATASETS"); folder != "" {
		paths, _ := filepath.Glob(filepath.Join(folder, "labelled", "*.csv.gz"))
		for _, path := range paths {
			logs = append(logs, readIntervals(t, path))
		}
	}
	return logs
}

// readIntervals reads the columns household, time, end, channel and value.
func readIntervals(t testing.TB, path string) *timeline.Log {
	packed, err := os.ReadFile(path)
	check(t, err)
	text, err := gzip.NewReader(bytes.NewReader(packed))
	check(t, err)
	rows, err := csv.NewReader(text).ReadAll()
	check(t, err)
	log := &timeline.Log{Household: rows[1][0]}
	for _, row := range rows[1:] {
		log.Append(timeline.Event{Time: stamp(t, row[1]), End: stamp(t, row[2]), Channel: row[3], Value: row[4]})
	}
	return log
}

// problem is two days in three to learn from, and the others' rows without their repeats.
type problem struct {
	examples []svm.Example
	test     []svm.Row
}

func problemOf(log *timeline.Log) (p problem) {
	home, window := resolve(log, time.UTC)
	d, _ := newDiary(home, window, Settings{})
	held := deal(d.labelled, 3)[1]
	for _, date := range held {
		p.test = append(p.test, slices.CompactFunc(d.rows(d.day(date)), slices.Equal)...)
	}
	p.examples = d.examples(without(d.labelled, held))
	return p
}

func (p problem) ours(t testing.TB, params svm.Params) []int {
	model, err := svm.Train(p.examples, params)
	check(t, err)
	return model.Predict(p.test)
}

// libsvm gives scikit-learn's SVC the same rows and weights.
func (p problem) libsvm(t testing.TB, python string, params svm.Params) (guesses []int, seconds float64) {
	ones := func(row svm.Row) []int {
		features := []int{}
		for i := range 64 * len(row) {
			if row.Has(i) {
				features = append(features, i)
			}
		}
		return features
	}
	question := struct {
		Params      svm.Params
		Train, Test [][]int
		Classes     []int
		Weights     []float64
	}{Params: params}
	for _, e := range p.examples {
		question.Train, question.Classes = append(question.Train, ones(e.Row)), append(question.Classes, e.Class)
		question.Weights = append(question.Weights, e.Weight)
	}
	for _, row := range p.test {
		question.Test = append(question.Test, ones(row))
	}
	text, err := json.Marshal(question)
	check(t, err)
	peer := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "libsvm.py"))
	peer.Stdin, peer.Stderr = bytes.NewReader(text), os.Stderr
	peer.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	text, err = peer.Output()
	check(t, err)
	var answer struct {
		Guesses []int
		Seconds float64
	}
	check(t, json.Unmarshal(text, &answer))
	return answer.Guesses, answer.Seconds
}

func TestDecisionsAgreeWithLibsvm(t *testing.T) {
	python := os.Getenv("HEARTH_PYTHON")
	if python == "" {
		t.Skip("HEARTH_PYTHON does not name an interpreter with scikit-learn")
	}
	for _, log := range labelledLogs(t) {
		p := problemOf(log)
		for _, kernel := range svm.Kernels() {
			params := Settings{Kernel: kernel}.params(p.examples)
			theirs, _ := p.libsvm(t, python, params)
			same := 0
			for i, guess := range p.ours(t, params) {
				if guess == theirs[i] {
					same++
				}
			}
			t.Logf("%s, %s: %d of %d rows agree", log.Household, kernel, same, len(theirs))
			if 100*same < 99*len(theirs) {
				t.Errorf("%s, %s: under 99%% of the rows agree", log.Household, kernel)
			}
		}
	}
}

// BenchmarkTrainAndLabel runs on one core. If HEARTH_PYTHON names an interpreter with
// scikit-learn, it also reports how many times faster than libsvm that is.
func BenchmarkTrainAndLabel(b *testing.B) {
	for _, log := range labelledLogs(b) {
		p := problemOf(log)
		for _, kernel := range svm.Kernels() {
			b.Run(log.Household+"/"+string(kernel), func(b *testing.B) {
				params := Settings{Kernel: kernel}.params(p.examples)
				for b.Loop() {
					p.ours(b, params)
				}
				if python := os.Getenv("HEARTH_PYTHON"); python != "" {
					_, seconds := p.libsvm(b, python, params)
					b.ReportMetric(seconds*float64(b.N)/b.Elapsed().Seconds(), "x-libsvm")
				}
			})
		}
	}
}
