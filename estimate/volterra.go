package estimate

import (
	"math"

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

// halfSaturation is the log contrast that takes a voltage halfway to its limit.
// A polynomial in unbounded contrast would be fitted to the sun and little else.
const halfSaturation = 0.3

// VolterraSeries computes the terms of the expansion. A site is a row of three
// receptors: the mean of its two left neighbours, its centre, and the mean of
// its two right ones. Every term changes sign in a mirror, as yaw does.
//
// The zero value is ready for use.
type VolterraSeries struct {
	past  logHistory
	valid photodiode.Set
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
	var voltages [lags][photodiode.Pixels]float64
	unusable, ok := s.past.at(volterraLagsS[:], voltages[:])
	if !ok || s.valid.Count() < minSites {
		return nil, false
	}
	for lag := range voltages {
		transduce(&voltages[lag], unusable)
	}
	var rows siteRows
	if rows.fill(&voltages, s.valid, unusable); rows.sites < minSites {
		return nil, false
	}
	rows.correlate(&s.terms)
	floats.Scale(1/float64(rows.sites), s.terms[:])
	return s.terms[:], true
}

// transduce turns log light into voltage: contrast against the whole eye's mean, saturating.
func transduce(log *[photodiode.Pixels]float64, unusable photodiode.Set) {
	var sum float64
	for i, x := range log {
		if !unusable.Has(i) {
			sum += x
		}
	}
	mean := sum / float64(photodiode.Pixels-unusable.Count())
	for i, x := range log {
		log[i] = (x - mean) / (halfSaturation + math.Abs(x-mean))
	}
}

// siteRows holds the three voltages of each usable site, at each lag.
type siteRows struct {
	sites               int
	left, centre, right [lags][photodiode.SiteCount]float64
}

func (r *siteRows) fill(voltages *[lags][photodiode.Pixels]float64, valid, unusable photodiode.Set) {
	for s := range photodiode.Sites {
		if !valid.Has(s) || sitePixels[s]&unusable != 0 {
			continue
		}
		site, i := &photodiode.Sites[s], r.sites
		n := &site.Neighbours
		for lag := range lags {
			v := &voltages[lag]
			r.left[lag][i] = (v[n[photodiode.UpperLeft]] + v[n[photodiode.LowerLeft]]) / 2
			r.centre[lag][i] = v[site.Pixel]
			r.right[lag][i] = (v[n[photodiode.UpperRight]] + v[n[photodiode.LowerRight]]) / 2
		}
		r.sites++
	}
}

// correlate sums each term over the sites.
func (r *siteRows) correlate(terms *[ThreePointTerms]float64) {
	pair := 0
	for a := range lags {
		for b := a + 1; b < lags; b++ {
			var first, second, third0, third1, third2, third3 float64
			for i := range photodiode.SiteCount { // rows beyond the last site are zero
				leftA, leftB, rightA, rightB := r.left[a][i], r.left[b][i], r.right[a][i], r.right[b][i]
				first += r.centre[b][i]*(rightA-leftA) - r.centre[a][i]*(rightB-leftB)
				across := leftB*rightA - rightB*leftA
				second += across
				third0 += across * r.centre[0][i]
				third1 += across * r.centre[1][i]
				third2 += across * r.centre[2][i]
				third3 += across * r.centre[3][i]
			}
			terms[pair], terms[FirstNeighbourTerms+pair] = first, second
			*(*[lags]float64)(terms[SecondNeighbourTerms+pair*lags:]) = [lags]float64{third0, third1, third2, third3}
			pair++
		}
	}
}
