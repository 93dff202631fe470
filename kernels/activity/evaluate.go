package activity

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hearth/hearth/kernels/svm"
	"github.com/hearth/hearth/kernels/timeline"
)

// Evaluation is how well one kernel recognises labelled days that it was not trained on.
type Evaluation struct {
	Kernel svm.Kernel `json:"kernel"`
	Days   int        `json:"days"`  // that were scored
	Folds  int        `json:"folds"` // equal to Days when each was left out alone
	// F and Accuracy are means over the days.
	F        float64      `json:"f"`
	Accuracy float64      `json:"accuracy"`
	Classes  []ClassScore `json:"classes"`
	// Confusion counts slices, by true class and then by guess, both in the order of Classes.
	Confusion [][]int `json:"confusion"`
}

// ClassScore is how well one activity is recognised, over all scored days together.
type ClassScore struct {
	Activity  string  `json:"activity"`
	Slices    int     `json:"slices"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F         float64 `json:"f"`
}

// Trial is a home's labelled days, dealt into folds that are left out in turn.
type Trial struct {
	diary    *diary
	settings Settings
	folds    [][]timeline.Date
}

// NewTrial makes at most that many folds. A day that the log only partly covers is learned from,
// but not scored if any day is whole. The error says what the home lacks.
func NewTrial(home *timeline.Home, window timeline.Window, s Settings, folds int) (*Trial, error) {
	window.From = window.To + 1 // days without labels play no part
	d, reason := newDiary(home, window, s)
	if d == nil {
		return nil, errors.New(reason)
	}
	if len(d.labelled) < 2 {
		return nil, errors.New("only one day has labels, and leaving one out takes two")
	}
	scored := slices.DeleteFunc(slices.Clone(d.labelled), func(date timeline.Date) bool { return !d.day(date).whole })
	if len(scored) == 0 {
		scored = d.labelled
	}
	return &Trial{d, s, deal(scored, max(2, folds))}, nil
}

// Folds returns the number of machines that Run trains.
func (t *Trial) Folds() int { return len(t.folds) }

// Run scores a kernel, on all cores. It calls done after each fold, one call at a time.
func (t *Trial) Run(ctx context.Context, kernel svm.Kernel, done func()) (*Evaluation, error) {
	d, s := t.diary, t.settings
	s.Kernel = kernel
	days := make([][]confusion, len(t.folds))
	var oneAtATime sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for fold, held := range t.folds {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			model, _, err := d.fit(without(d.labelled, held), s)
			if err != nil {
				return err
			}
			for _, date := range held {
				days[fold] = append(days[fold], d.test(model, date))
			}
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			done()
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	e := summarise(d.classes, slices.Concat(days...))
	e.Kernel, e.Folds = kernel, len(t.folds)
	return e, nil
}

func summarise(classes []string, days []confusion) *Evaluation {
	all := newConfusion(len(classes))
	e := &Evaluation{Days: len(days), Confusion: all}
	for _, day := range days {
		f, accuracy := day.measures()
		e.F, e.Accuracy = e.F+f, e.Accuracy+accuracy
		all.add(day)
	}
	e.F, e.Accuracy = e.F/float64(len(days)), e.Accuracy/float64(len(days))
	for class, name := range classes {
		slices, precision, recall := all.class(class)
		e.Classes = append(e.Classes, ClassScore{name, slices, precision, recall, harmonic(precision, recall)})
	}
	return e
}
