package estimate

import "github.com/ommatid/ommatid/photodiode"

// minSites is the fewest valid sites from which an estimator that combines them will answer.
const minSites = 7

// Pooled is a weighted sum of the sites' local estimates.
type Pooled struct {
	Map     *LocalMap
	Weights *[photodiode.SiteCount]float64
}

// Update shares out the weight of sites that are not valid among the rest.
func (p Pooled) Update(f *Features) Estimate {
	var sum, used, total float64
	for site, weight := range p.Weights {
		total += weight
		if f.ValidSites.Has(site) {
			sum += weight * p.Map.At(f, site)
			used += weight
		}
	}
	if used <= 0 || used < total*minSites/photodiode.SiteCount {
		return Estimate{}
	}
	return yawEstimate(sum * total / used)
}
