package estimate

import "math"

// Bins is the number of bins along each axis of the local estimator's map.
const Bins = 2 * octaves << octaveBits

const (
	octaves    = 6 // on each side of zero
	octaveBits = 2 // four bins to an octave
)

// Binning divides a derivative's range into bins that are even near zero and
// widen in proportion further out, as suits a distribution with exponential
// tails. Unlike quantile bins they are known in advance, so the statistics of
// different walks add up. The outermost bins take everything beyond them.
type Binning struct{ perKnee float64 }

// The binnings of the rightward derivative, in 1/deg, and the time derivative, in 1/s.
var (
	SpaceBinning = Binning{perKnee: 1 / 0.03}
	TimeBinning  = Binning{perKnee: 1 / 3.0}
)

// Index returns the bin of x. A float's exponent and first mantissa bits are a
// piecewise-linear logarithm, so no search is needed.
func (b Binning) Index(x float64) int {
	outward := int(math.Float64bits(1+math.Abs(x)*b.perKnee)>>(52-octaveBits)) - 1023<<octaveBits
	negative := int(int64(math.Float64bits(x)) >> 63)
	return Bins/2 + (min(outward, Bins/2-1) ^ negative)
}

// Edge returns the lower edge of bin i, for i from 0 to Bins.
func (b Binning) Edge(i int) float64 {
	outward := max(i-Bins/2, Bins/2-i)
	edge := (math.Float64frombits(uint64(outward+1023<<octaveBits)<<(52-octaveBits)) - 1) / b.perKnee
	return math.Copysign(edge, float64(i-Bins/2))
}

// cell returns where a site's derivatives fall in a map.
func cell(f *Features, site int) int {
	return SpaceBinning.Index(f.RightPerDeg[site])*Bins + TimeBinning.Index(f.TimePerS[site])
}
