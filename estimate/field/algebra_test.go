package field

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func covarianceOf(t *testing.T, b *belief) *mat.Dense {
	t.Helper()
	info := mat.NewDense(b.size, b.size, nil)
	info.Apply(func(i, j int, _ float64) float64 { return *b.at(i, j) }, info)
	if err := info.Inverse(info); err != nil {
		t.Fatal(err)
	}
	return info
}

// Each operation on the information matrix must be a plain linear map of the covariance.
func TestBeliefAgreesWithCovarianceForm(t *testing.T) {
	const size = 4 * axes
	one := func(is bool) float64 { return map[bool]float64{true: 1}[is] }
	for name, test := range map[string]struct {
		do     func(*belief)
		linear func(i, j int) float64
		added  float64 // to the covariances on axis 1
	}{
		"add newest": {do: (*belief).addNewestToRest, linear: func(i, j int) float64 { return one(j == i || j == size-axes+i%axes) }},
		"marginalise": {do: func(b *belief) { b.marginalise(1) }, linear: func(i, j int) float64 {
			return one(i < axes && j == i || i >= axes && j == i+axes)
		}},
		"average": {do: func(b *belief) { b.average(1, 2, 0.25) }, linear: func(i, j int) float64 {
			return one(j == i) + 0.25*one(i/axes == 1)*(one(j == i+axes)-one(j == i))
		}},
		"loosen": {do: func(b *belief) { b.loosen(1, 0.7) }, linear: func(i, j int) float64 { return one(i == j) }, added: 0.7},
	} {
		random := rand.New(rand.NewPCG(1, 1))
		b := &belief{size: size}
		for i := range size {
			for j := range i {
				b.info[i][j] = random.NormFloat64()
			}
			b.info[i][i] = size
		}
		before := covarianceOf(t, b)
		test.do(b)

		linear := mat.NewDense(b.size, size, nil)
		linear.Apply(func(i, j int, _ float64) float64 { return test.linear(i, j) }, linear)
		var want mat.Dense
		want.Product(linear, before, linear.T())
		want.Apply(func(i, j int, x float64) float64 { return x + test.added*one(i%axes == 1 && j%axes == 1) }, &want)
		if !mat.EqualApprox(covarianceOf(t, b), &want, 1e-10) {
			t.Errorf("%s disagrees", name)
		}
	}
}

func TestStencilDerivativesAgreeWithFiniteDifferences(t *testing.T) {
	w := &window{present: view{frames: 1}}
	for v := range 6 {
		w.push(&view{frames: 1})
		*w.pose(v) = [axes]float64{0.4 * float64(6-v), -0.15 * float64(6-v), 0}
	}
	k := &kernel{xx: 0.4, xy: 0.1, yy: 0.3, noise: 1e-3, gain: 1e-3}
	var s stencil
	if s.choose(w); !s.solve(w, k) {
		t.Fatal("no solution")
	}
	const nudge = 1e-6
	for line := range 2 * w.n {
		moved, view := s, line/2
		w.pose(view)[line%2] += nudge
		for i, old := range moved.samples[:s.n] {
			moved.samples[i] = sampleAt(w, old.view, old.shift)
		}
		moved.solve(w, k)
		w.pose(view)[line%2] -= nudge
		for i, got := range s.weights[1+line][:s.n] {
			if want := (moved.weights[0][i] - s.weights[0][i]) / nudge; math.Abs(got-want) > 1e-3 {
				t.Errorf("view %d, axis %d, sample %d: %g, want %g", view, line%2, i, got, want)
			}
		}
	}
}
