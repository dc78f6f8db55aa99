package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/internal/figure"
)

const (
	// The paper's box, gradient line and slices.
	boxShare, lineDPS      = 0.9, 70
	slicePerS, slicePerDeg = 21, 0.13
	// shownShare of each derivative's distribution lies within a figure's axes.
	shownShare = 0.99
	// A cell is masked if it has fewer samples than this, or all of them in one quarter.
	minCellCount = 100
)

// meanDPS returns a weighted mean yaw rate over some cells, or NaN if one is sparse.
func (m *mapStats) meanDPS(p part, weights map[int]float64) (dps float64) {
	for i, weight := range weights {
		var all, most, count, sum float64
		for q := range quarters {
			cell := m.cells[q][i]
			if all, most = all+cell.Count, max(most, cell.Count); p.has(q) {
				count, sum = count+cell.Count, sum+cell.SumDPS
			}
		}
		if all < minCellCount || most == all {
			return math.NaN()
		}
		dps += weight * sum / count
	}
	return dps
}

// shown returns the first bin of a figure, and its edges. The outermost bins, which have no end, never show.
func (m *marginal) shown() (first int, edges []float64) {
	first = max(m.Index(-m.limit(shownShare)), 1)
	for bin := first; bin <= bins-first; bin++ {
		edges = append(edges, m.Edge(bin))
	}
	return first, edges
}

// signedMap returns a map whose scale is centred on zero, and is not stretched by a few extreme cells.
func signedMap(label string, xEdges, yEdges []float64, value func(i, j int) float64) *figure.Map {
	heat := figure.NewMap(label, xEdges, yEdges, value)
	var sizes []float64
	for _, v := range slices.Concat(heat.Values...) {
		if !math.IsNaN(v) {
			sizes = append(sizes, math.Abs(v))
		}
	}
	if slices.Sort(sizes); len(sizes) > 0 {
		heat.Max = sizes[len(sizes)*98/100]
		heat.Min = -heat.Max
	}
	return heat
}

func mapSection(m *mapStats, s *survey, sum *summary) figure.Section {
	stats := m.of(whole)
	space, time := marginals(stats)
	crossover := m.crossoverPerDeg()
	sum.CrossoverPerDeg, sum.ShareBelowCrossover = number(crossover.value), number(space.within(crossover.value))
	regime := "Here no crossover between the two could be fitted."
	if sum.CrossoverPerDeg.defined() {
		regime = fmt.Sprintf("Here the crossover g₀, from fitting v = −A t g / (g² + g₀²) to the map, is %v per degree, and %.0f%% of the data lie on its correlator side. "+
			"The paper put the bulk of its data there.", crossover, 100*sum.ShareBelowCrossover)
	}
	return figure.Section{
		Title: "The optimal local estimator",
		Paragraphs: []string{
			fmt.Sprintf("The map is the mean yaw rate for each pair of a spatial derivative g and a time derivative t, over all sites, with a tau of %g ms. "+
				"A gradient model, v = −t / g, has straight contours through the origin; a correlator, v ∝ −t g, has hyperbolas. %s", s.settings.TauMs, regime),
		},
		Figures: []figure.Figure{mapFigure(m, &space, &time), slicesFigure(m, &space, &time)},
	}
}

func mapFigure(m *mapStats, space, time *marginal) figure.Figure {
	firstI, xEdges := space.shown()
	firstJ, yEdges := time.shown()
	heat := signedMap(yawLabel, xEdges, yEdges, func(i, j int) float64 {
		return m.meanDPS(whole, map[int]float64{(firstI+i)*bins + firstJ + j: 1})
	})
	step := figure.RoundUp(heat.Max / 10)
	for dps := step; dps < heat.Max; dps += step {
		heat.Contours = append(heat.Contours, -dps, dps)
	}
	x, y := box(m.of(whole), boxShare)
	return figure.Figure{
		Name: "fig4-map",
		Caption: fmt.Sprintf("Fig. 4 of Sinha et al. Contours are %g deg/s apart. Blank cells have under %d samples, or all of them in one quarter.",
			step, minCellCount),
		Panels: []figure.Panel{{
			Title: "Mean yaw rate", X: figure.Axis{Label: rightLabel}, Y: figure.Axis{Label: changeLabel}, Map: heat,
			Series: []figure.Series{
				{Name: fmt.Sprintf("%g%% of the data", 100*boxShare), X: []float64{-x, x, x, -x, -x}, Y: []float64{-y, -y, y, y, -y}, Colour: figure.Black, Style: figure.Dashed},
				{
					Name: fmt.Sprintf("gradient model at %d deg/s", lineDPS), Colour: figure.Black,
					X: []float64{xEdges[0], -xEdges[0]}, Y: []float64{-lineDPS * xEdges[0], lineDPS * xEdges[0]},
				},
			},
		}},
	}
}

func slicesFigure(m *mapStats, space, time *marginal) figure.Figure {
	// A slow or faint walk has nothing at the paper's values.
	perS, perDeg := min(slicePerS, time.limit(0.95)), -min(slicePerDeg, space.limit(0.95))
	return figure.Figure{
		Name: "fig5-slices",
		Caption: "Fig. 5 of Sinha et al.: slices through the map, at the paper's values or, if that is less, at the data's 95th percentile. " +
			"The density of the data along each slice is scaled to fit.",
		Panels: []figure.Panel{
			slice{
				title: fmt.Sprintf("At a time derivative of %v per s", number(perS)), label: rightLabel, along: space, across: time, at: perS,
				cell:     func(along, across int) int { return along*bins + across },
				gradient: func(g float64) float64 { return -perS / g },
			}.panel(m),
			slice{
				title: fmt.Sprintf("At a spatial derivative of %v per deg", number(perDeg)), label: changeLabel, along: time, across: space, at: perDeg,
				cell:     func(along, across int) int { return across*bins + along },
				gradient: func(t float64) float64 { return -t / perDeg },
			}.panel(m),
		},
	}
}

// slice runs along one derivative, at a value of the other.
type slice struct {
	title, label  string
	along, across *marginal
	at            float64
	cell          func(along, across int) int
	gradient      func(along float64) float64
}

// weights interpolates between the two rows of cells whose centres lie either side of the slice.
func (s slice) weights(along int) map[int]float64 {
	row := s.across.Index(s.at)
	if s.at < centre(s.across.Binning, row) {
		row--
	}
	low, high := centre(s.across.Binning, row), centre(s.across.Binning, row+1)
	return map[int]float64{s.cell(along, row): (high - s.at) / (high - low), s.cell(along, row+1): (s.at - low) / (high - low)}
}

func (s slice) panel(m *mapStats) figure.Panel {
	optimal := figure.Series{Name: "optimal", Style: figure.Points}
	density := figure.Series{Name: "density", Colour: figure.Red}
	stats, top := m.of(whole), 1.0
	first, edges := s.along.shown()
	for bin := first; bin < bins-first; bin++ {
		x, weights := centre(s.along.Binning, bin), s.weights(bin)
		dps := measure(func(p part) float64 { return m.meanDPS(p, weights) })
		if optimal.AddSD(x, dps.value, dps.sd); !math.IsNaN(dps.value) {
			top = max(top, 1.3*math.Abs(dps.value))
		}
		var count float64
		for cell, weight := range weights {
			count += weight * stats[cell].Count
		}
		density.Add(x, count/(s.along.Edge(bin+1)-s.along.Edge(bin)))
	}
	floats.Scale(0.9*top/floats.Max(density.Y), density.Y)

	gradient := figure.Series{Name: "gradient model", Style: figure.Dashed, Colour: figure.Black}
	const steps = 100
	for step := -steps; step <= steps; step++ {
		x := -edges[0] * float64(step) / steps
		if dps := s.gradient(x); math.Abs(dps) < 2*top || x == 0 {
			gradient.Add(x, dps)
		}
	}
	return figure.Panel{
		Title: s.title, X: figure.Axis{Label: s.label}, Y: figure.Axis{Label: yawLabel, Min: -top, Max: top},
		Series: []figure.Series{optimal, gradient, density},
	}
}
