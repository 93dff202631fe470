package routine

import (
	"errors"
	"fmt"
)

// Method is a way of finding routines.
type Method string

// The methods.
const (
	Default Method = "default" // finds how many routines there are, with nothing to choose
	APUPM   Method = "apupm"   // the wavelet pipeline of Tolas, Portase and Potolea, as published
	FFT     Method = "fft"     // their earlier Fourier pipeline
)

// longestBox is four weeks, in hours: half a year holds too few longer boxes to cluster.
const longestBox = 4 * 7 * 24

// Settings tune the analysis. The zero value is the default.
type Settings struct {
	Method       Method `json:"method,omitempty" placeholder:"NAME" help:"default, or a published pipeline: apupm (wavelets) or fft (Fourier)."`
	Wavelet      string `json:"wavelet,omitempty" placeholder:"NAME" help:"With --method apupm: db4 (the default), haar, db2, sym4, coif1 or bior2.2."`
	Bands        int    `json:"bands,omitempty" placeholder:"N" help:"With --method apupm: keep the first N wavelet bands, the approximation first (F-DWT)."`
	Coefficients int    `json:"coefficients,omitempty" placeholder:"N" help:"With --method fft: keep the first N Fourier coefficients."`
	BoxHours     int    `json:"box_hours,omitempty" placeholder:"HOURS" help:"With --method apupm or fft: the length T of a time box (24 by default)."`
}

// Validate reports a setting that cannot be used.
func (s Settings) Validate() error {
	switch {
	case s.Method != "" && s.Method != Default && s.Method != APUPM && s.Method != FFT:
		return fmt.Errorf("--method %q is not one of default, apupm and fft", s.Method)
	case s.Method != APUPM && (s.Wavelet != "" || s.Bands != 0):
		return errors.New("--wavelet and --bands need --method apupm")
	case s.Method != FFT && s.Coefficients != 0:
		return errors.New("--coefficients needs --method fft")
	case !s.published() && s.BoxHours != 0:
		return errors.New("--box-hours needs --method apupm or fft: the default method finds kinds of day")
	case s.BoxHours < 0 || s.BoxHours > longestBox || s.BoxHours > 0 && 24%s.BoxHours != 0 && s.BoxHours%24 != 0:
		return fmt.Errorf("--box-hours %d must divide a day, such as 12, or be whole days up to %d", s.BoxHours, longestBox)
	}
	return s.validatePaper()
}

func (s Settings) published() bool { return s.Method == APUPM || s.Method == FFT }
