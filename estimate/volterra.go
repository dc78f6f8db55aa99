package estimate

import (
	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/photodiode"
)

// Volterra is Fitzgerald et al.'s expansion of the optimal estimator in the
// receptors' voltages, to third order, with kernels that all sites share.
type Volterra struct {
	weights []float64
	series  VolterraSeries
}

// Update returns the yaw rate.
func (v *Volterra) Update(f *Features) Estimate {
	v.series.Observe(f)
	terms, ok := v.series.Terms()
	if !ok {
		return Estimate{}
	}
	return yawEstimate(floats.Dot(v.weights, terms))
}

// The kernels are sampled at these lags, which suit rates of 50 to 500 deg/s.
var volterraLagsS = [lags]float64{0, 0.003, 0.008, 0.018}

const (
	lags     = 4
	lagPairs = lags * (lags - 1) / 2
)

// The terms come in the order of their kernels. Each constant counts those up to and including its own.
const (
	FirstNeighbourTerms  = lagPairs
	SecondNeighbourTerms = FirstNeighbourTerms + lagPairs
	ThreePointTerms      = SecondNeighbourTerms + lagPairs*lags
)

// VolterraSeries computes the terms of the expansion. Every term changes sign
// in a mirror, as yaw does. The zero value is ready for use.
type VolterraSeries struct {
	past  voltageHistory
	valid photodiode.Set
	rows  [lags]siteRows
	terms [ThreePointTerms]float64
}

// Observe takes the next frame. It costs far less than Terms.
func (s *VolterraSeries) Observe(f *Features) {
	s.past.add(f)
	s.valid = f.ValidSites
}

// Terms returns the newest frame's terms, averaged over the valid sites, unless
// too few have a history. The result is reused by the next call.
func (s *VolterraSeries) Terms() (terms []float64, ok bool) {
	unusable, ok := s.past.at(volterraLagsS[:], s.rows[:])
	if !ok {
		return nil, false
	}
	sites := photodiode.SiteCount
	for site, pixels := range &sitePixels {
		if !s.valid.Has(site) || pixels&unusable != 0 {
			sites--
			for lag := range s.rows {
				s.rows[lag][site] = siteRow{}
			}
		}
	}
	if sites < minSites {
		return nil, false
	}
	s.correlate()
	floats.Scale(1/float64(sites), s.terms[:])
	return s.terms[:], true
}

// correlate sums each term over the sites.
func (s *VolterraSeries) correlate() {
	rows, pair := &s.rows, 0
	for a := range lags {
		for b := a + 1; b < lags; b++ {
			var first, second, third0, third1, third2, third3 float64
			for site := range photodiode.SiteCount {
				late, early := &rows[a][site], &rows[b][site]
				first += early.centre*(late.right-late.left) - late.centre*(early.right-early.left)
				across := early.left*late.right - early.right*late.left
				second += across
				third0 += across * rows[0][site].centre
				third1 += across * rows[1][site].centre
				third2 += across * rows[2][site].centre
				third3 += across * rows[3][site].centre
			}
			s.terms[pair], s.terms[FirstNeighbourTerms+pair] = first, second
			*(*[lags]float64)(s.terms[SecondNeighbourTerms+pair*lags:]) = [lags]float64{third0, third1, third2, third3}
			pair++
		}
	}
}
