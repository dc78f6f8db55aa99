package field

import (
	"math"

	"github.com/ommatid/ommatid/photodiode"
)

const (
	// sceneRate is the newest view's share in the running statistics of noise and texture.
	sceneRate = 0.14
	// A view counts as at most noiseRise times the noise so far, since a jolt looks like noise.
	noiseRise = 1.9
	// The noise is at most noiseFall times what the newest view shows, and noiseLimit times its error.
	noiseFall  = 4
	noiseLimit = 1
	// A cut shows cutNoise times the noise so far. So may a sudden turn, but a cut
	// also changes the view's mean by cutLevel, or its variance by cutSpread times.
	cutNoise  = 20
	cutLevel  = 0.7
	cutSpread = 4
	// settleRate is the newest view's share in the picture that changes are measured from.
	settleRate = 0.08
	// flickerRate is its share in the variance of the lighting, which also follows a jump at once.
	flickerRate = 0.05

	// minNoise is an s.d. below any real pixel's, which keeps noiseless input from dividing by zero.
	minNoise = 1e-4
	// absToSD turns a Gaussian's mean absolute value, which outliers sway less, into its s.d.
	absToSD = 1.2533
)

// noise measures how log light varies in time. The optics make a pixel's
// signal smooth, so what a parabola through its last three values misses is noise.
type noise struct {
	recent  [3]view // newest first; timeS is the time since the one before
	settled image
	views   int

	variance float64 // of one pixel in one frame
	flicker  float64 // variance of the jumps that all pixels share
	change   float64 // variance of the pixels about their settled values
}

func (n *noise) known() bool { return n.views > len(n.recent) }

// observe takes the mean of some frames, and reports a cut to another scene or to darkness.
func (n *noise) observe(log *image, frames, elapsedS float64) (cut bool) {
	if n.views++; n.known() {
		fresh := n.surprise(log, frames, elapsedS)
		switch {
		case n.views == len(n.recent)+1:
			n.variance = fresh
		case fresh > cutNoise*n.variance && unlike(log, &n.recent[0].log):
			// This view may straddle the cut, so the next is the first.
			*n = noise{}
			return true
		default:
			n.variance = min(n.variance+sceneRate*(min(fresh, noiseRise*n.variance)-n.variance), noiseFall*fresh)
		}
	}
	if n.views == 1 {
		n.settled = *log
	}
	var drifts image
	for i, x := range log {
		drifts[i] = x - n.settled[i]
		n.settled[i] += settleRate * drifts[i]
	}
	_, spread := meanAndSpread(&drifts)
	n.change += sceneRate * (spread - n.change)
	n.recent[2], n.recent[1], n.recent[0] = n.recent[1], n.recent[0], view{log: *log, frames: frames, timeS: elapsedS}
	return false
}

// limit takes the mean error of a view's prediction, of which noise is a part.
// At speed that is the tighter bound, since a parabola then misses the signal too.
func (n *noise) limit(meanError, frames float64) {
	n.variance = min(n.variance, noiseLimit*frames*square(absToSD*meanError)+minNoise*minNoise)
}

// surprise returns the noise variance that one view shows, and updates the flicker.
func (n *noise) surprise(log *image, frames, elapsedS float64) float64 {
	a, b, c := &n.recent[0], &n.recent[1], &n.recent[2]
	ta, tb, tc := elapsedS, elapsedS+a.timeS, elapsedS+a.timeS+b.timeS
	wa, wb, wc := tb*tc/((tb-ta)*(tc-ta)), ta*tc/((ta-tb)*(tc-tb)), ta*tb/((ta-tc)*(tb-tc))
	var misses image
	for i, x := range log {
		misses[i] = x - wa*a.log[i] - wb*b.log[i] - wc*c.log[i]
	}
	common, spread := meanAndSpread(&misses)
	const chance = 4.0 / photodiode.Pixels // of the spread, that the mean of independent misses stays within
	excess := common*common - chance*spread
	n.flicker = max(n.flicker+flickerRate*(excess-n.flicker), 2*flickerRate*excess)
	return spread/(1/frames+wa*wa/a.frames+wb*wb/b.frames+wc*wc/c.frames) + minNoise*minNoise
}

func unlike(a, b *image) bool {
	meanA, spreadA := meanAndSpread(a)
	meanB, spreadB := meanAndSpread(b)
	return math.Abs(meanA-meanB) > cutLevel || max(spreadA, spreadB) > cutSpread*min(spreadA, spreadB)
}

// meanAndSpread returns an image's mean, and a robust estimate of its variance.
func meanAndSpread(values *image) (mean, spread float64) {
	for _, x := range values {
		mean += x
	}
	mean /= photodiode.Pixels
	for _, x := range values {
		spread += math.Abs(x - mean)
	}
	return mean, square(absToSD * spread / photodiode.Pixels)
}
