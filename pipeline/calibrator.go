// Package pipeline turns frames into calibrated light, features and estimates.
// Live, replayed and offline work all run the same deterministic Processor.
package pipeline

import (
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

// Observation is one calibrated frame.
type Observation struct {
	Seq     uint64
	Trigger time.Duration
	Image   photodiode.Image
	Gyro    gyro.Reading
}

// Calibrator turns samples into observations.
type Calibrator struct {
	photodiodes *photodiode.Corrector
	gyro        *gyro.Corrector
	gyroLag     time.Duration
	deskewer    *deskewer // nil if every photodiode has the same delay
}

// NewCalibrator returns a calibrator for a stream with this layout and a valid calibration.
func NewCalibrator(layout *daq.Layout, set calibration.Set) *Calibrator {
	c := &Calibrator{photodiodes: set.Photodiodes.Corrector(), gyro: set.Gyro.Corrector()}
	imageDelayUs := imageDelayUs(layout)
	c.deskewer = newDeskewer(layout, imageDelayUs)
	lagUs := layout.Channels[daq.FirstGyro].DelayUs - imageDelayUs
	if set.Gyro.LagMs != nil {
		lagUs += *set.Gyro.LagMs * 1000
	}
	c.gyroLag = time.Duration(lagUs * float64(time.Microsecond))
	return c
}

// GyroLag is how much later than the image the gyro shows the same instant.
func (c *Calibrator) GyroLag() time.Duration { return c.gyroLag }

// Calibrate takes the next sample. It leaves the gyro's lag in: removing it
// means waiting for later frames, which is an Aligner's job.
func (c *Calibrator) Calibrate(dst *Observation, s *daq.Sample) {
	if c.deskewer != nil {
		s = c.deskewer.even(s)
	}
	dst.Seq, dst.Trigger = s.Seq, s.Trigger
	c.photodiodes.Correct(&dst.Image, (*[photodiode.Pixels]float64)(s.Values[:]), photodiode.Set(s.Bad))
	wired := gyro.Reading{Rates: gyro.Rates(s.Values[daq.FirstGyro:])}
	for axis := range gyro.Axes {
		wired.Valid[axis] = !s.Bad.Has(daq.FirstGyro + axis)
	}
	dst.Gyro = c.gyro.Correct(wired)
}
