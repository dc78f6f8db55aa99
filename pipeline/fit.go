package pipeline

import (
	"errors"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/gyro"
)

// ErrNoGyro is the error for a source that cannot fit or score an estimator.
var ErrNoGyro = errors.New("it has no gyro yaw rate to learn from or to score against")

// Fit adds a walk to a fitter.
func Fit(fitter *estimate.Fitter, source Source) error {
	if !source.Layout().HasGyro() {
		return ErrNoGyro
	}
	extractor := estimate.NewExtractor(fitter.Settings(), source.Layout().RateHz)
	for o, err := range Observations(source) {
		if err != nil {
			return err
		}
		if features := extractor.Update(o.Seq, o.Trigger, &o.Image); o.Gyro.Valid[gyro.Yaw] {
			fitter.Add(features, o.Gyro.Rates[gyro.Yaw])
		} else {
			fitter.Skip()
		}
	}
	return nil
}
