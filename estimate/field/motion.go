package field

import (
	"math"

	"github.com/ommatid/ommatid/gyro"
)

// In the prior, each rate is white noise smoothed twice. Its power is scaled by
// an agitation, which follows the motion, and returns to 1 when nothing is seen.
const (
	// With an agitation of 1, the rates have these s.d.
	turnDps = 105
	rollDps = 55
	// These are the time constants of the smoothing.
	turnS = 0.037
	rollS = 0.035

	// The agitation of yaw and pitch is at least calmTurn. It rises with their
	// acceleration, and with the corrections to it over the last surpriseS.
	calmTurn         = 0.45
	accelerationGain = 0.3
	surpriseGain     = 1.5
	surpriseS        = 0.05
	// That of roll is at least calmRoll. It rises with roll, and a little with yaw and pitch.
	// Both also rise to 1 with the doubt about their rates: roll by rollDoubt of it.
	calmRoll  = 0.35
	rollGain  = 1.1
	turnGain  = 0.05
	rollDoubt = 0.3
	// Motion is rough past the first agitation, and the second is the limit.
	roughAgitation = 2.5
	maxAgitation   = 200

	// A jolt is a slip from the predicted pose, of the order of joltDps, that explains
	// joltShare of the squared error and exceeds joltVariances of the prior's.
	joltDps       = 70
	joltShare     = 0.5
	joltVariances = 9
	// joltMargin widens the variance allowed for a jolt, whose size is first read too low.
	joltMargin = 8

	// At the start, yaw and pitch and their accelerations have these s.d.
	startDps     = 350
	startDpsPerS = 3000
)

// priorDps holds the s.d. of each rate when nothing is seen.
var priorDps = gyro.Rates{turnDps, turnDps, rollDps}

// motion is the prior on how the poses follow each other.
type motion struct {
	turnAgitation, rollAgitation float64
	surprise                     float64 // the agitation that recent corrections call for
	jolt                         float64 // the agitation that the last step called for
	stepVariance                 float64 // of the last step in yaw or pitch
}

func (m *motion) rough() bool { return m.turnAgitation > roughAgitation }

// restart leaves two poses in the window, which hold a belief about the rates.
func (m *motion) restart(w *window, rates gyro.Rates, sdDps, periodS float64) {
	m.turnAgitation, m.rollAgitation = 1, 1
	w.n, w.size = 0, 0
	for v, timeS := range [2]float64{-2 * periodS, -periodS} {
		w.push(&view{timeS: timeS})
		for axis, rate := range rates {
			w.pose(v)[axis] = rate * timeS
		}
	}
	rate, acceleration := w.derivatives()
	for axis, prior := range priorDps {
		w.constrain(axis, rate[:], square(sdDps*prior/turnDps))
		w.constrain(axis, acceleration[:], square(startDpsPerS*prior/turnDps))
	}
}

// advance adds the present view to the window, and moves the present on by elapsedS.
func (m *motion) advance(w *window, elapsedS float64) {
	farS, nearS := -w.views[w.n-2].timeS, -w.views[w.n-1].timeS
	w.push(&w.present)
	// predict extrapolates the mean rates of the last two steps to the middle of this one.
	predict := func(smoothS, agitation float64, on ...gyro.Axis) (variance float64) {
		back, ahead := farS/2/smoothS, (nearS+elapsedS)/2/smoothS
		reach, decay := ahead/back, math.Exp(-ahead)
		last, earlier := decay*(1+reach)/nearS, decay*reach*math.Exp(-back)/(farS-nearS)
		weights := [3]float64{earlier * elapsedS, -(last + earlier) * elapsedS, 1}
		growth := 4 * agitation * ahead * ahead * ahead
		for _, axis := range on {
			w.pose(w.n - 1)[axis] = -weights[0]*w.pose(w.n - 3)[axis] - weights[1]*w.pose(w.n - 2)[axis]
			variance = square(priorDps[axis]*elapsedS) * growth / (1 + growth)
			w.constrain(int(axis), weights[:], variance)
		}
		return variance
	}
	m.stepVariance = predict(turnS, m.turnAgitation, gyro.Yaw, gyro.Pitch)
	predict(rollS, m.rollAgitation, gyro.Roll)
	m.jolt = 0
	w.moveOn(elapsedS)
}

// allowForJolt gives the prior heavy tails: if the view has slipped further
// than the last step allowed, that step is given the variance that it needed.
func (m *motion) allowForJolt(w *window, match *match, elapsedS float64) {
	slipDeg, explained := match.slip(w.size, square(joltDps*elapsedS))
	if excess := slipDeg*slipDeg - joltVariances*m.stepVariance; excess > 0 && explained > joltShare {
		w.loosen(int(gyro.Yaw), joltMargin*excess)
		w.loosen(int(gyro.Pitch), joltMargin*excess)
		m.jolt = m.turnAgitation * excess / m.stepVariance
	}
}

// adapt sets the agitation for the next step.
func (m *motion) adapt(w *window, correction []float64, r *readout, elapsedS float64) {
	_, acceleration := w.derivatives()
	// The power of the noise that would change the acceleration as this correction did.
	power := turnSquared(weigh(acceleration, correction)) / 2 / elapsedS
	surprise := power / (4 * turnDps * turnDps / (turnS * turnS * turnS))
	m.surprise += min(elapsedS/surpriseS, 1) * (min(surpriseGain*surprise, maxAgitation) - m.surprise)

	turn := min(calmTurn+turnSquared(r.SD)/square(turnDps), 1) + accelerationGain*turnSquared(r.acceleration)*square(turnS/turnDps)
	m.turnAgitation = min(turn+m.surprise+m.jolt, maxAgitation)

	roll := min(calmRoll+rollDoubt*square(r.SD[gyro.Roll]/rollDps), 1)
	if !r.Valid[gyro.Yaw] && !r.Valid[gyro.Pitch] {
		roll = 1
	}
	m.rollAgitation = min(roll+rollGain*square(r.Rates[gyro.Roll]/rollDps)+turnGain*turnSquared(r.Rates)/square(turnDps), maxAgitation)
}

// turnSquared returns the squared length of the yaw and pitch part.
func turnSquared(r gyro.Rates) float64 { return square(r[gyro.Yaw]) + square(r[gyro.Pitch]) }
