package field

import (
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

const (
	// A stencil has up to stencilSize samples, within reachDeg of its point and apartDeg from each other.
	stencilSize = 14
	reachDeg    = 2.2
	apartDeg    = 0.3
	// A sample counts as further by ageDeg2 for each second of its age, so that the fresher of two is taken.
	ageDeg2 = 2
	// Roll is treated to first order, so a view that has rolled is worth less. Its
	// samples count as further by rollDeg2 for each squared degree, and as noisier
	// by rollMisfit for each degree to the fourth.
	rollDeg2   = 0.03
	rollMisfit = 1e-3
)

// sample is an earlier look at the scene near the point that a pixel sees now.
type sample struct {
	view  int
	shift int     // from the pixel to the one that took the sample
	x, y  float64 // from the point, in degrees
}

// stencil predicts a pixel's present value from earlier samples. The lattice
// moves as one, so the same samples and weights serve every pixel.
type stencil struct {
	samples [stencilSize + 1]sample // the one after the last is the present value
	n       int
	pixels  photodiode.Set // those that have all the samples
	// weights holds the samples' weights in row 0, then their derivatives with
	// respect to each view's rightward and upward pose.
	weights  matrix
	variance float64 // of the prediction's error, over the contrast

	covariance cholesky
	falls      [stencilSize + 1][stencilSize + 1]gradient
}

// choose picks the pixel's own last two values, then the nearest other samples
// that do not repeat one already chosen.
func (s *stencil) choose(w *window) {
	s.n, s.pixels = 0, photodiode.AllPixels
	type candidate struct {
		distance    float32
		view, shift uint8
	}
	var nearest [3 * stencilSize]candidate
	count, reach := 0, reachDeg*reachDeg
	for v := w.n - 1; v >= 0; v-- {
		if w.views[v].frames == 0 {
			continue
		}
		stale := rollDeg2*square(w.pose(v)[gyro.Roll]) - ageDeg2*w.views[v].timeS
		for i := range shifts {
			next := sampleAt(w, v, i)
			distance := next.x*next.x + next.y*next.y
			if i == 0 && v >= w.n-2 {
				s.add(next)
			} else if distance < reach {
				// Insert it in order. The last place is for the one that falls off the end.
				at, c := count, candidate{float32(distance + stale), uint8(v), uint8(i)}
				for ; at > 0 && nearest[at-1].distance > c.distance; at-- {
					nearest[at] = nearest[at-1]
				}
				nearest[at], count = c, min(count+1, len(nearest)-1)
			}
		}
	}
	for _, c := range nearest[:count] {
		if next := sampleAt(w, int(c.view), int(c.shift)); !s.repeats(next, w.n-2) {
			if s.add(next); s.n == stencilSize {
				return
			}
		}
	}
}

func sampleAt(w *window, view, shift int) sample {
	pose := w.pose(view)
	return sample{view, shift, shifts[shift].RightDeg - pose[gyro.Yaw], shifts[shift].UpDeg - pose[gyro.Pitch]}
}

func (s *stencil) add(next sample) {
	s.samples[s.n] = next
	s.n++
	s.pixels &= shifts[next.shift].from
}

// repeats reports whether a chosen sample lies at nearly the same point. One
// from a merged view never repeats one from an unmerged view, which is noisier.
func (s *stencil) repeats(next sample, firstUnmerged int) bool {
	for _, old := range s.samples[:s.n] {
		if square(old.x-next.x)+square(old.y-next.y) < apartDeg*apartDeg && (next.view >= firstUnmerged || old.view < firstUnmerged) {
			return true
		}
	}
	return false
}

// solve finds the Gaussian process's weights and their derivatives. It reports
// false if the samples are too alike to solve for.
func (s *stencil) solve(w *window, k *kernel) bool {
	n, c, weights := s.n, &s.covariance.l, &s.weights[0]
	s.samples[n] = sample{view: w.n}
	level := k.level()
	for i, a := range s.samples[:n+1] {
		for j, b := range s.samples[:i] {
			c[i][j], s.falls[i][j] = k.at(a.x-b.x, a.y-b.y)
			if c[i][j] += level; a.shift == b.shift {
				c[i][j] += k.gain
			}
		}
		own := k.noise / w.present.frames
		if i < n {
			own = k.noise/w.views[a.view].frames + rollMisfit*square(square(w.pose(a.view)[gyro.Roll]))
		}
		c[i][i] = level + k.gain + misfit + own
	}
	copy(weights[:n], c[n][:n])
	if !s.covariance.factor(n + 1) {
		return false
	}
	// The factor's last pivot is the error's s.d., and the rest is the factor for the samples alone.
	s.variance, s.covariance.n = 1/square(c[n][n]), n
	s.covariance.solveOne(weights)
	weights[n] = -1
	s.differentiate(w.n)
	return true
}

// differentiate uses the fact that the covariance times the weights is zero for
// every sample. Moving a view changes the covariance, and the weights must undo that.
func (s *stencil) differentiate(views int) {
	weights, slopes := &s.weights[0], s.weights[1:1+2*(views+1)]
	for i := range slopes {
		clear(slopes[i][:s.n+1])
	}
	for i, a := range s.samples[:s.n+1] {
		for j, b := range s.samples[:i] {
			if a.view == b.view {
				continue
			}
			fall := s.falls[i][j]
			xi, yi, xj, yj := fall.x*weights[j], fall.y*weights[j], fall.x*weights[i], fall.y*weights[i]
			p, q := (*[2]vector)(slopes[2*a.view:]), (*[2]vector)(slopes[2*b.view:])
			p[0][i], p[1][i], p[0][j], p[1][j] = p[0][i]-xi, p[1][i]-yi, p[0][j]-xj, p[1][j]-yj
			q[0][i], q[1][i], q[0][j], q[1][j] = q[0][i]+xi, q[1][i]+yi, q[0][j]+xj, q[1][j]+yj
		}
	}
	s.covariance.solve(s.weights[1:], 2*views)
}
