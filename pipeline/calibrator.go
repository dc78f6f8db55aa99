// Package pipeline turns frames into calibrated light, features and estimates.
// Live, replayed and offline work all run the same deterministic Processor.
package pipeline

import (
	"math"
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

	// Photodiodes on faster chips are interpolated back to the instant that the
	// slowest one shows: holdBack is each one's weight on the previous frame.
	holdBack         [photodiode.Pixels]float64
	skewed           daq.Mask
	previous, evened daq.Sample
}

// NewCalibrator returns a calibrator for a stream with this layout and a valid calibration.
func NewCalibrator(layout *daq.Layout, set calibration.Set) *Calibrator {
	c := &Calibrator{photodiodes: set.Photodiodes.Corrector(), gyro: set.Gyro.Corrector()}
	c.previous.Bad = ^daq.Mask(0)

	imageDelayUs := math.Inf(-1)
	for _, channel := range layout.Channels[:daq.FirstGyro] {
		imageDelayUs = max(imageDelayUs, channel.DelayUs)
	}
	for i, channel := range layout.Channels[:daq.FirstGyro] {
		if skewUs := imageDelayUs - channel.DelayUs; skewUs >= 1 && !channel.Absent {
			c.holdBack[i] = skewUs * 1e-6 * layout.RateHz
			c.skewed |= 1 << i
		}
	}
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
	if c.skewed != 0 {
		s = c.deskew(s)
	}
	dst.Seq, dst.Trigger = s.Seq, s.Trigger
	c.photodiodes.Correct(&dst.Image, (*[photodiode.Pixels]float64)(s.Values[:]), photodiode.Set(s.Bad))
	wired := gyro.Reading{Rates: gyro.Rates(s.Values[daq.FirstGyro:])}
	for axis := range gyro.Axes {
		wired.Valid[axis] = !s.Bad.Has(daq.FirstGyro + axis)
	}
	dst.Gyro = c.gyro.Correct(wired)
}

func (c *Calibrator) deskew(s *daq.Sample) *daq.Sample {
	c.evened = *s
	if s.Seq == c.previous.Seq+1 {
		c.evened.Bad |= c.previous.Bad & c.skewed
	} else {
		c.evened.Bad |= c.skewed
	}
	for i, weight := range &c.holdBack {
		c.evened.Values[i] += weight * (c.previous.Values[i] - s.Values[i])
	}
	c.previous = *s
	return &c.evened
}
