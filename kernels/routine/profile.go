package routine

import "github.com/hearth/hearth/kernels/wavelet"

// profiles returns each kind's uses an hour through the day, from midnight. Its mean day is
// transformed, the details that are no larger than chance are dropped, and the inverse transform
// rebuilds it: a punctual habit stays sharp and a loose one comes out smooth.
func (m *miner) profiles(kinds []*kind) [][]float64 {
	const levels = 2
	sums, bands := &m.profile, &m.bands
	sums.Reset(Bins, len(kinds))
	// The shape is that of the capped counts, as for periods, so that one day's burst makes no peak.
	// The scale brings it back to the true number of uses.
	var scales [mostKinds + 1]float32
	for lane, k := range kinds {
		counts := m.days.histogram(k.current())
		for slot, count := range counts {
			sums.Data[slot/binSlots*sums.Stride+lane] += count
		}
		scales[lane] = hourBins * m.days.meanUses(k.current()) / max(total(counts[:]), 1)
	}
	bands.Reshape((levels+1)*Bins, len(kinds))
	m.smoother.Wavelet, m.smoother.Levels = wavelet.Haar, levels
	m.smoother.Undecimated(*bands, *sums)
	for lane := range kinds {
		for bin := range Bins {
			// Three standard errors: a detail's variance is the local count, half the approximation.
			limit := float32(4.5 * bands.Data[bin*bands.Stride+lane])
			for band := 1; band <= levels; band++ {
				if detail := &bands.Data[(band*Bins+bin)*bands.Stride+lane]; square(*detail) < limit {
					*detail = 0
				}
			}
		}
	}
	m.smoother.InverseUndecimated(*sums, *bands)

	values, profiles := make([]float64, len(kinds)*Bins), make([][]float64, len(kinds))
	for lane := range kinds {
		profile := values[lane*Bins:][:Bins:Bins]
		for bin := range Bins {
			profile[(bin+m.days.start*hourBins)%Bins] = rounded(sums.Data[bin*sums.Stride+lane] * scales[lane])
		}
		profiles[lane] = profile
	}
	return profiles
}
