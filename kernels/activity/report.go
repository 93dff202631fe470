package activity

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Report sets out evaluations of one trial for a person: the kernels side by side, and then each
// kernel's classes and confusion matrix.
func Report(evaluations []*Evaluation) string {
	var text strings.Builder
	if first := evaluations[0]; first.Folds == first.Days {
		fmt.Fprintf(&text, "%d days, each left out in turn\n\n", first.Days)
	} else {
		fmt.Fprintf(&text, "%d days, left out in %d folds\n\n", first.Days, first.Folds)
	}
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "Kernel\tF\tAccuracy")
	for _, e := range evaluations {
		fmt.Fprintf(columns, "%s\t%.3f\t%.3f\n", e.Kernel, e.F, e.Accuracy)
	}
	for _, e := range evaluations {
		fmt.Fprintf(columns, "\n%s kernel: each true class, and how many of its slices were taken for class 1, 2 ...\n", e.Kernel)
		fmt.Fprint(columns, "\tClass\tPrecision\tRecall\tF")
		for class := range e.Classes {
			fmt.Fprintf(columns, "\t%d", class+1)
		}
		for class, c := range e.Classes {
			fmt.Fprintf(columns, "\n%d\t%s\t%.3f\t%.3f\t%.3f", class+1, c.Activity, c.Precision, c.Recall, c.F)
			for _, slices := range e.Confusion[class] {
				fmt.Fprintf(columns, "\t%d", slices)
			}
		}
		fmt.Fprintln(columns)
	}
	columns.Flush()
	return text.String()
}
