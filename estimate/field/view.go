package field

import "github.com/ommatid/ommatid/photodiode"

// image holds a number for each pixel.
type image = [photodiode.Pixels]float64

// view is a frame, or the mean of consecutive frames that looked the same way.
type view struct {
	log     image
	missing photodiode.Set // pixels whose values are not measurements
	frames  float64        // 0 for a view that has a pose and no picture
	timeS   float64        // after the window's present, so negative for the views in it
}

// absorb averages another view into this one, and returns the other's share of the result.
func (v *view) absorb(other *view) float64 {
	v.frames += other.frames
	share := other.frames / v.frames
	for i := range v.log {
		v.log[i] += share * (other.log[i] - v.log[i])
	}
	v.missing |= other.missing
	v.timeS += share * (other.timeS - v.timeS)
	return share
}

// dim takes the same amount of log light from every pixel.
func (v *view) dim(by float64) {
	for i := range v.log {
		v.log[i] -= by
	}
}
