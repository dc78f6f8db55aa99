package field

import (
	"math"

	"github.com/ommatid/ommatid/photodiode"
)

const (
	// deadBelow is how much darker than its neighbours, in log light, a pixel
	// must be to count as dead. The optics blur too much for a scene to do that.
	deadBelow = 2.7
	// It stays suspect for deadFor times as long as it has looked dead, up to
	// deadForS, so that it stays out while its neighbours are dark too.
	deadFor  = 3
	deadForS = 2
	// stuckAfter is how far the other pixels must move, in log light, while one
	// repeats its value exactly, for it to count as stuck. A patch that repeats one
	// value is a clipped highlight, which moves with the scene and does no harm.
	stuckAfter = 1
)

// faults finds the pixels that carry no flag and yet do not follow the scene.
type faults struct {
	last    image
	idle    image // how far the eye has moved since each pixel did
	deadS   image // how much longer each pixel stays suspect
	suspect photodiode.Set
}

// find returns the unusable pixels, with the dead and the stuck ones added.
func (f *faults) find(log *image, unusable photodiode.Set, elapsedS float64) photodiode.Set {
	ignored := f.suspect | unusable
	var moved float64
	var repeated, found photodiode.Set
	for i, x := range log {
		if !ignored.Has(i) {
			moved += math.Abs(x - f.last[i])
		}
		if x == f.last[i] {
			repeated |= 1 << i
		}
	}
	moved /= photodiode.Pixels
	for i := range log {
		f.deadS[i] = max(f.deadS[i]-elapsedS, 0)
		if !unusable.Has(i) && isHole(log, i, ignored) {
			f.deadS[i] = min(f.deadS[i]+(1+deadFor)*elapsedS, deadForS)
		}
		if f.idle[i] += moved; !repeated.Has(i) {
			f.idle[i] = 0
		}
		if f.deadS[i] > 0 || f.idle[i] > stuckAfter && !inPatch(log, i) {
			found |= 1 << i
		}
	}
	f.last, f.suspect = *log, found
	return found | unusable
}

// inPatch reports whether at least two of a pixel's neighbours share its value.
func inPatch(log *image, pixel int) bool {
	same := 0
	for _, n := range neighbours[pixel] {
		if log[n] == log[pixel] {
			same++
		}
	}
	return same >= 2
}

// isHole reports whether a pixel is far darker than its neighbours. One may be
// as dark, since dead pixels can lie side by side.
func isHole(log *image, pixel int, ignored photodiode.Set) bool {
	var alike, brighter int
	for _, n := range neighbours[pixel] {
		switch {
		case ignored.Has(n):
		case log[n] > log[pixel]+deadBelow:
			brighter++
		case alike == 1:
			return false
		default:
			alike++
		}
	}
	return brighter > 2*alike
}

// fillIn gives each missing pixel the mean of its good neighbours, or failing that of the eye.
func fillIn(log *image, missing photodiode.Set) {
	if missing == 0 {
		return
	}
	var mean float64
	for i, x := range log {
		if !missing.Has(i) {
			mean += x
		}
	}
	mean /= float64(photodiode.Pixels - missing.Count())
	for i := range members(missing) {
		var sum, count float64
		for _, n := range neighbours[i] {
			if !missing.Has(n) {
				sum, count = sum+log[n], count+1
			}
		}
		if log[i] = mean; count > 0 {
			log[i] = sum / count
		}
	}
}
