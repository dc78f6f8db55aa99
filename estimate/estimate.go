// Package estimate infers the rig's rotation from its images. Estimators are
// causal and never see the gyro, which only fits and scores them.
package estimate

import (
	"math"

	"github.com/ommatid/ommatid/gyro"
)

// Estimate is an estimator's answer for one frame. Its numbers are always finite.
type Estimate struct {
	Rates gyro.Rates
	// SD is each rate's standard deviation, for estimators that know it.
	SD gyro.Rates
	// Valid is false for an axis that the images do not tell. The rate is then
	// a guess, which tends to zero.
	Valid [gyro.Axes]bool
}

// Estimator follows a stream of frames. Update allocates nothing.
type Estimator interface {
	Update(*Features) Estimate
}

// maxYawDPS is beyond any rate that derivatives on this lattice can measure.
const maxYawDPS = 1000

// yawEstimate is the answer of an estimator that knows only yaw.
func yawEstimate(dps float64) Estimate {
	if !(math.Abs(dps) <= maxYawDPS) {
		return Estimate{}
	}
	return Estimate{Rates: gyro.Rates{gyro.Yaw: dps}, Valid: [gyro.Axes]bool{gyro.Yaw: true}}
}
