package field

import (
	"math"

	"github.com/ommatid/ommatid/gyro"
)

const (
	// keptViews reach back about two pixel spacings, to where a second neighbour looked.
	keptViews = 7
	// Views are averaged while they lie within mergeDeg and mergeS of their mean.
	mergeDeg = 0.3
	mergeS   = 0.05
	// A degree of roll counts as rimPerRoll: the outermost pixels move by 0.1, and
	// the stencil makes no allowance for that smear.
	rimPerRoll = 0.18

	axes   = gyro.Axes
	radian = math.Pi / 180
)

// window is the estimator's memory: the last few views, oldest first, and a
// belief about their poses. A view's pose is where the point now at the centre
// of the eye lay in it, rightward and upward, and its roll, in degrees. The two
// newest views are never merged, so their poses hold the rates and accelerations.
type window struct {
	belief
	views   [keptViews + 1]view
	n       int
	present view // what the poses are measured from
}

func (w *window) pose(view int) *[axes]float64 { return (*[axes]float64)(w.poses[axes*view:]) }

// push adds a view, of whose pose nothing is known yet.
func (w *window) push(v *view) {
	w.views[w.n] = *v
	w.n++
	w.grow()
}

// moveOn measures the older views, which were relative to the newest, from a
// new present that is elapsedS after it.
func (w *window) moveOn(elapsedS float64) {
	step := w.pose(w.n - 1)
	for v := range w.n - 1 {
		pose := w.pose(v)
		roll := pose[gyro.Roll] * radian
		pose[gyro.Yaw] += step[gyro.Yaw] - roll*step[gyro.Pitch]
		pose[gyro.Pitch] += step[gyro.Pitch] + roll*step[gyro.Yaw]
		pose[gyro.Roll] += step[gyro.Roll]
	}
	for v := range w.n {
		w.views[v].timeS -= elapsedS
	}
	w.addNewestToRest()
	w.thin()
}

// thin keeps the window short. The third newest view joins the one before it
// if they look the same way; otherwise the oldest view makes room.
func (w *window) thin() {
	if v := w.n - 3; v > 0 && w.alike(v-1, v) {
		w.average(v-1, v, w.views[v-1].absorb(&w.views[v]))
		w.drop(v)
	} else if w.n > keptViews || w.views[0].frames == 0 {
		w.drop(0)
	}
}

func (w *window) alike(older, newer int) bool {
	a, b := w.pose(older), w.pose(newer)
	apart := square(a[gyro.Yaw]-b[gyro.Yaw]) + square(a[gyro.Pitch]-b[gyro.Pitch]) + square(rimPerRoll*(a[gyro.Roll]-b[gyro.Roll]))
	return apart < mergeDeg*mergeDeg && w.views[newer].timeS-w.views[older].timeS < mergeS &&
		w.views[older].frames > 0 && w.views[newer].frames > 0
}

func (w *window) drop(view int) {
	w.marginalise(view)
	copy(w.views[view:], w.views[view+1:w.n])
	w.n--
}

// forgetPictures keeps the motion, and none of the scene.
func (w *window) forgetPictures() {
	for w.n > 2 {
		w.drop(0)
	}
	w.views[0].frames, w.views[1].frames = 0, 0
}

// derivatives returns the weights that turn the two newest poses into the
// present rate and acceleration: those of a parabola through them.
func (w *window) derivatives() (rate, acceleration [2]float64) {
	far, near := -w.views[w.n-2].timeS, -w.views[w.n-1].timeS
	scale := 1 / (near * far * (far - near))
	return [2]float64{near * near * scale, -far * far * scale}, [2]float64{2 * near * scale, -2 * far * scale}
}

// weigh returns a weighted sum of the last two poses in a list.
func weigh(weights [2]float64, poses []float64) (sum gyro.Rates) {
	last := poses[len(poses)-2*axes:]
	for axis := range sum {
		sum[axis] = weights[0]*last[axis] + weights[1]*last[axes+axis]
	}
	return sum
}
