package routine

import "github.com/hearth/hearth/kernels/wavelet"

// profiles returns each kind's uses an hour through the day, from midnight. Its mean day is
// transformed, the details that are no larger than chance are dropped, and the inverse transform
// rebuilds it: a punctual habit stays sharp and a loose one comes out smooth.
func (m *miner) profiles(kinds []*kind) [][]float64 {
	const levels = 2
	sums, bands := &m.profile, &m.bands
	sums.Reset(Bins, len(kinds))
	for lane, k := range kinds {
		for _, day := range k.current() {
			for _, mark := range m.days.of(day) {
				sums.Data[int(mark.slot)/binSlots*sums.Stride+lane] += float32(mark.uses)
			}
		}
	}
	bands.Reshape((levels+1)*Bins, len(kinds))
	m.smoother.Wavelet, m.smoother.Levels = wavelet.Haar, levels
	m.smoother.Undecimated(*bands, *sums)
	// The limit is three standard errors. The approximation is twice the local count, and a detail's
	// variance is that count, times the uses that come at once.
	noise := 4.5 * max(1, ratio(m.days.total, len(m.days.marks)))
	for lane := range kinds {
		for bin := range Bins {
			limit := float32(noise * bands.Data[bin*bands.Stride+lane])
			for band := 1; band <= levels; band++ {
				if detail := &bands.Data[(band*Bins+bin)*bands.Stride+lane]; square(*detail) < limit {
					*detail = 0
				}
			}
		}
	}
	m.smoother.InverseUndecimated(*sums, *bands)

	values, profiles := make([]float64, len(kinds)*Bins), make([][]float64, len(kinds))
	for lane, k := range kinds {
		profile, scale := values[lane*Bins:][:Bins:Bins], ratio(hourBins, len(k.current()))
		for bin := range Bins {
			profile[(bin+m.days.start*hourBins)%Bins] = rounded(sums.Data[bin*sums.Stride+lane] * scale)
		}
		profiles[lane] = profile
	}
	return profiles
}
