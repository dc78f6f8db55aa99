// Package wired reads a source by channel, as the rig is wired, for procedures that measure the wiring.
package wired

import (
	"context"
	"iter"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// Under returns a source with another calibration.
func Under(source pipeline.Source, set calibration.Set) pipeline.Source {
	return recalibrated{source, set}
}

type recalibrated struct {
	pipeline.Source
	set calibration.Set
}

func (r recalibrated) Calibration() calibration.Set { return r.set }

// Observations yields a source's frames with offsets and the gyro's scale corrected,
// but not order, gains, mounting or lag. It ends with an error if ctx does.
func Observations(ctx context.Context, source pipeline.Source) iter.Seq2[*pipeline.Observation, error] {
	known := source.Calibration()
	source = Under(source, calibration.Set{
		Photodiodes: photodiode.Calibration{DarkV: known.Photodiodes.DarkV},
		Gyro:        gyro.Calibration{BiasDPS: known.Gyro.BiasDPS, Scale: known.Gyro.Scale},
	})
	return func(yield func(*pipeline.Observation, error) bool) {
		for o, err := range pipeline.Observations(source) {
			if err == nil {
				err = ctx.Err()
			}
			if !yield(o, err) || err != nil {
				return
			}
		}
	}
}
