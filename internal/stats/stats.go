// Package stats holds the few statistics that gonum has only for sorted or stored data.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Median returns the middle value, or the upper of the two. There must be at least one.
func Median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// Quantile returns the least value that is no smaller than the share p of them. There must be at least one.
func Quantile(p float64, values []float64) float64 {
	return stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

// Moments is a running mean and variance, by Welford's method. Its zero value is ready to use.
type Moments struct {
	Count, Mean float64
	squares     float64
}

// Add takes one value.
func (m *Moments) Add(x float64) {
	m.Count++
	change := x - m.Mean
	m.Mean += change / m.Count
	m.squares += change * (x - m.Mean)
}

// SD returns the sample standard deviation, which is 0 for fewer than two values.
func (m *Moments) SD() float64 { return math.Sqrt(m.squares / max(1, m.Count-1)) }
