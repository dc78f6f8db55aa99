package field

import "math"

const (
	// The covariance of log light at a distance r is (2-broad)/u - broad*u, where
	// u*u is 1 + r*r/blurDeg2. It is smooth within the optics' blur, and beyond
	// that falls for ever, as in a natural scene with its 1/f spectrum.
	blurDeg2 = 2.4
	broad    = 0.35
	// Along a view's grain, squared distances shrink to as little as this share.
	minAlong = 0.2
	// slopeShare is how much the view's overall slope adds to its contrast, and
	// noiseShare how much of the noise is taken off.
	slopeShare = 0.5
	noiseShare = 0.3
	// misfit is the share of the contrast that no smooth process explains, such as
	// the smear within a view. gainMisfit is the s.d. of a gain however
	// well it is known, and gainShare of its remaining variance is added.
	misfit     = 6e-4
	gainMisfit = 2.4e-3
	gainShare  = 0.2

	// A view is blank if its contrast is within blankMargin of what the pixels'
	// gains and noise would give, and its changes are within that of the noise.
	// blankNoise is about the share of the noise that the contrast still holds.
	blankMargin = 2.4
	blankNoise  = 0.7
	// The whole eye measures a slope far better than a site does, so a view is not
	// blank if its squared slope passes blankSlope of a pixel's variance.
	blankSlope = 0.05
)

// kernel is the covariance of log light between samples, over the view's contrast.
type kernel struct {
	contrast   float64
	xx, xy, yy float64 // the metric, stretched along the grain
	noise      float64 // variance of a sample from one frame
	gain       float64 // covariance of samples from the same pixel
}

// newKernel returns the kernel for a view of so many frames, and false if it is blank.
func newKernel(t *texture, n *noise, g *gains, frames float64) (kernel, bool) {
	noise, gain := n.variance/frames, gainMisfit*gainMisfit
	slope := square(t.slope.x) + square(t.slope.y)
	contrast := t.roughness + slopeShare*slope - noiseShare*noise
	blank := contrast < blankMargin*(g.doubt+gain+blankNoise*noise) && n.change < blankMargin*noise &&
		slope < blankSlope*(g.doubt+gain+noise)
	if blank || !n.known() || !(contrast > noise/100) {
		return kernel{}, false
	}
	along := minAlong + (1-minAlong)*min(t.along/t.across, 1)
	x, y := t.normal.x, t.normal.y
	return kernel{
		contrast: contrast,
		xx:       (x*x + along*y*y) / blurDeg2,
		xy:       (1 - along) * x * y / blurDeg2,
		yy:       (y*y + along*x*x) / blurDeg2,
		noise:    n.variance / contrast,
		gain:     (gain + gainShare*g.meanVariance) / contrast,
	}, true
}

// at returns the scene's covariance at an offset in degrees, less that at none,
// and how steeply it falls with the offset.
func (k *kernel) at(x, y float64) (covariance float64, fall gradient) {
	mx, my := k.xx*x+k.xy*y, k.xy*x+k.yy*y
	u := math.Sqrt(1 + x*mx + y*my)
	v := 1 / u
	steepness := v * (broad + (2-broad)*v*v)
	return (2-broad)*(v-1) - broad*(u-1), gradient{steepness * mx, steepness * my}
}

// level returns a variance for the unknown mean of the scene, which dwarfs the others.
func (k *kernel) level() float64 { return 30 * (1 + k.noise + k.gain) }
