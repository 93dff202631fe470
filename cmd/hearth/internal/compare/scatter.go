package compare

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hearth/hearth/cmd/hearth/internal/plot"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/cluster"
	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/timeline"
)

// scatter is a channel's days at their first two principal components, by the routine found.
type scatter []plot.Group

func newScatter(features lanes.Matrix, dates []timeline.Date, found *routine.Channel) scatter {
	groups := make(scatter, len(found.Routines)+1)
	for i, r := range found.Routines {
		groups[i] = plot.Group{Name: "routine " + r.ID, Ink: plot.InkOf(i)}
	}
	groups[len(found.Routines)] = plot.Group{Name: "in none", Ink: plot.Other}
	components := cluster.PCA(features, 2)
	for day, date := range dates {
		i := slices.IndexFunc(found.Routines, func(r routine.Routine) bool {
			_, in := slices.BinarySearch(r.Days, date)
			return in
		})
		if i < 0 {
			i = len(found.Routines)
		}
		groups[i].Points = append(groups[i].Points, [2]float64{components[0].Scores[day], components[1].Scores[day]})
	}
	return groups
}

// SavePlots writes each method's PC1-PC2 plot of the data set's first household into a folder, in
// a format such as png, and notes the files in s.
func (s *Set) SavePlots(folder, format string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for i, o := range s.first.methods {
		m := &s.Methods[i]
		title := fmt.Sprintf("%s, %s: %s, %s (F1 %.3f)", s.Name, m.Method, s.first.household, s.first.channel, o.f1)
		figure, err := plot.Components(analysis.Printable(title), o.days)
		if err != nil {
			return err
		}
		m.Plot = filepath.Join(folder, fmt.Sprintf("%s-%s.%s", s.Name, m.Method, format))
		if err := figure.Save(m.Plot); err != nil {
			return err
		}
	}
	return nil
}
