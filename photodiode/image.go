package photodiode

import "math/bits"

// Image is what the eye sees in one frame.
type Image struct {
	// Light is linear, dark-subtracted and gain-corrected, in any unit.
	Light [Pixels]float64
	Bad   Set
}

// Set is a set of pixels or of sites.
type Set uint64

// AllPixels is the set of every pixel.
const AllPixels Set = 1<<Pixels - 1

// Has reports whether i is in the set.
func (s Set) Has(i int) bool { return s>>(i&63)&1 != 0 }

// Count returns the size of the set.
func (s Set) Count() int { return bits.OnesCount64(uint64(s)) }
