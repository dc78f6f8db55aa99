package estimate

import "math"

// Bins is the number of bins along each axis of the local estimator's map.
const Bins = 2 * (1 + octaves) * octaveBins

const (
	octaves    = 6 // beyond the knee
	octaveBits = 2
	octaveBins = 1 << octaveBits
	// tailBits are those of a float64 that have no say in its bin.
	tailBits = 52 - octaveBits
)

// Binning divides a derivative's range into bins that are even up to a knee and
// then widen in proportion, as suits a distribution with exponential tails.
// Unlike quantile bins they are known in advance, so the statistics of different
// walks add up. The outermost bins take everything beyond them.
type Binning struct {
	knee float64
	// With a power of two for the knee, the edges are floats with short
	// mantissas, and a value's leading bits name its bin.
	byLeadingBits *[1 << (64 - tailBits)]uint8
}

// The binnings of the rightward derivative, in 1/deg, and the time derivative, in 1/s.
var (
	SpaceBinning = newBinning(1.0 / 32)
	TimeBinning  = newBinning(4)
)

func newBinning(knee float64) Binning {
	b := Binning{knee: knee, byLeadingBits: new([1 << (64 - tailBits)]uint8)}
	positive, negative := b.byLeadingBits[:len(b.byLeadingBits)/2], b.byLeadingBits[len(b.byLeadingBits)/2:]
	bin, edge := Bins/2, b.Edge(Bins/2+1)
	for leading := range positive {
		if bin < Bins-1 && math.Float64frombits(uint64(leading)<<tailBits) >= edge {
			bin, edge = bin+1, b.Edge(bin+2)
		}
		positive[leading], negative[leading] = uint8(bin), uint8(Bins-1-bin)
	}
	return b
}

// Index returns the bin of x.
func (b Binning) Index(x float64) int { return int(b.byLeadingBits[math.Float64bits(x)>>tailBits]) }

// Edge returns the lower edge of bin i, for i from 0 to Bins.
func (b Binning) Edge(i int) float64 {
	outward := max(i-Bins/2, Bins/2-i)
	edge := float64(outward) / octaveBins
	if outward > octaveBins {
		edge = math.Ldexp(1+float64(outward%octaveBins)/octaveBins, outward/octaveBins-1)
	}
	return math.Copysign(edge*b.knee, float64(i-Bins/2))
}

// cell returns where a site's derivatives fall in a map.
func cell(f *Features, site int) int {
	return SpaceBinning.Index(f.RightPerDeg[site])*Bins + TimeBinning.Index(f.TimePerS[site])
}
