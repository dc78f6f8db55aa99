package estimate

import (
	"math"
	"math/bits"

	"github.com/ommatid/ommatid/photodiode"
)

const (
	// minContrast is the s.d. of log light that a blank wall shows through
	// pixels whose gains match to a percent.
	minContrast = 0.015
	// A view must vary between pixels by this many times their noise variance.
	minContrastToNoise = 2.5
	// maxJump is the change in mean log light, from one frame to the next, that
	// means a lens cap or a lamp and not motion.
	maxJump = math.Ln2
	// noiseFrames is the memory of the noise estimate.
	noiseFrames = 16
)

// viewMonitor tells a scene from darkness, a flat field or a sudden change of
// lighting. It works on log light, so it needs to know no unit.
type viewMonitor struct {
	log, step     [photodiode.Pixels]float64
	noiseVariance float64
}

// update reports whether the frame continues a view with something in it. The
// restarted pixels, which include the unusable ones, have no usable history.
func (v *viewMonitor) update(log *[photodiode.Pixels]float64, unusable, restarted photodiode.Set) bool {
	var sum, squares, steps, reversals float64
	for rest := uint64(restarted); rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros64(rest)
		if v.log[i] = log[i]; unusable.Has(i) { // take back what the next loop will add
			sum, squares = sum-log[i], squares-log[i]*log[i]
		}
	}
	for i := range photodiode.Pixels {
		x := log[i]
		step := x - v.log[i]
		sum, squares, steps, reversals = sum+x, squares+x*x, steps+step, reversals-step*v.step[i]
		v.log[i], v.step[i] = x, step
	}
	n := float64(photodiode.Pixels - unusable.Count())
	if n == 0 {
		return false
	}
	if math.Abs(steps) > maxJump*n {
		v.step, v.noiseVariance = [photodiode.Pixels]float64{}, 0
		return false
	}
	// White noise makes successive steps anticorrelated, by its variance. Motion does the opposite.
	v.noiseVariance += (max(reversals/n, 0) - v.noiseVariance) / noiseFrames
	variance := squares/n - sum*sum/(n*n)
	return variance > minContrast*minContrast && variance > minContrastToNoise*v.noiseVariance
}
