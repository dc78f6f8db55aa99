package field

import "github.com/ommatid/ommatid/photodiode"

var (
	gainSD    = 0.03
	gainDrift = 1e-9
	gainTrust = 0.5
)

// gains learns each pixel's gain from the errors of the predictions that it takes part in.
type gains struct {
	log, variance image
	meanVariance  float64
}

func newGains() gains {
	g := gains{meanVariance: gainSD * gainSD}
	for i := range g.variance {
		g.variance[i] = g.meanVariance
	}
	return g
}

// learn runs a scalar Kalman filter for each pixel.
func (g *gains) learn(m *match) {
	s := &m.stencil
	var shares [shiftCount]float64
	for j, sample := range s.samples[:s.n+1] {
		shares[sample.shift] -= s.weights[0][j]
	}
	var pull, info image
	for shift, share := range shares {
		if share == 0 {
			continue
		}
		to := &shifts[shift].to
		for r, i := range m.pixels[:m.rows] {
			weight := gainTrust * share * square(m.trust[r])
			pull[to[i]] += weight * m.errors[r]
			info[to[i]] += weight * share
		}
	}
	var sum float64
	for i, v := range g.variance {
		v /= 1 + v*info[i]
		g.log[i] += v * pull[i]
		g.variance[i] = min(v+gainDrift, gainSD*gainSD)
		sum += v
	}
	g.meanVariance = sum / photodiode.Pixels
}
