package daq

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var sixteenBits = slices.Repeat([]Channel{{MinCount: math.MinInt16, MaxCount: math.MaxInt16}}, MaxInputs)

func noisyReading(random *rand.Rand, inputs int, sd float64) (r Reading) {
	for i := range inputs {
		r[i] = int32(math.Round(300.3 + sd*random.NormFloat64()))
	}
	return r
}

func TestQuietChipsAreNotTakenForFrozen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, inputs := range []int{1, 3, 8} {
		for _, sd := range []float64{0.2, 0.5, 1, 2, 5, 50} {
			var d repeatDetector
			for n := range 100_000 {
				if r := noisyReading(random, inputs, sd); d.frozen(&r, sixteenBits[:inputs]) {
					t.Fatalf("%d inputs with %v counts of noise were called frozen at frame %d", inputs, sd, n)
				}
			}
		}
	}
}

func TestFrozenChipIsCaughtAsSoonAsTheEvidenceAllows(t *testing.T) {
	for _, c := range []struct {
		inputs int
		sd     float64
		within int
	}{{8, 100, 1}, {3, 100, 3}, {8, 3, 8}, {8, 0.2, longestQuiet}} {
		var (
			d      repeatDetector
			r      Reading
			random = rand.New(rand.NewPCG(1, 1))
			frozen = func() bool { return d.frozen(&r, sixteenBits[:c.inputs]) }
		)
		for range 100 {
			r = noisyReading(random, c.inputs, c.sd)
			frozen()
		}
		repeats := 1
		for !frozen() && repeats <= c.within {
			repeats++
		}
		if repeats > c.within {
			t.Errorf("%+v: not caught", c)
		}
	}
}

func TestSaturatedChipIsNotFrozen(t *testing.T) {
	var d repeatDetector
	for range 2 * longestQuiet {
		if d.frozen(&Reading{math.MaxInt16, math.MaxInt16}, sixteenBits) {
			t.Fatal("called frozen")
		}
	}
}
