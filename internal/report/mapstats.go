package report

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/estimate/score"
)

const bins = estimate.Bins

// mapStats holds what the local estimator's map is made from, for each quarter.
// That is enough to score any map on any quarter, with no second look at the frames.
type mapStats struct {
	cells        [quarters]estimate.LocalStats
	squaredTruth [quarters]float64
}

func (m *mapStats) add(quarter int, f *estimate.Features, yawDPS float64) {
	m.cells[quarter].Add(f, yawDPS)
	m.squaredTruth[quarter] += float64(f.ValidSites.Count()) * yawDPS * yawDPS
}

func (m *mapStats) addFrame(f *frame) {
	if f.usable() {
		m.add(f.quarter, &f.Features, f.yawDPS)
	}
}

func (m *mapStats) merge(other *mapStats) {
	for q := range quarters {
		m.cells[q].Merge(&other.cells[q])
		m.squaredTruth[q] += other.squaredTruth[q]
	}
}

func (m *mapStats) of(p part) *estimate.LocalStats {
	stats := new(estimate.LocalStats)
	for q := range quarters {
		if p.has(q) {
			stats.Merge(&m.cells[q])
		}
	}
	return stats
}

// heldOut scores the local estimator at every site.
func (m *mapStats) heldOut() *scores { return m.heldOutBy((*estimate.LocalStats).Map) }

// heldOutBy scores, on each quarter, the map that fit makes of the other three.
func (m *mapStats) heldOutBy(fit func(*estimate.LocalStats) *estimate.LocalMap) *scores {
	s := new(scores)
	for q := range s {
		sums := score.Sums{SquaredTruth: m.squaredTruth[q], SquaredError: m.squaredTruth[q]}
		for i, dps := range fit(m.of(without(q))) {
			cell := m.cells[q][i]
			sums.Frames += cell.Count
			sums.Estimate += cell.Count * dps
			sums.Truth += cell.SumDPS
			sums.Product += cell.SumDPS * dps
			sums.SquaredError += cell.Count*dps*dps - 2*cell.SumDPS*dps
		}
		s[q] = sums
	}
	return s
}

// centre returns the middle of a bin.
func centre(binning estimate.Binning, bin int) float64 {
	return (binning.Edge(bin) + binning.Edge(bin+1)) / 2
}

// crossoverPerDeg fits v = -A t g / (g² + g₀²) to the map, where g and t are the
// spatial and time derivatives, and returns g₀. Well below it that is a
// correlator, and well above it a gradient model. It is NaN beyond the map's range.
func (m *mapStats) crossoverPerDeg() measured {
	candidates := floats.LogSpan(make([]float64, 400), centre(estimate.SpaceBinning, bins/2), estimate.SpaceBinning.Edge(bins))
	return measure(func(p part) float64 {
		stats := m.of(p)
		var products, squares [bins]float64 // of t with v and with itself, for each g
		for i := 1; i < bins-1; i++ {
			for j := 1; j < bins-1; j++ { // the outermost bins have no centre
				t, cell := centre(estimate.TimeBinning, j), stats[i*bins+j]
				products[i], squares[i] = products[i]+t*cell.SumDPS, squares[i]+t*t*cell.Count
			}
		}
		explained := make([]float64, len(candidates))
		for c, g0 := range candidates {
			var product, square float64
			for i := range bins {
				g := centre(estimate.SpaceBinning, i)
				slope := g / (g*g + g0*g0)
				product, square = product+slope*products[i], square+slope*slope*squares[i]
			}
			explained[c] = product * product / square
		}
		if best := floats.MaxIdx(explained); best > 0 && best < len(candidates)-1 {
			return candidates[best]
		}
		return math.NaN()
	})
}

// marginal is the distribution of one of the map's two derivatives.
type marginal struct {
	estimate.Binning
	shares [bins]float64
}

func marginals(stats *estimate.LocalStats) (space, time marginal) {
	space.Binning, time.Binning = estimate.SpaceBinning, estimate.TimeBinning
	for i, cell := range stats {
		space.shares[i/bins] += cell.Count
		time.shares[i%bins] += cell.Count
	}
	total := floats.Sum(space.shares[:])
	floats.Scale(1/total, space.shares[:])
	floats.Scale(1/total, time.shares[:])
	return space, time
}

// cover returns the part of a bin that lies within a limit of zero.
func (m *marginal) cover(bin int, limit float64) float64 {
	low, high := m.Edge(bin), m.Edge(bin+1)
	return max(min(high, limit)-max(low, -limit), 0) / (high - low)
}

// within returns the share of the data within a limit of zero.
func (m *marginal) within(limit float64) (share float64) {
	for bin := range bins {
		share += m.shares[bin] * m.cover(bin, limit)
	}
	return share
}

// limit is the inverse of within.
func (m *marginal) limit(share float64) float64 { return solve(m.within, share, m.Edge(bins)) }

// solve returns where, from 0 to high, a rising function reaches a target.
func solve(f func(float64) float64, target, high float64) float64 {
	var low float64
	for range 24 {
		if middle := (low + high) / 2; f(middle) < target {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// box returns the limits that hold a share of the data, and leave out as much by one derivative as by the other.
func box(stats *estimate.LocalStats, share float64) (perDeg, perS float64) {
	space, time := marginals(stats)
	each := solve(func(each float64) float64 {
		var inside, total float64
		perDeg, perS := space.limit(each), time.limit(each)
		for i, cell := range stats {
			inside += cell.Count * space.cover(i/bins, perDeg) * time.cover(i%bins, perS)
			total += cell.Count
		}
		return inside / total
	}, share, 1)
	return space.limit(each), time.limit(each)
}
