package activity

import (
	"cmp"
	"fmt"
	"time"

	"github.com/hearth/hearth/kernels/svm"
)

// Features names a way to describe a time slice.
type Features string

// The feature sets.
const (
	Rich Features = "rich" // states, nearby changes, quiet gaps and the time of day
	Raw  Features = "raw"  // the paper's: which sensors are on
)

// Settings tune the analysis. The zero value is the default.
type Settings struct {
	SliceSeconds int        `json:"slice_seconds,omitempty" placeholder:"N" help:"Give one label to every N seconds (60 by default)."`
	Features     Features   `json:"features,omitempty" placeholder:"SET" help:"rich (the default), or raw for only which sensors are on."`
	Kernel       svm.Kernel `json:"kernel,omitempty" placeholder:"NAME" help:"The SVM's kernel: radial (the default), linear, polynomial or sigmoid."`
	Cost         float64    `json:"cost,omitempty" placeholder:"C" help:"The SVM's cost of a training error; chosen for the kernel by default."`
	Gamma        float64    `json:"gamma,omitempty" placeholder:"G" help:"The kernel's scale; found from the data by default."`
	GridSearch   bool       `json:"grid_search,omitempty" help:"Choose the cost and gamma by cross-validation on the labelled days. Slow."`
}

// Validate reports a setting that cannot be used.
func (s Settings) Validate() error {
	switch {
	case s.SliceSeconds != 0 && (s.SliceSeconds < 5 || s.SliceSeconds > 3600):
		return fmt.Errorf("--slice-seconds is %d: it must be from 5 to 3600", s.SliceSeconds)
	case s.features() != Rich && s.features() != Raw:
		return fmt.Errorf("--features is %q: choose rich or raw", s.Features)
	case s.Cost != 0 && !(s.Cost >= 1e-6 && s.Cost <= 1e5):
		return fmt.Errorf("--cost is %g: it must be from 0.000001 to 100000", s.Cost)
	case s.Gamma != 0 && !(s.Gamma >= 1e-6 && s.Gamma <= 100):
		return fmt.Errorf("--gamma is %g: it must be from 0.000001 to 100", s.Gamma)
	}
	if err := s.kernel().Validate(); err != nil {
		return fmt.Errorf("--kernel: %w", err)
	}
	return nil
}

func (s Settings) slice() time.Duration {
	return time.Duration(cmp.Or(s.SliceSeconds, 60)) * time.Second
}

func (s Settings) features() Features { return cmp.Or(s.Features, Rich) }

func (s Settings) kernel() svm.Kernel { return cmp.Or(s.Kernel, svm.Radial) }
