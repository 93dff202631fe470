package chance

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestChanceGetsThroughAsOftenAsTheLevelSays(t *testing.T) {
	const trials, level = 20_000, 0.02
	random := rand.New(rand.NewPCG(1, 2))
	passed, draws := 0, 0
	skewed := func() float32 {
		draws++
		return float32(random.ExpFloat64())
	}
	for range trials {
		if Beyond(skewed(), level, skewed) {
			passed++
		}
	}
	if share := float64(passed) / trials; share < 0.8*level || share > 1.2*level || draws > 40*trials {
		t.Errorf("%.4f of the trials passed, after %d draws each", share, draws/trials)
	}
}

func TestAPlainFindingTakesFewDraws(t *testing.T) {
	random, draws := rand.New(rand.NewPCG(1, 2)), 0
	if !Beyond(50, 0.001, func() float32 {
		draws++
		return float32(random.NormFloat64())
	}) || draws > firstDraws {
		t.Errorf("it took %d draws", draws)
	}
}

func TestATieIsNoFinding(t *testing.T) {
	if Beyond(0, 0.5, func() float32 { return 0 }) {
		t.Error("days that are all alike differ")
	}
}

func TestDealsAreFairAndRepeat(t *testing.T) {
	var s Shuffler
	s.Reset(5)
	first := slices.Clone(s.Deal(5))
	var places [5][5]int
	for range 10_000 {
		for place, number := range s.Deal(5) {
			places[place][number]++
		}
	}
	for _, counts := range places {
		if slices.Min(counts[:]) < 1850 || slices.Max(counts[:]) > 2150 {
			t.Errorf("a place got the numbers %v times", counts)
		}
	}
	if s.Reset(5); !slices.Equal(s.Deal(5), first) {
		t.Error("the deals depend on those before the reset")
	}
}
