package field

import (
	"math"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

var (
	keptViews = 7.0
	mergeDeg  = 0.3
	mergeS    = 0.025
)

const (
	maxViews = 12
	axes     = gyro.Axes
	radian   = math.Pi / 180
	// rimPerRoll is how far a typical pixel moves for each degree of roll.
	rimPerRoll = 4 * radian
)

// image holds a number for each pixel.
type image = [photodiode.Pixels]float64

// view is a frame, or the mean of consecutive frames that looked the same way.
type view struct {
	log     image
	missing photodiode.Set // pixels whose values are filled in
	frames  float64        // 0 for a view that has a pose and no picture
	ageS    float64
}

// window is the estimator's memory: the last few views, oldest first, and a
// Gaussian belief about their poses. A view's pose is where the point now at
// the centre of the eye lay in it, rightward and upward, and its roll, in
// degrees. The two newest views are single frames, so their poses hold the rig's
// rates and accelerations.
type window struct {
	views   [maxViews]view
	n       int
	poses   vector // axes numbers for each view
	info    matrix // the inverse of the poses' covariance: its lower triangle
	present view   // the frame that the poses are measured from
}

func (w *window) pose(view int) *[axes]float64 { return (*[axes]float64)(w.poses[axes*view:]) }

// constrain adds the belief that a weighted sum of the three newest poses, on
// one axis, has the given variance about its current value.
func (w *window) constrain(axis int, weights []float64, variance float64) {
	first := axes*(w.n-len(weights)) + axis
	for i, a := range weights {
		for j, b := range weights[:i+1] {
			w.info[first+axes*i][first+axes*j] += a * b / variance
		}
	}
}

// push makes the present frame the newest view, with a pose of which nothing is known yet.
func (w *window) push() {
	w.views[w.n] = w.present
	for i := axes * w.n; i < axes*(w.n+1); i++ {
		clear(w.info[i][:i+1])
	}
	w.n++
}

// rebase measures the older poses, which were relative to the newest view,
// from a new present that is elapsedS after it.
func (w *window) rebase(elapsedS float64) {
	newest := w.n - 1
	step := *w.pose(newest)
	for v := range newest {
		pose := w.pose(v)
		roll := pose[gyro.Roll] * radian
		pose[gyro.Yaw] += step[gyro.Yaw] - roll*step[gyro.Pitch]
		pose[gyro.Pitch] += step[gyro.Pitch] + roll*step[gyro.Yaw]
		pose[gyro.Roll] += step[gyro.Roll]
	}
	for v := range w.n {
		w.views[v].ageS += elapsedS
	}

	// Each old pose is its new one less the step. Substitute that in the quadratic form.
	old := axes * newest
	var sums [axes]vector
	for i := range old {
		row, own := &w.info[i], &sums[i%axes]
		addScaled(own[:i], 1, row[:])
		for axis := range axes {
			for j := axis; j <= i; j += axes {
				sums[axis][i] += row[j]
			}
		}
	}
	for a := range axes {
		for b := range a + 1 {
			for j := 0; j < old; j += axes {
				w.info[old+a][old+b] += sums[a][j+b] - w.info[old+a][j+b] - w.info[old+b][j+a]
			}
		}
	}
	for a := range axes {
		addScaled(w.info[old+a][:old], -1, sums[a][:])
	}
}

// thin keeps the window short. The third newest view joins the one before it
// if they look the same way; otherwise the oldest view makes room.
func (w *window) thin() {
	if v := w.n - 3; v > 0 && w.alike(v-1, v) {
		w.merge(v-1, v)
	} else if w.n > int(keptViews) || w.views[0].frames == 0 {
		w.drop(0)
	}
}

func (w *window) alike(older, newer int) bool {
	a, b := w.pose(older), w.pose(newer)
	apart := square(a[gyro.Yaw]-b[gyro.Yaw]) + square(a[gyro.Pitch]-b[gyro.Pitch]) + square(rimPerRoll*(a[gyro.Roll]-b[gyro.Roll]))
	return apart < mergeDeg*mergeDeg && w.views[older].ageS-w.views[newer].ageS < mergeS &&
		w.views[older].frames > 0 && w.views[newer].frames > 0
}

// merge averages a view, and its pose, into the one before it.
func (w *window) merge(into, from int) {
	mean, next := &w.views[into], &w.views[from]
	mean.frames += next.frames
	share := next.frames / mean.frames
	for i := range mean.log {
		mean.log[i] += share * (next.log[i] - mean.log[i])
	}
	mean.missing |= next.missing
	mean.ageS += share * (next.ageS - mean.ageS)

	// The old mean is (new mean - share * pose) / (1 - share).
	grow := 1 / (1 - share)
	for axis := range axes {
		m, p := axes*into+axis, axes*from+axis
		w.poses[m] += share * (w.poses[p] - w.poses[m])
		mm, pm := w.info[m][m]*grow*grow, w.info[p][m]*grow
		for i := range axes * w.n {
			if i != m && i != p {
				*w.at(i, m) *= grow
				*w.at(i, p) -= share * *w.at(i, m)
			}
		}
		w.info[m][m], w.info[p][m] = mm, pm-share*mm
		w.info[p][p] += share * (share*mm - 2*pm)
	}
	w.drop(from)
}

// at returns an element of the symmetric information matrix.
func (w *window) at(i, j int) *float64 { return &w.info[max(i, j)][min(i, j)] }

// drop forgets a view, and keeps what it told about the other poses.
func (w *window) drop(view int) {
	first, size := axes*view, axes*w.n
	// The Schur complement subtracts the outer products of these columns.
	var columns [axes]vector
	for a := range axes {
		column := columns[a][:size]
		for i := range column {
			column[i] = *w.at(i, first+a)
		}
		for b := range a {
			addScaled(column, -columns[b][first+a], columns[b][:])
		}
		scale := 1 / math.Sqrt(column[first+a])
		for i := range column {
			column[i] *= scale
		}
	}
	x, y, z := &columns[0], &columns[1], &columns[2]
	for i := range size - axes {
		from := i
		if i >= first {
			from += axes
		}
		xi, yi, zi, src, dst := x[from], y[from], z[from], &w.info[from], &w.info[i]
		for j := range dst[:min(i+1, first)] {
			dst[j] = src[j] - xi*x[j] - yi*y[j] - zi*z[j]
		}
		for j := first + axes; j <= from; j++ {
			dst[j-axes] = src[j] - xi*x[j] - yi*y[j] - zi*z[j]
		}
	}
	copy(w.poses[first:], w.poses[first+axes:size])
	copy(w.views[view:], w.views[view+1:w.n])
	w.n--
}

// forgetPictures keeps the poses, and so the motion, but none of the scene.
func (w *window) forgetPictures() {
	for w.n > 2 {
		w.drop(0)
	}
	w.views[0].frames, w.views[1].frames, w.present.frames = 0, 0, 0
}
