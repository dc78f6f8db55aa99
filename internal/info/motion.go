package info

import (
	"math"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
)

// Motion is the rotation about one axis, by the calibrated gyro.
type Motion struct {
	MeanDPS float64 `json:"mean_dps"`
	SDDPS   float64 `json:"sd_dps"`
	PeakDPS float64 `json:"peak_dps"`
	// BadFraction is the part of the frames in which the gyro was faulty or clipped.
	BadFraction     float64 `json:"bad_fraction"`
	ClippedFraction float64 `json:"clipped_fraction"`
}

type motionSurvey struct {
	layout    *daq.Layout
	corrector *gyro.Corrector
	frames    float64
	axes      [gyro.Axes]struct{ good, clipped, sum, squares, peak float64 }
}

func newMotionSurvey(in Input) *motionSurvey {
	return &motionSurvey{layout: in.Layout(), corrector: in.Calibration().Gyro.Corrector()}
}

func (m *motionSurvey) add(s *daq.Sample, f *daq.Frame) {
	wired := gyro.Reading{Rates: gyro.Rates(s.Values[daq.FirstGyro:])}
	var clipped gyro.Reading // as a reading, so that the corrector can carry it to the rig's axes
	for axis := range gyro.Axes {
		channel := daq.FirstGyro + axis
		wired.Valid[axis] = !s.Bad.Has(channel)
		clipped.Valid[axis] = !wired.Valid[axis] && m.layout.Channels[channel].Clipped(f.Counts[channel])
	}
	m.frames++
	rig := m.corrector.Correct(wired)
	for axis, rate := range rig.Rates {
		if a := &m.axes[axis]; rig.Valid[axis] {
			a.good, a.sum, a.squares, a.peak = a.good+1, a.sum+rate, a.squares+rate*rate, max(a.peak, math.Abs(rate))
		} else if m.corrector.Correct(clipped).Valid[axis] {
			a.clipped++
		}
	}
}

func (m *motionSurvey) result() map[string]Motion {
	motion := map[string]Motion{}
	for axis, a := range m.axes {
		if a.good > 0 && !math.IsInf(a.squares, 0) {
			mean := a.sum / a.good
			motion[gyro.Axis(axis).String()] = Motion{
				MeanDPS: mean, SDDPS: math.Sqrt(max(0, a.squares/a.good-mean*mean)), PeakDPS: a.peak,
				BadFraction: 1 - a.good/m.frames, ClippedFraction: a.clipped / m.frames,
			}
		}
	}
	return motion
}
