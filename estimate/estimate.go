// Package estimate infers the rig's rotation from its images. Estimators are
// causal and never see the gyro, which only fits and scores them.
package estimate

import "github.com/ommatid/ommatid/gyro"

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
