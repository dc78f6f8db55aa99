package report

import (
	"fmt"
	"slices"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/figure"
)

// The signs of the time derivative.
const brightening, darkening = +1, -1

// binOf returns the bin that lies so many outward from zero, on the side of a sign.
func binOf(sign, outward int) int {
	if sign < 0 {
		return bins/2 - 1 - outward
	}
	return bins/2 + outward
}

// responseDPS is the mean rate in the direction that an edge of one polarity
// suggests, over a range of time bins outward. It takes both
// signs of the spatial derivative, so a preference for left or right cancels.
func responseDPS(stats *estimate.LocalStats, polarity, firstJ, endJ int) float64 {
	var sum, count float64
	for i := range bins / 2 {
		for j := firstJ; j < endJ; j++ {
			for _, sign := range []int{-1, 1} {
				cell := stats[binOf(sign, i)*bins+binOf(polarity, j)]
				sum, count = sum-float64(sign*polarity)*cell.SumDPS, count+cell.Count
			}
		}
	}
	return sum / count
}

// symmetricMap is the map that would follow if a negative of the scene were as likely as the scene.
func symmetricMap(stats *estimate.LocalStats) *estimate.LocalMap {
	both := *stats
	slices.Reverse(both[:])
	both.Merge(stats)
	return both.Map()
}

func asymmetrySection(m *mapStats, sum *summary) figure.Section {
	percent := measure(func(p part) float64 {
		stats := m.of(p)
		on, off := responseDPS(stats, brightening, 0, bins/2), responseDPS(stats, darkening, 0, bins/2)
		return 200 * (on - off) / (on + off)
	})
	gained := m.heldOut().percentBelow(m.heldOutBy(symmetricMap))
	sum.LightDarkAsymmetryPercent = number(percent.value)
	verdict := "That cannot be told from zero."
	if percent.distinct() {
		verdict = "That is more than the quarters' scatter explains."
	}
	return figure.Section{
		Title: "Light and dark",
		Paragraphs: []string{fmt.Sprintf("A negative of the scene reverses both derivatives and keeps the motion, so a world that is symmetric in light and dark has a symmetric map. "+
			"Here the response to brightening less that to darkening is %v%% of their mean. %s "+
			"In held-out error, a free map gains %v%% over one that is forced to be symmetric. The paper's asymmetry was barely visible.", percent, verdict, gained)},
		Figures: []figure.Figure{asymmetryFigure(m)},
	}
}

func asymmetryFigure(m *mapStats) figure.Figure {
	space, time := marginals(m.of(whole))
	_, xEdges := space.shown()
	_, yEdges := time.shown()
	xEdges, yEdges = xEdges[len(xEdges)/2:], yEdges[len(yEdges)/2:]

	var centres []float64
	for j := range len(yEdges) - 1 {
		centres = append(centres, centre(time.Binning, binOf(1, j)))
	}
	response := func(polarity int) func(int) measured {
		return func(j int) measured {
			return measure(func(p part) float64 { return responseDPS(m.of(p), polarity, j, j+1) })
		}
	}
	difference := signedMap("Difference (deg/s)", xEdges, yEdges, func(i, j int) float64 {
		weights := map[int]float64{}
		for _, sign := range []int{-1, 1} {
			weights[binOf(sign, i)*bins+binOf(brightening, j)] = -float64(sign) / 2
			weights[binOf(sign, i)*bins+binOf(darkening, j)] = -float64(sign) / 2
		}
		return m.meanDPS(whole, weights)
	})
	timeAxis := figure.Axis{Label: "Size of the time derivative (1/s)"}
	return figure.Figure{
		Name: "light-dark", Caption: "The map, folded about both axes. A response is the mean rate in the direction that the derivatives suggest.",
		Panels: []figure.Panel{
			{
				Title: "Response to each polarity", X: timeAxis, Y: figure.Axis{Label: "Response (deg/s)"},
				Series: []figure.Series{curve("brightening", 1, centres, response(brightening)), curve("darkening", 0, centres, response(darkening))},
			},
			{Title: "Brightening less darkening", X: figure.Axis{Label: "Size of the spatial derivative (1/deg)"}, Y: timeAxis, Map: difference},
		},
	}
}
