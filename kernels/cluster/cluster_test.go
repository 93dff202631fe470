package cluster

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/hearth/hearth/kernels/lanes"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// blobs returns points of which number l lies near the far end of axis l%k.
func blobs(seed uint64, features, points, k int) lanes.Matrix {
	random, x := rand.New(rand.NewPCG(seed, 0)), lanes.New(features, points)
	for i := range x.Data {
		x.Data[i] = random.Float32()
	}
	for l := range points {
		x.Row(l % k)[l] += 100
	}
	return x
}

func line(places ...float32) lanes.Matrix {
	x := lanes.New(1, len(places))
	copy(x.Row(0), places)
	return x
}

func TestKMeansFindsBlobs(t *testing.T) {
	var m KMeans
	for seed := range uint64(20) {
		m.Seed = seed
		m.Fit(blobs(seed, 6, 100, 4), 4)
		for l, label := range m.Labels {
			if label != m.Labels[l%4] || m.Sizes[label] != 25 {
				t.Fatalf("seed %d: %v", seed, m.Labels)
			}
		}
	}
}

func TestKMeansEndsAtAFixedPoint(t *testing.T) {
	var m KMeans // reused, as callers do
	rapid.Check(t, func(t *rapid.T) {
		coordinate := rapid.Map(rapid.IntRange(0, 5), func(i int) float32 { return float32(i) })
		points := rapid.SliceOfN(rapid.SliceOfN(coordinate, 2, 2), 0, 60).Draw(t, "points")
		k, x := rapid.IntRange(1, 10).Draw(t, "k"), FromPoints(points)
		m.Fit(x, k)
		if len(m.Sizes) > k || len(m.Labels) != len(points) || slices.Contains(m.Sizes, 0) {
			t.Fatalf("sizes %v", m.Sizes)
		}
		distance := func(p []float32, cluster int) float64 {
			return math.Hypot(float64(p[0]-m.Centre(cluster)[0]), float64(p[1]-m.Centre(cluster)[1]))
		}
		means, inertia := make([]float32, 2*len(m.Sizes)), 0.0
		for l, p := range points {
			own := int(m.Labels[l])
			means[2*own] += p[0] / float32(m.Sizes[own])
			means[2*own+1] += p[1] / float32(m.Sizes[own])
			inertia += distance(p, own) * distance(p, own)
			for other := range m.Sizes {
				if distance(p, other) < distance(p, own)-1e-5 {
					t.Fatalf("point %d is nearer to centre %d", l, other)
				}
			}
		}
		for cluster := range m.Sizes {
			if mean := means[2*cluster:][:2]; distance(mean, cluster) > 1e-4 {
				t.Fatalf("centre %v is not the mean %v", m.Centre(cluster), mean)
			}
		}
		if math.Abs(inertia-m.Inertia) > 1e-3 {
			t.Fatalf("inertia %v, want %v", m.Inertia, inertia)
		}
	})
}

func TestDBSCAN(t *testing.T) {
	// 0 and 2 are borders, and come before their core. 15 is a border that does not pass on to 16.5.
	labels, sizes := DBSCAN(line(0, 2, 1, 7, 11, 12, 13, 14, 15, 16.5), 1, 3)
	if want := []int32{1, 1, 1, Noise, 0, 0, 0, 0, 0, Noise}; !slices.Equal(labels, want) || !slices.Equal(sizes, []int{5, 3}) {
		t.Errorf("labels %v, sizes %v", labels, sizes)
	}
	if labels, sizes = DBSCAN(line(), 1, 3); len(labels)+len(sizes) != 0 {
		t.Errorf("no points gave %v, %v", labels, sizes)
	}
}

func TestNoiseJoinsTheClusterThatIsNearestInAngle(t *testing.T) {
	directions := Directions(FromPoints([][]float32{{9, 0}, {2, 0}, {0, 1}, {1, 3}, {1, 2}, {-1, -1}, {0, 0}}))
	labels, sizes := []int32{0, 0, 1, Noise, Noise, Noise, Noise}, []int{2, 1}
	JoinNearest(directions, labels, sizes, 0.1)
	if want := []int32{1, 1, 0, 0, 0, Noise, Noise}; !slices.Equal(labels, want) || !slices.Equal(sizes, []int{3, 2}) {
		t.Errorf("labels %v, sizes %v", labels, sizes)
	}
}

func TestPCA(t *testing.T) {
	// Points along (3, 4), at 0, 5 and 25 from the origin.
	got := PCA(FromPoints([][]float32{{0, 0}, {3, 4}, {15, 20}}), 3)
	want := []Component{{[]float64{-10, -5, 15}, 1}, {make([]float64, 3), 0}, {make([]float64, 3), 0}}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(want[1:], PCA(line(2, 2, 2), 2)); diff != "" {
		t.Errorf("equal points: %s", diff)
	}
}

func BenchmarkKMeans(b *testing.B) {
	var m KMeans
	x := blobs(1, 48, 182, 2)
	for b.Loop() {
		m.Fit(x, 8)
	}
}
