package estimate

import "github.com/ommatid/ommatid/photodiode"

// Gradient is the gradient model, Sinha et al.'s Eq. 3: minus the time
// derivative over the rightward one. The sites' ratios are averaged with the
// square of their denominators as weights, so no flat site can cause a spike.
type Gradient struct{}

// minGradientPerDeg is the r.m.s. rightward derivative below which a view, such
// as a horizontal edge, says nothing about yaw. Mismatched gains alone give 0.002.
const minGradientPerDeg = 0.004

// Update returns the yaw rate.
func (Gradient) Update(f *Features) Estimate {
	product, square, ok := siteMeans(f)
	if !ok || square < minGradientPerDeg*minGradientPerDeg {
		return Estimate{}
	}
	return yawEstimate(-product / square)
}

// Correlator is the Reichardt correlator, Sinha et al.'s Eq. 6: the product of
// the time and rightward derivatives, averaged over the sites.
type Correlator struct {
	GainDeg2 float64 // negative, with these axes
}

// Update returns the yaw rate.
func (c Correlator) Update(f *Features) Estimate {
	product, _, ok := siteMeans(f)
	if !ok {
		return Estimate{}
	}
	return yawEstimate(c.GainDeg2 * product)
}

// siteMeans averages, over the valid sites, the product of the two derivatives
// and the square of the rightward one.
func siteMeans(f *Features) (product, square float64, ok bool) {
	n := float64(f.ValidSites.Count())
	if n < minSites {
		return 0, 0, false
	}
	for site := range photodiode.SiteCount {
		if f.ValidSites.Has(site) {
			product += f.RightPerDeg[site] * f.TimePerS[site]
			square += f.RightPerDeg[site] * f.RightPerDeg[site]
		}
	}
	return product / n, square / n, true
}
