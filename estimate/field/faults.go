package field

import (
	"math"
	"slices"

	"github.com/ommatid/ommatid/photodiode"
)

const (
	// deadBelow is how much darker than its neighbours, in log light, a pixel
	// must be to count as dead. The optics blur too much for a scene to do that.
	deadBelow = 2.7
	// A pixel's bend is the change in its step from frame to frame. A spike, or a noisy
	// amplifier, bends it by more than wildBend plus wildUsual times the eye's recent
	// mean, in which the newest frame has bendRate, and by wildNear times any neighbour's.
	wildBend  = 0.02
	wildUsual = 4
	wildNear  = 12
	bendRate  = 0.3
	// A pixel stays suspect for suspectFor times as long as it has looked dead or wild,
	// up to suspectForS, so that it stays out while its neighbours hide the fault.
	suspectFor  = 3
	suspectForS = 2
	// stuckAfter is how far the other pixels must move, in log light, while one
	// repeats its value exactly, for it to count as stuck. A patch that repeats one
	// value is a clipped highlight, which moves with the scene and does no harm.
	stuckAfter = 1
)

// faults finds the pixels that carry no flag and yet do not follow the scene.
type faults struct {
	last, steps image
	idle        image // how far the eye has moved since each pixel did
	suspectS    image // how much longer each pixel stays suspect
	usualBend   float64
	suspect     photodiode.Set
	unusable    [2]photodiode.Set // in the last two frames
}

// find returns the unusable pixels, with the dead, the wild and the stuck ones added.
func (f *faults) find(log *image, unusable photodiode.Set, elapsedS float64) photodiode.Set {
	ignored := f.suspect | unusable
	unbent := unusable | f.unusable[0] | f.unusable[1] // a bend needs three good values
	var moved, bent float64
	var bends image
	var repeated, found photodiode.Set
	for i, x := range log {
		step := x - f.last[i]
		if !unbent.Has(i) {
			bends[i] = math.Abs(step - f.steps[i])
		}
		if f.steps[i] = step; !ignored.Has(i) {
			moved, bent = moved+math.Abs(step), bent+bends[i]
		}
		if step == 0 {
			repeated |= 1 << i
		}
	}
	moved /= photodiode.Pixels
	f.usualBend += bendRate * (bent/photodiode.Pixels - f.usualBend)
	for i := range log {
		f.suspectS[i] = max(f.suspectS[i]-elapsedS, 0)
		wild := bends[i] > wildBend+wildUsual*f.usualBend && bendsAlone(&bends, i, ignored)
		if !unusable.Has(i) && (wild || isHole(log, i, ignored)) {
			f.suspectS[i] = min(f.suspectS[i]+(1+suspectFor)*elapsedS, suspectForS)
		}
		if f.idle[i] += moved; !repeated.Has(i) {
			f.idle[i] = 0
		}
		if f.suspectS[i] > 0 || f.idle[i] > stuckAfter && !inPatch(log, i) {
			found |= 1 << i
		}
	}
	f.last, f.suspect, f.unusable = *log, found, [2]photodiode.Set{unusable, f.unusable[0]}
	return found | unusable
}

// bendsAlone reports whether a pixel bends far more than any of its neighbours.
func bendsAlone(bends *image, pixel int, ignored photodiode.Set) bool {
	return !slices.ContainsFunc(neighbours[pixel], func(n int) bool { return !ignored.Has(n) && wildNear*bends[n] > bends[pixel] })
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
