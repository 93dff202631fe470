package cluster

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hearth/hearth/kernels/lanes"
)

// Component is one principal component of a set of points.
type Component struct {
	Scores []float64 // each point's place along it, from their mean
	Share  float64   // of the points' variance
}

// PCA returns the first n principal components. Those that the points do not span are all zero.
// It is for pictures: unlike the rest of the package, its last bits may depend on the CPU.
func PCA(x lanes.Matrix, n int) []Component {
	components := make([]Component, n)
	for i := range components {
		components[i].Scores = make([]float64, x.Lanes)
	}
	if x.Lanes < 2 || x.Rows == 0 {
		return components
	}
	centred := mat.NewDense(x.Lanes, x.Rows, nil)
	for r := range x.Rows {
		feature := x.Row(r)[:x.Lanes]
		mean := sum(feature) / float64(x.Lanes)
		for l, v := range feature {
			centred.Set(l, r, float64(v)-mean)
		}
	}
	var pc stat.PC
	if !pc.PrincipalComponents(centred, nil) {
		return components
	}
	var axes mat.Dense
	pc.VectorsTo(&axes)
	variances := pc.VarsTo(nil)
	total := floats.Sum(variances)
	for i := 0; i < min(n, len(variances)) && total > 0; i++ {
		scores := components[i].Scores
		mat.NewVecDense(len(scores), scores).MulVec(centred, axes.ColView(i))
		// An axis has no direction of its own. Point it at the farthest score, so pictures do not flip.
		floats.Scale(math.Copysign(1, floats.Max(scores)+floats.Min(scores)), scores)
		components[i].Share = variances[i] / total
	}
	return components
}
