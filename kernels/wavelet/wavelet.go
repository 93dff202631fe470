// Package wavelet computes discrete wavelet transforms of many signals at once. Signals are
// periodic, as a day is, and the results agree with PyWavelets' periodization mode.
package wavelet

import (
	"fmt"
	"math"
	"strings"
)

// Wavelet is a two-channel filter bank.
type Wavelet uint8

// The wavelets, with PyWavelets' coefficients and phase.
const (
	Haar Wavelet = iota
	DB2
	DB4
	Sym4
	Coif1
	Bior22
)

// All lists the wavelets.
func All() []Wavelet { return []Wavelet{Haar, DB2, DB4, Sym4, Coif1, Bior22} }

// Parse returns the wavelet of that name, in any letter case.
func Parse(name string) (Wavelet, error) {
	var names []string
	for _, w := range All() {
		if strings.EqualFold(name, w.String()) {
			return w, nil
		}
		names = append(names, w.String())
	}
	return 0, fmt.Errorf("%q is not one of %s", name, strings.Join(names, ", "))
}

func (w Wavelet) String() string { return banks[w].name }

// Taps returns the length of the wavelet's filters.
func (w Wavelet) Taps() int { return len(banks[w].low.split) }

// bank holds the filters that make a level's approximation (low) and detail (high).
type bank struct {
	name      string
	low, high channel
}

type channel struct {
	split  []float32    // the analysis filter
	phases [2][]float32 // the even and odd taps of the synthesis filter
	halved []float32    // half of the synthesis filter: an undecimated band holds everything twice
}

const r2 = math.Sqrt2

var banks = [...]bank{
	Haar: orthogonal("haar", r2/2, r2/2),
	DB2:  orthogonal("db2", -0.12940952255126037, 0.2241438680420134, 0.8365163037378079, 0.48296291314453416),
	DB4: orthogonal("db4", -0.010597401785069032, 0.0328830116668852, 0.030841381835560764, -0.18703481171909309,
		-0.027983769416859854, 0.6308807679298589, 0.7148465705529157, 0.2303778133088965),
	Sym4: orthogonal("sym4", -0.07576571478927333, -0.02963552764599851, 0.49761866763201545, 0.8037387518059161,
		0.29785779560527736, -0.09921954357684722, -0.012603967262037833, 0.0322231006040427),
	Coif1: orthogonal("coif1", -0.015655728135791993, -0.07273261951252645, 0.3848648468648578, 0.8525720202116004,
		0.3378976624574818, -0.07273261951252645),
	Bior22: biorthogonal("bior2.2",
		[]float32{0, -r2 / 8, r2 / 4, 3 * r2 / 4, r2 / 4, -r2 / 8},
		[]float32{0, r2 / 4, r2 / 2, r2 / 4, 0, 0}),
}

// orthogonal builds the bank that joins with its low-pass filter reversed.
func orthogonal(name string, split ...float32) bank {
	join := make([]float32, len(split))
	for i, tap := range split {
		join[len(join)-1-i] = tap
	}
	return biorthogonal(name, split, join)
}

// biorthogonal builds a bank from its two low-pass filters. Each high-pass filter is the other
// side's low-pass filter with alternating signs.
func biorthogonal(name string, split, join []float32) bank {
	alternate := func(taps []float32, sign float32) (out []float32) {
		for _, tap := range taps {
			out, sign = append(out, sign*tap), -sign
		}
		return out
	}
	return bank{name, newChannel(split, join), newChannel(alternate(join, -1), alternate(split, 1))}
}

func newChannel(split, join []float32) channel {
	c := channel{split: split}
	for i, tap := range join {
		c.phases[i%2] = append(c.phases[i%2], tap)
		c.halved = append(c.halved, tap/2)
	}
	return c
}
