package estimate

import "github.com/ommatid/ommatid/photodiode"

// LocalMap is the optimal local estimator of Sinha et al., Eq. 2: the mean yaw
// rate, in deg/s, for each pair of derivatives. It is indexed by
// space bin * Bins + time bin, and is not forced to be symmetric.
type LocalMap [Bins * Bins]float64

// At returns a valid site's estimate of the yaw rate.
func (m *LocalMap) At(f *Features, site int) float64 { return m[cell(f, site)] }

// Update returns the centre site's estimate.
func (m *LocalMap) Update(f *Features) Estimate {
	if !f.ValidSites.Has(photodiode.CentreSite) {
		return Estimate{}
	}
	return yawEstimate(m.At(f, photodiode.CentreSite))
}

// LocalStats gathers what a LocalMap is made from, over every valid site.
type LocalStats [Bins * Bins]struct{ Count, SumDPS float64 }

// Add takes a frame and its true yaw rate.
func (s *LocalStats) Add(f *Features, yawDPS float64) {
	for site := range photodiode.SiteCount {
		if f.ValidSites.Has(site) {
			bin := &s[cell(f, site)]
			bin.Count++
			bin.SumDPS += yawDPS
		}
	}
}

// Merge adds other's frames to s.
func (s *LocalStats) Merge(other *LocalStats) {
	for i := range s {
		s[i].Count += other[i].Count
		s[i].SumDPS += other[i].SumDPS
	}
}

// priorCount is the weight, in samples, that every bin gives to a rate of zero.
// Neighbouring samples are far from independent, so it is about one glance's worth.
const priorCount = 20

// Map returns each bin's mean rate. Sparse bins shrink to zero, and empty ones are zero.
func (s *LocalStats) Map() *LocalMap {
	m := new(LocalMap)
	for i, bin := range s {
		m[i] = bin.SumDPS / (bin.Count + priorCount)
	}
	return m
}
