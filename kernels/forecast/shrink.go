package forecast

import "github.com/hearth/hearth/kernels/f32"

const (
	// bandNoise is the share of independent hours' variance that each of the two bands takes.
	bandNoise = 0.375
	// caution overstates the noise, since neighbouring hours are not independent.
	caution = 1.3
	// localShare is how much of an hour's signal is judged from the hours around it, and not from the whole day.
	localShare = 0.3
)

func difference(a, b day) day {
	for h := range a {
		a[h] -= b[h]
	}
	return a
}

// bands parts a day into its smooth part and its rough part.
func bands(d day) (smooth, rough day) {
	smooth = d
	f32.Blur(smooth[:], 1)
	return smooth, difference(d, smooth)
}

// shrink keeps of some corrections what is more than noise. Each is a mean whose variance is noise
// times that of one day.
func shrink(corrections []day, variance day, noise, prior float32) {
	var smooth, rough [7]day
	for i, c := range corrections {
		smooth[i], rough[i] = bands(c)
	}
	f32.Scale(variance[:], noise*bandNoise)
	keptSmooth := signalShares(smooth[:len(corrections)], variance, prior, 1)
	keptRough := signalShares(rough[:len(corrections)], variance, prior, roughTrust)
	for i := range corrections {
		for h := range hours {
			corrections[i][h] = float32(keptSmooth[h]*smooth[i][h]) + float32(keptRough[h]*rough[i][h])
		}
	}
}

// signalShares returns for each hour the share of a band's energy that is signal.
func signalShares(band []day, noise day, prior, trust float32) (shares day) {
	var energy day
	for i := range band {
		for h, v := range band[i] {
			energy[h] += f32.Square(v) / float32(len(band))
		}
	}
	overall := max(0, f32.Divide(f32.Sum(energy[:]), f32.Sum(noise[:]))-caution)
	f32.Blur(energy[:], 1)
	f32.Blur(noise[:], 1)
	for h := range shares {
		local := max(0, f32.Divide(energy[h], noise[h])-caution)
		signal := float32(trust * (prior + float32((1-localShare)*overall) + float32(localShare*local)))
		shares[h] = signal / (1 + signal)
	}
	return shares
}

// roughNoise returns the part of the mean day's roughness that is chance: a habit near the edge of
// an hour may fall on either side of it.
func roughNoise(mean, variance day, noise float32) day {
	_, rough := bands(mean)
	chance := f32.Sum(variance[:]) * noise * bandNoise * caution
	f32.Scale(rough[:], min(1, f32.Divide(chance, f32.Dot(rough[:], rough[:]))))
	return rough
}
