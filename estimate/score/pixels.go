package score

import (
	"math"

	"github.com/ommatid/ommatid/photodiode"
)

const (
	// A sixth difference in time all but removes the scene, which the optics
	// make smooth, and multiplies white noise's variance by 12 choose 6.
	order, orderGain = 6, 924
	blockFrames      = 64
	// Of every blocksPerPick, only the block with the least motion counts.
	blocksPerPick = 16
	memoryPicks   = 10
)

// PixelNoise measures each pixel's mean light and its noise while the rig moves.
// It allocates nothing, and its zero value is ready to use.
type PixelNoise struct {
	seq         uint64
	differences [photodiode.Pixels][order]float64
	frames      int // in the block
	blocks      int // since the last pick

	block, calmest  pixelBlock
	light, variance [photodiode.Pixels]float64 // decaying sums over the picks
	picks           [photodiode.Pixels]float64
}

type pixelBlock struct {
	light, firstSquares, lastSquares [photodiode.Pixels]float64
	bad                              photodiode.Set
	motion                           float64
}

// Add takes the image of frame seq.
func (p *PixelNoise) Add(seq uint64, image *photodiode.Image) {
	if seq != p.seq+1 {
		p.frames, p.block = 0, pixelBlock{}
	}
	p.seq = seq
	p.block.bad |= image.Bad
	for i := range photodiode.Pixels {
		value, previous := image.Light[i], &p.differences[i]
		for k := range previous {
			value, previous[k] = value-previous[k], value
		}
		if p.frames >= order { // by now the differences reach no frame before the block
			p.block.light[i] += image.Light[i]
			p.block.firstSquares[i] += previous[1] * previous[1]
			p.block.lastSquares[i] += value * value
		}
	}
	if p.frames++; p.frames == blockFrames {
		p.closeBlock()
	}
}

// closeBlock judges motion by all pixels together, so that picking the calmest
// block does not pick any one pixel's lucky noise.
func (p *PixelNoise) closeBlock() {
	b := &p.block
	var pixels float64
	for i, last := range b.lastSquares {
		if last > 0 && !b.bad.Has(i) {
			b.motion += math.Log(b.firstSquares[i] / last)
			pixels++
		}
	}
	if b.motion /= pixels; p.blocks == 0 || b.motion < p.calmest.motion || math.IsNaN(p.calmest.motion) {
		p.calmest = *b
	}
	p.frames, p.block = 0, pixelBlock{}
	if p.blocks++; p.blocks == blocksPerPick {
		p.blocks = 0
		p.pick(&p.calmest)
	}
}

func (p *PixelNoise) pick(b *pixelBlock) {
	const decay, frames = 1 - 1.0/memoryPicks, blockFrames - order
	for i := range photodiode.Pixels {
		p.light[i], p.variance[i], p.picks[i] = decay*p.light[i], decay*p.variance[i], decay*p.picks[i]
		if !b.bad.Has(i) {
			p.light[i] += b.light[i] / frames
			p.variance[i] += b.lastSquares[i] / frames / orderGain
			p.picks[i]++
		}
	}
}

// SNR returns a pixel's mean light over its noise s.d. It is NaN for a pixel
// that has long been bad, or that shows no noise at all.
func (p *PixelNoise) SNR(pixel int) float64 {
	if p.picks[pixel] < 0.5 || p.variance[pixel] == 0 {
		return math.NaN()
	}
	return max(0, p.light[pixel]) / math.Sqrt(p.variance[pixel]*p.picks[pixel])
}
