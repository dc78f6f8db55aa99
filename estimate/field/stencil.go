package field

import (
	"math"

	"github.com/ommatid/ommatid/photodiode"
)

var (
	stencilSize = 14.0
	apartDeg    = 0.35
	reachDeg2   = 3.2
	farPenalty  = 0.0
	broad       = 0.7
)

const maxSamples = 24

// sample is an earlier look at the scene near the point that a pixel sees now.
type sample struct {
	view  int
	shift int     // from the pixel to the one that took the sample
	x, y  float64 // from the point, in degrees
}

// stencil predicts a pixel's present value from earlier samples. The lattice
// moves as one, so the same samples and weights serve every pixel.
type stencil struct {
	samples [maxSamples + 1]sample
	n       int
	pixels  photodiode.Set // those that have all the samples
	// weights holds the samples' weights in row 0, then their derivatives with
	// respect to each view's rightward and upward pose.
	weights  matrix
	variance float64 // of the prediction's error, over the contrast

	covariance cholesky
	pulls      [maxSamples + 1][maxSamples + 1][2]float64
}

// choose picks the pixel's own last two values, then the nearest other samples
// that do not repeat one already chosen.
func (s *stencil) choose(w *window) {
	var candidates [maxViews * shiftCount]struct {
		cost        float32
		view, shift uint8
	}
	count := 0
	s.n, s.pixels = 0, photodiode.AllPixels
	for v := w.n - 1; v >= 0; v-- {
		if w.views[v].frames == 0 {
			continue
		}
		pose := w.pose(v)
		for i := range shifts {
			distance := square(shifts[i].RightDeg-pose[0]) + square(shifts[i].UpDeg-pose[1])
			if i == 0 && v >= w.n-2 {
				s.add(sample{v, 0, -pose[0], -pose[1]})
			} else if distance < reachDeg2 {
				cost := float32(distance + farPenalty*(square(shifts[i].RightDeg)+square(shifts[i].UpDeg)))
				at := count
				for ; at > 0 && candidates[at-1].cost > cost; at-- {
					candidates[at] = candidates[at-1]
				}
				candidates[at].cost, candidates[at].view, candidates[at].shift = cost, uint8(v), uint8(i)
				count++
			}
		}
	}
	for _, c := range candidates[:count] {
		pose, shift := w.pose(int(c.view)), &shifts[c.shift]
		next := sample{int(c.view), int(c.shift), shift.RightDeg - pose[0], shift.UpDeg - pose[1]}
		if !s.repeats(next, w) {
			if s.add(next); s.n == int(stencilSize) {
				break
			}
		}
	}
}

func (s *stencil) add(next sample) {
	s.samples[s.n] = next
	s.n++
	s.pixels &= shifts[next.shift].from
}

// repeats reports whether a chosen sample lies at nearly the same point. A mean
// of frames never repeats a single one, which is noisier.
func (s *stencil) repeats(next sample, w *window) bool {
	for _, old := range s.samples[:s.n] {
		if square(old.x-next.x)+square(old.y-next.y) < apartDeg*apartDeg && (next.view >= w.n-2 || old.view < w.n-2) {
			return true
		}
	}
	return false
}

// solve finds the Gaussian process's weights, and how they change as each view moves.
func (s *stencil) solve(w *window, k *kernel) bool {
	n := s.n
	s.samples[n] = sample{view: w.n}
	c := &s.covariance.l
	level := 30 * (1 + k.noise + k.gain + square(k.slope[0]) + square(k.slope[1]))
	for i, a := range s.samples[:n+1] {
		ta := k.slope[0]*a.x + k.slope[1]*a.y
		for j, b := range s.samples[:i] {
			x, y := a.x-b.x, a.y-b.y
			mx, my := k.xx*x+k.xy*y, k.xy*x+k.yy*y
			spread := 1 + x*mx + y*my
			tb := k.slope[0]*b.x + k.slope[1]*b.y
			root := math.Sqrt(spread)
			inverse := 1 / root
			c[i][j] = level + (2-broad)*(inverse-1) - broad*(root-1) + ta*tb
			if a.shift == b.shift {
				c[i][j] += k.gain
			}
			pull := inverse * (broad + (2-broad)*inverse*inverse)
			s.pulls[i][j] = [2]float64{pull*mx + (ta-tb)*k.slope[0], pull*my + (ta-tb)*k.slope[1]}
		}
		frames := w.present.frames
		if i < n {
			frames = w.views[a.view].frames
		}
		c[i][i] = level + ta*ta + k.gain + misfit + k.noise/frames
	}
	weights := &s.weights[0]
	copy(weights[:n], c[n][:n])
	if !s.covariance.factor(n + 1) {
		return false
	}
	s.variance = 1 / square(c[n][n])
	s.covariance.n = n
	s.covariance.solveOne(weights)
	weights[n] = -1

	slopes := s.weights[1 : 1+2*(w.n+1)]
	for i := range slopes {
		clear(slopes[i][:n+1])
	}
	for i, a := range s.samples[:n+1] {
		for j, b := range s.samples[:i] {
			if a.view == b.view {
				continue
			}
			x, y := s.pulls[i][j][0], s.pulls[i][j][1]
			xi, yi, xj, yj := x*weights[j], y*weights[j], x*weights[i], y*weights[i]
			own, other := (*[2]vector)(slopes[2*a.view:]), (*[2]vector)(slopes[2*b.view:])
			own[0][i], own[1][i], own[0][j], own[1][j] = own[0][i]-xi, own[1][i]-yi, own[0][j]-xj, own[1][j]-yj
			other[0][i], other[1][i], other[0][j], other[1][j] = other[0][i]+xi, other[1][i]+yi, other[0][j]+xj, other[1][j]+yj
		}
	}
	s.covariance.solve(s.weights[1:], 2*w.n)
	return true
}
