package report

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ommatid/ommatid/internal/figure"
)

// moments holds the sums of a variable's first four powers.
type moments struct{ count, sum, squares, cubes, fourths float64 }

// add takes a value, unless it is NaN.
func (m *moments) add(x float64) {
	if !math.IsNaN(x) {
		square := x * x
		m.count, m.sum, m.squares = m.count+1, m.sum+x, m.squares+square
		m.cubes, m.fourths = m.cubes+square*x, m.fourths+square*square
	}
}

func (m moments) mean() float64 { return m.sum / m.count }
func (m moments) rms() float64  { return math.Sqrt(m.squares / m.count) }
func (m moments) sd() float64   { return math.Sqrt(max(m.squares/m.count-m.mean()*m.mean(), 0)) }

func (m moments) skewness() float64 {
	mean := m.mean()
	return ((m.cubes-3*mean*m.squares)/m.count + 2*mean*mean*mean) / math.Pow(m.sd(), 3)
}

// excessKurtosis is 0 for a Gaussian, and 3 for two exponential tails.
func (m moments) excessKurtosis() float64 {
	mean := m.mean()
	return ((m.fourths-4*mean*m.cubes+6*mean*mean*m.squares)/m.count-3*math.Pow(mean, 4))/math.Pow(m.sd(), 4) - 3
}

// gaussianEdges returns the edges of classes that would be equally likely for a Gaussian variable.
func (m moments) gaussianEdges(classes int) []float64 {
	edges := make([]float64, classes-1)
	for i := range edges {
		edges[i] = m.mean() + m.sd()*distuv.UnitNormal.Quantile(float64(i+1)/float64(classes))
	}
	return edges
}

const histogramBins = 49

// distribution is a histogram for each quarter. Values beyond it count in its total and its moments.
type distribution struct {
	low, perBin float64
	counts      [quarters][histogramBins]float64
	totals      [quarters]float64
	moments
}

func newDistribution(centre, halfWidth float64) *distribution {
	return &distribution{low: centre - halfWidth, perBin: histogramBins / (2 * halfWidth)}
}

func (d *distribution) add(quarter int, x float64) {
	d.moments.add(x)
	d.totals[quarter]++
	if bin := (x - d.low) * d.perBin; bin >= 0 && bin < histogramBins {
		d.counts[quarter][int(bin)]++
	}
}

func (d *distribution) density(bin int, p part) float64 {
	var count, total float64
	for q := range quarters {
		if p.has(q) {
			count, total = count+d.counts[q][bin], total+d.totals[q]
		}
	}
	return count / total * d.perBin
}

// panel draws the density beside a Gaussian of the same mean and variance.
func (d *distribution) panel(title, quantity string) figure.Panel {
	data := figure.Series{Name: "data", Style: figure.Points}
	lowest := math.Inf(1)
	for bin := range histogramBins {
		density := measure(func(p part) float64 { return d.density(bin, p) })
		data.AddSD(d.low+(float64(bin)+0.5)/d.perBin, density.value, density.sd)
		if density.value > 0 {
			lowest = min(lowest, density.value)
		}
	}
	gaussian := figure.Series{Name: "Gaussian", Style: figure.Dashed, Colour: figure.Red}
	for _, x := range floats.Span(make([]float64, 2*histogramBins), data.X[0], data.X[histogramBins-1]) {
		if density := (distuv.Normal{Mu: d.mean(), Sigma: d.sd()}).Prob(x); density > lowest/2 {
			gaussian.Add(x, density)
		}
	}
	return figure.Panel{
		Title: title, X: figure.Axis{Label: quantity}, Y: figure.Axis{Label: "Probability density", Log: true},
		Series: []figure.Series{data, gaussian},
	}
}
