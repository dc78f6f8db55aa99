package field

import (
	"math"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/gyro"
)

const (
	// A carried rig also sways, which moves the image by about parallaxDps and
	// looks just like a turn. The allowance for it fades over restS as the image stops.
	parallaxDps = 5.5
	restS       = 0.3
	// The filter discounts its evidence for safety, so while it tracks, its
	// errors have only this share of the variance that it holds.
	trackingShare = 0.7
	// An axis is valid while the view shows something, and its s.d. is below this share of the prior's.
	validShare = 0.5
	// The filter is sure of yaw and pitch while their s.d. sum to less than this.
	sureDps = 100
)

// readout is the estimate at the window's present.
type readout struct {
	estimate.Estimate
	acceleration gyro.Rates // 0 for an axis that is not valid
	speedDps     float64    // of the image
	swayDps      float64    // the allowance for parallax
}

func unknown() readout { return readout{Estimate: estimate.Estimate{SD: priorDps}} }

// read takes the rates from the window. The length of unseen, from 0 to 1, says
// how far the motion in its direction is to be doubted.
func (r *readout) read(w *window, seen bool, unseen gyro.Rates, elapsedS float64) {
	rate, acceleration := w.derivatives()
	r.Rates, r.acceleration = weigh(rate, w.mean()), weigh(acceleration, w.mean())
	addScaled(r.Rates[:], -dot(r.Rates[:], unseen[:]), unseen[:])
	var doubts [axes]float64 // each variance, over the prior's
	for axis, prior := range priorDps {
		doubts[axis] = max(w.variance(axis, rate)/square(prior), square(unseen[axis]))
		if doubts[axis] > 1 {
			// After a restart or a jolt the filter is more open than the prior, which is then the better guess.
			r.Rates[axis] /= doubts[axis]
			doubts[axis] = 1
		}
	}
	r.speedDps = math.Sqrt(turnSquared(r.Rates))
	r.swayDps = max(min(r.speedDps, parallaxDps), r.swayDps*(1-elapsedS/restS))
	for axis, doubt := range doubts {
		doubt *= trackingShare + (1-trackingShare)*doubt
		r.SD[axis] = math.Sqrt(doubt*square(priorDps[axis]) + square(r.swayDps))
		if r.Valid[axis] = seen && doubt < validShare*validShare; !r.Valid[axis] {
			r.acceleration[axis] = 0
		}
	}
}

// after returns the estimate for a moment later.
func (r *readout) after(elapsedS float64) estimate.Estimate {
	e := r.Estimate
	addScaled(e.Rates[:], elapsedS, r.acceleration[:])
	return e
}

// topSpeed returns the most that the image may be moving, in deg/s.
func (r *readout) topSpeed() float64 { return r.speedDps + 2*r.SD[gyro.Yaw] }

func (r *readout) sure() bool { return r.SD[gyro.Yaw]+r.SD[gyro.Pitch] < sureDps }
