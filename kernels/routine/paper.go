package routine

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/hearth/hearth/kernels/cluster"
	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/kernels/wavelet"
)

// The paper leaves these open. With them both pipelines keep twelve features of a day.
const (
	hourSamples = 64 // about one a minute, and a number that halves
	paperLevels = 7  // a coefficient of the approximation spans two hours
	waveHours   = 4  // by default the Fourier coefficients stop short of a wave this long
)

// validatePaper reports a wavelet, band count or coefficient count that cannot be used.
func (s Settings) validatePaper() error {
	samples := cmp.Or(s.BoxHours, 24) * hourSamples
	if _, err := s.wavelet(); err != nil {
		return fmt.Errorf("--wavelet %w", err)
	}
	if most := paperDepth(samples) + 1; s.Bands < 0 || s.Bands > most {
		return fmt.Errorf("--bands %d: give 1 to %d", s.Bands, most)
	}
	if most := samples / 2; s.Coefficients < 0 || s.Coefficients > most {
		return fmt.Errorf("--coefficients %d: give 1 to %d", s.Coefficients, most)
	}
	return nil
}

// mostBoxes is over twenty years of days. DBSCAN's time grows with its square.
const mostBoxes = 10_000

// checkBoxes refuses a window that would keep a published pipeline busy for minutes.
func (s Settings) checkBoxes(window timeline.Window) error {
	if boxes := window.Len() * 24 / cmp.Or(s.BoxHours, 24); s.published() && boxes > mostBoxes {
		return fmt.Errorf("%d days make %d time boxes, and the most is %d: lower --days or raise --box-hours", window.Len(), boxes, mostBoxes)
	}
	return nil
}

func (s Settings) wavelet() (wavelet.Wavelet, error) { return wavelet.Parse(cmp.Or(s.Wavelet, "db4")) }

func paperDepth(samples int) int { return min(paperLevels, wavelet.MaxLevels(samples)) }

// Pipeline is a published method's view of some time boxes. Box i is lane i of both matrices.
type Pipeline struct {
	Signals  lanes.Matrix // 1 where a sample saw a use, and 0 elsewhere
	Features lanes.Matrix // the coefficients that are kept

	invert func(features []float32) []float32
}

// NewPipeline samples and transforms the boxes. The settings must be valid, and name APUPM or FFT.
func NewPipeline(boxes timeline.Boxes, s Settings) *Pipeline {
	p := &Pipeline{Signals: lanes.New(boxes.Length/3600*hourSamples, boxes.Len())}
	boxes.Occupy(p.Signals.Data, p.Signals.Rows, p.Signals.Stride)
	for i, share := range p.Signals.Data {
		if share > 0 {
			p.Signals.Data[i] = 1
		}
	}
	if s.Method == FFT {
		p.fourier(cmp.Or(s.Coefficients, max(1, boxes.Length/3600/waveHours)))
	} else {
		w, _ := s.wavelet()
		p.wavelet(w, cmp.Or(s.Bands, 1))
	}
	return p
}

func (p *Pipeline) wavelet(w wavelet.Wavelet, bands int) {
	samples := p.Signals.Rows
	transform := wavelet.Transform{Wavelet: w, Levels: paperDepth(samples)}
	p.Features = lanes.New(transform.Rows(samples, bands), p.Signals.Lanes)
	transform.Forward(p.Features, p.Signals)
	p.invert = func(features []float32) []float32 {
		signal := lanes.New(samples, 1)
		transform.Inverse(signal, cluster.FromPoints([][]float32{features}))
		return signal.Lane(nil, 0)
	}
}

// fourier keeps the real and imaginary parts of n coefficients: the inverse needs their phase.
func (p *Pipeline) fourier(n int) {
	samples := p.Signals.Rows
	fft, signal, spectrum := fourier.NewFFT(samples), make([]float64, samples), make([]complex128, samples/2+1)
	// gonum's last bits depend on the CPU, and must not reach the result.
	rounded := func(v float64) float32 { return float32(math.Round(v*(1<<20)) / (1 << 20)) }
	p.Features = lanes.New(2*n, p.Signals.Lanes)
	for box := range p.Signals.Lanes {
		for i := range signal {
			signal[i] = float64(p.Signals.Row(i)[box])
		}
		for k, c := range fft.Coefficients(spectrum, signal)[:n] {
			p.Features.Row(2 * k)[box], p.Features.Row(2*k + 1)[box] = rounded(real(c)), rounded(imag(c))
		}
	}
	p.invert = func(features []float32) []float32 {
		clear(spectrum)
		for k := range n {
			spectrum[k] = complex(float64(features[2*k]), float64(features[2*k+1]))
		}
		rebuilt := make([]float32, samples)
		for i, v := range fft.Sequence(signal, spectrum) {
			rebuilt[i] = rounded(v / float64(samples))
		}
		return rebuilt
	}
}

// The paper names no clusterer, though its plots show noise points as DBSCAN's do.
const (
	// neighbourCosine is how alike two boxes are if they are neighbours.
	neighbourCosine = 0.85
	// noiseCosine is how alike a box must be to some cluster's centre to join it.
	noiseCosine = 0.1
)

// PaperClusters runs DBSCAN on the features' directions, so that a day with few uses is like one
// with many at the same times. A core box has a tenth of all boxes as neighbours. The boxes that are
// left then join the nearest cluster, if any is near. Cluster 0 is the majority cluster.
func PaperClusters(features lanes.Matrix) (labels []int32, sizes []int) {
	n := features.Lanes
	if n == 0 {
		return nil, nil
	}
	directions := cluster.Directions(features)
	labels, sizes = cluster.DBSCAN(directions, 2*(1-neighbourCosine), max(n/10, 3))
	cluster.JoinNearest(directions, labels, sizes, noiseCosine)
	return labels, sizes
}

// minePaper runs a published pipeline on a channel's boxes. The majority cluster comes first.
func minePaper(boxes timeline.Boxes, s Settings) []pattern {
	p := NewPipeline(boxes, s)
	labels, sizes := PaperClusters(p.Features)
	patterns := make([]pattern, len(sizes))
	members, centroid := make([]float32, p.Features.Stride), make([]float32, p.Features.Rows)
	for i := range patterns {
		clear(members)
		for box, label := range labels {
			if int(label) == i {
				patterns[i].boxes, members[box] = append(patterns[i].boxes, box), 1/float32(sizes[i])
			}
		}
		lanes.Dots(centroid, p.Features, members)
		patterns[i].signal = p.invert(centroid)
	}
	return patterns
}
