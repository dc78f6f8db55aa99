package field

import (
	"math"

	"github.com/ommatid/ommatid/gyro"
)

var (
	priorDps  = 200.0
	rollShare = 0.4
	smoothS   = 0.05
	startDps  = 300.0
	calm      = 1.0
	agileS    = 0.05
	agileK    = 0.0
	agileJ    = 0.0
)

// rateWeights returns the weights that turn the two newest poses into the
// present rate and acceleration: those of a parabola through them.
func (w *window) rateWeights() (rate, acceleration [2]float64) {
	far, near := w.views[w.n-2].ageS, w.views[w.n-1].ageS
	scale := 1 / (near * far * (far - near))
	return [2]float64{near * near * scale, -far * far * scale}, [2]float64{2 * near * scale, -2 * far * scale}
}

// weigh returns a weighted sum of the two newest poses.
func (w *window) weigh(weights [2]float64) (sum gyro.Rates) {
	far, near := w.pose(w.n-2), w.pose(w.n-1)
	for axis := range sum {
		sum[axis] = weights[0]*far[axis] + weights[1]*near[axis]
	}
	return sum
}

func axisShare(axis int) float64 { return [axes]float64{1, 1, rollShare}[axis] }

// restart empties the window, and believes only that the rates are roughly these.
func (w *window) restart(rates gyro.Rates, periodS float64) {
	w.n = 0
	w.present.frames = 0
	for v, ageS := range [2]float64{2 * periodS, periodS} {
		w.push()
		w.views[v].ageS = ageS
		for axis, rate := range rates {
			w.pose(v)[axis] = -rate * ageS
		}
	}
	rate, acceleration := w.rateWeights()
	for axis := range axes {
		w.constrain(axis, rate[:], square(startDps*axisShare(axis)))
		w.constrain(axis, acceleration[:], square(startDps*axisShare(axis)/smoothS))
	}
}

// advance moves the present on by elapsedS, by the prior: each rate is white
// noise smoothed twice over smoothS. Agitation scales the noise's power.
func (w *window) advance(elapsedS, agitation float64) {
	far, near := w.views[w.n-2].ageS, w.views[w.n-1].ageS
	// Extrapolate the mean rates of the last two steps to the middle of this one.
	backS, aheadS := far/2, (near+elapsedS)/2
	reach, decay := aheadS/backS, math.Exp(-aheadS/smoothS)
	last, earlier := decay*(1+reach)/near, decay*reach*math.Exp(-backS/smoothS)/(far-near)
	weights := [3]float64{earlier * elapsedS, -(last + earlier) * elapsedS, 1}
	growth := 4 * agitation * aheadS * square(aheadS) / (smoothS * smoothS * smoothS)

	step := w.weigh([2]float64{-weights[0], -weights[1]})
	w.push()
	*w.pose(w.n - 1) = step
	for axis := range axes {
		w.constrain(axis, weights[:], square(priorDps*axisShare(axis)*elapsedS)*growth/(1+growth))
	}
	w.rebase(elapsedS)
	w.thin()
}
