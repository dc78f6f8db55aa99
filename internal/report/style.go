package report

import (
	"slices"

	"github.com/ommatid/ommatid/internal/figure"
)

// Labels that several figures share.
const (
	yawLabel       = "Yaw rate (deg/s)"
	rightLabel     = "Spatial derivative of ln I (1/deg)"
	changeLabel    = "Time derivative of ln I (1/s)"
	skillLabel     = "Held-out skill"
	tauLabel       = "Tau (ms)"
	bestTauLabel   = "Best tau (ms)"
	crossoverLabel = "Crossover (1/deg)"
)

// level returns a guide at a height, as wide as the xs.
func level(name string, y float64, xs []float64) figure.Series {
	return figure.Series{Name: name, X: []float64{slices.Min(xs), slices.Max(xs)}, Y: []float64{y, y}, Style: figure.Guide, Colour: figure.Black}
}

// curve returns a series of measured points, joined.
func curve(name string, colour int, xs []float64, y func(i int) measured) figure.Series {
	series := figure.Series{Name: name, Style: figure.LinePoints, Colour: figure.Colour(colour) % figure.Grey}
	for i, x := range xs {
		m := y(i)
		series.AddSD(x, m.value, m.sd)
	}
	return series
}

// bare returns a series without error bars, for a panel that has many.
func bare(series figure.Series) figure.Series {
	series.SD = nil
	return series
}

// counting returns 0 to n-1, the places of named ticks.
func counting(n int) []float64 {
	xs := make([]float64, n)
	for i := range xs {
		xs[i] = float64(i)
	}
	return xs
}

// reference is a level that the axes make room for.
func reference(name string, y float64, xs []float64) figure.Series {
	series := level(name, y, xs)
	series.Style, series.Colour = figure.Dashed, figure.Grey
	return series
}

func unjoined(series figure.Series) figure.Series {
	series.Style = figure.Points
	return series
}
