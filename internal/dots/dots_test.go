package dots

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// tiny has few enough movies to list, and chances large enough for each to matter.
var tiny = prior{dots: 5, frames: 3, pDark: 0.3, pRedraw: 0.2, pReverse: 0.15, snr: 0.7}

// listed is one movie of a prior, with its final velocity.
type listed struct {
	contrasts   [5][3]float64
	probability float64
	velocity    float64
}

// enumerate lists every movie of tiny. It shares nothing with the chain.
func enumerate() (all []listed) {
	p := tiny
	light, dark := p.contrasts()
	for pattern := range 1 << (p.dots * p.frames) {
		isDark := func(receptor, frame int) bool { return pattern>>(frame*p.dots+(receptor+p.dots)%p.dots)&1 == 1 }
		for _, directions := range [][2]int{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
			m := listed{probability: 0.5 * p.pReverse, velocity: float64(directions[1])}
			if directions[0] == directions[1] {
				m.probability = 0.5 * (1 - p.pReverse)
			}
			for receptor := range p.dots {
				for frame := range p.frames {
					chance, contrast := 1-p.pDark, light
					if isDark(receptor, frame) {
						chance, contrast = p.pDark, dark
					}
					if frame > 0 {
						if chance *= p.pRedraw; isDark(receptor, frame) == isDark(receptor-directions[frame-1], frame-1) {
							chance += 1 - p.pRedraw
						}
					}
					m.contrasts[receptor][frame], m.probability = contrast, m.probability*chance
				}
			}
			all = append(all, m)
		}
	}
	return all
}

// posteriorMean is Eq. S3, by brute force.
func posteriorMean(all []listed, voltages movie) float64 {
	var total, velocity float64
	for i := range all {
		m, squares := &all[i], 0.0
		for receptor := range m.contrasts {
			for frame, contrast := range m.contrasts[receptor] {
				noise := voltages[receptor][frame] - contrast
				squares += noise * noise
			}
		}
		weight := m.probability * math.Exp(-squares*tiny.snr/2)
		total, velocity = total+weight, velocity+weight*m.velocity
	}
	return velocity / total
}

func TestFullEstimatorMatchesEnumeration(t *testing.T) {
	all, m, random := enumerate(), tiny.blank(), rand.New(rand.NewPCG(1, 1))
	for range 5 {
		tiny.probe(m, 1, random)
		if got, want := newChain(tiny).estimate(m), posteriorMean(all, m); math.Abs(got-want) > 1e-10 {
			t.Errorf("the chain gives %v, and enumeration %v", got, want)
		}
	}
}

// derivative differentiates f at zero voltage, by central differences.
func derivative(f func(movie) float64, m movie, points ...point) float64 {
	const h = 0.01
	if len(points) == 0 {
		return f(m)
	}
	voltage := &m[points[0].receptor][points[0].frame]
	*voltage = h
	above := derivative(f, m, points[1:]...)
	*voltage = -h
	below := derivative(f, m, points[1:]...)
	*voltage = 0
	return (above - below) / (2 * h)
}

func TestSeriesHasTheDerivativesOfTheEnumeratedEstimator(t *testing.T) {
	all, k := enumerate(), newChain(tiny).kernels()
	series := func(m movie) float64 {
		first, second, three := k.apply(m)
		return first + second + three
	}
	for _, points := range [][]point{
		{{0, 0}, {1, 1}}, {{3, 2}, {4, 1}}, {{4, 0}, {0, 1}},
		{{0, 0}, {2, 2}}, {{1, 2}, {3, 0}},
		{{0, 0}, {1, 1}, {2, 2}}, {{3, 2}, {4, 1}, {0, 0}},
	} {
		got := derivative(series, tiny.blank(), points...)
		want := derivative(func(m movie) float64 { return posteriorMean(all, m) }, tiny.blank(), points...)
		if math.Abs(want) < 1e-6 || math.Abs(got/want-1) > 1e-3 {
			t.Errorf("at %v the kernel is %g, and enumeration gives %g", points, got, want)
		}
	}
}

func TestThreePointKernelVanishesForEqualDotsAndFollowsTheRarerColour(t *testing.T) {
	three := func(pDark float64) []float64 {
		p := tiny
		p.pDark = pDark
		return newChain(p).kernels().three
	}
	if size := floats.Norm(three(0.5), 2); size > roundOff {
		t.Errorf("with equal dots the kernel's norm is %g", size)
	}
	fewDark, fewLight := three(0.2), three(0.8)
	if floats.Scale(-1, fewLight); floats.Norm(fewDark, 2) < 0.01 || !floats.EqualApprox(fewDark, fewLight, 1e-12) {
		t.Errorf("the kernels are not opposite:\n%v\n%v", fewDark, fewLight)
	}
}

func TestEachTermLowersTheError(t *testing.T) {
	o, err := try(t.Context(), standard, 2000, rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	previous := 1.0
	for _, estimator := range []int{firstNeighbours, bothTwoPoint, allThree, full} {
		mse, _ := squaredError(o[estimator])
		if mse >= previous {
			t.Errorf("estimator %d has an error of %v, after %v", estimator, mse, previous)
		}
		previous = mse
	}
}

func TestLinearKernelGivesTheLogOddsForAKnownImage(t *testing.T) {
	known := image{2, -1, 0.5, 0, -1.5}
	voltages := known.voltages(tiny, -1)
	voltages[4] += 3
	likelihood := func(direction int) float64 {
		return math.Exp(-tiny.snr / 2 * math.Pow(floats.Distance(voltages, known.voltages(tiny, direction), 2), 2))
	}
	want := math.Log(likelihood(1)/likelihood(-1)) / 2
	if got := floats.Dot(known.linearKernel(tiny), voltages); got >= 0 || math.Abs(got-want) > 1e-9 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEquivalentSNRHasThePapersValues(t *testing.T) {
	for states, want := range map[float64]float64{2: 0.7, 10: 2.3, 100: 4.6, 1000: 6.9} {
		if got := equivalentSNR(75, 2, states); math.Abs(got-want) > 0.05 {
			t.Errorf("%v contrast states give %v, not %v", states, got, want)
		}
	}
}
