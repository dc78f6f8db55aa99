package field

import "github.com/ommatid/ommatid/photodiode"

const (
	// Log gains start with an s.d. of gainSD, and wander by gainWander in variance each view.
	gainSD     = 0.03
	gainWander = 1e-9
	// Broad patterns are learnt slowly, so this share of the variance learnt may still be there.
	unlearnt = 0.5
	// A gain is told from the scene only by moving, so a view counts for less
	// when its step is under gainStepDeg, and never for more than gainTrust.
	gainStepDeg = 0.025
	gainTrust   = 1
)

// gains learns each pixel's gain from the errors of the predictions that it takes part in.
type gains struct {
	log, variance image
	meanVariance  float64
	// doubt is the variance of the fixed pattern that may remain, to be safe.
	doubt float64
}

func newGains() gains {
	g := gains{meanVariance: gainSD * gainSD, doubt: gainSD * gainSD}
	for i := range g.variance {
		g.variance[i] = g.meanVariance
	}
	return g
}

// learn runs a scalar Kalman filter for each pixel, after a step of this length.
func (g *gains) learn(m *match, stepDeg float64) {
	s := &m.stencil
	var shares [shiftCount]float64
	for j, sample := range s.samples[:s.n+1] {
		shares[sample.shift] -= s.weights[0][j]
	}
	trust := gainTrust * stepDeg * stepDeg / (stepDeg*stepDeg + gainStepDeg*gainStepDeg)
	var pull, info image
	for shift, share := range shares {
		if share == 0 {
			continue
		}
		to := &shifts[shift].to
		for r, i := range m.pixels[:m.rows] {
			weight := trust * share * square(m.trust[r])
			pull[to[i]] += weight * m.errors[r]
			info[to[i]] += weight * share
		}
	}
	var sum float64
	for i, v := range g.variance {
		v /= 1 + v*info[i]
		g.log[i] += v * pull[i]
		g.variance[i] = min(v+gainWander, gainSD*gainSD)
		sum += v
	}
	g.meanVariance = sum / photodiode.Pixels
	g.doubt = min(g.meanVariance+unlearnt*dot(g.log[:], g.log[:])/photodiode.Pixels, gainSD*gainSD)
}
