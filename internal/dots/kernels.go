package dots

import "gonum.org/v1/gonum/floats"

// kernels are derivatives of the full estimator at zero voltage. All receptors
// share them, and each is indexed by its receptors' frames, the last varying fastest.
type kernels struct {
	first  []float64 // for receptors i and i+1: the Reichardt correlator
	second []float64 // i and i+2
	three  []float64 // i, i+1 and i+2
}

// point is a receptor at a frame.
type point struct{ receptor, frame int }

// kernels computes them from the prior: Eqs. S15, S16 and S33.
//
// A derivative at zero is the joint cumulant of the velocity and the points'
// contrasts, each over the noise power, under the prior reweighted by the
// likelihood of zero voltage. A mirror about any receptor reverses the velocity
// and keeps that receptor's contrast, so neither the velocity nor its product
// with one contrast has a mean. Up to third order, the cumulant is then just
// the mean of the velocity times the contrasts' deviations.
func (c *chain) kernels() kernels {
	means := make([]float64, c.frames)
	normaliser, _ := c.moment(means)
	for frame := range means {
		total, _ := c.moment(means, point{0, frame})
		means[frame] = total / normaliser / c.snr
	}
	derivative := func(points ...point) float64 {
		_, velocity := c.moment(means, points...)
		return velocity / normaliser
	}

	n := c.frames
	k := kernels{make([]float64, n*n), make([]float64, n*n), make([]float64, n*n*n)}
	for a := range n {
		for b := range a { // the mirror gives the rest
			k.first[a*n+b] = derivative(point{0, a}, point{1, b})
			k.second[a*n+b] = derivative(point{0, a}, point{2, b})
			k.first[b*n+a], k.second[b*n+a] = -k.first[a*n+b], -k.second[a*n+b]
			for middle := range n {
				value := derivative(point{0, a}, point{1, middle}, point{2, b})
				k.three[(a*n+middle)*n+b], k.three[(b*n+middle)*n+a] = value, -value
			}
		}
	}
	return k
}

// moment sums, over the reweighted prior, the product of the points' deviations over the noise power.
func (c *chain) moment(means []float64, points ...point) (total, velocity float64) {
	lightAtZero, darkAtZero := c.likelihood(0)
	lightContrast, darkContrast := c.contrasts()
	return c.sum(func(receptor, frame int) (light, dark float64) {
		light, dark = lightAtZero, darkAtZero
		for _, p := range points {
			if p == (point{receptor, frame}) {
				light *= (lightContrast - means[frame]) * c.snr
				dark *= (darkContrast - means[frame]) * c.snr
			}
		}
		return light, dark
	})
}

// apply returns what each kernel adds to the estimate. A term of order l has a
// factor of 1/l!, which the l! orders of its distinct receptors cancel.
func (k kernels) apply(m movie) (first, second, three float64) {
	n := len(m[0])
	pairs := make([]float64, n*n)
	for i, here := range m {
		next, beyond := m[(i+1)%len(m)], m[(i+2)%len(m)]
		for a, voltage := range next {
			floats.ScaleTo(pairs[a*n:][:n], voltage, beyond)
		}
		first += floats.Dot(k.first, pairs)
		for a, voltage := range here {
			second += voltage * floats.Dot(k.second[a*n:][:n], beyond)
			three += voltage * floats.Dot(k.three[a*n*n:][:n*n], pairs)
		}
	}
	return first, second, three
}
