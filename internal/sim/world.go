// Package sim simulates what a rig's sensors see on a walk.
package sim

import (
	"time"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

// DarkVolts is the nominal output of a photodiode's amplifier in the dark. It
// is off zero so that darkness differs from an unplugged converter.
const DarkVolts = 0.05

// FullScaleVolts is the converter input range that the simulated amplifiers are built for.
const FullScaleVolts = 5.0

// Signals are the sensors' outputs at one instant, by channel as wired.
type Signals struct {
	PhotodiodeVolts [photodiode.Pixels]float64
	Gyro            gyro.Rates
}

// World is what the emulated chips are wired to.
type World interface {
	// Sense fills dst with the signals at time t since the start, and allocates
	// nothing. Calls come at any spacing, and t may step back a few milliseconds.
	Sense(dst *Signals, t time.Duration)
}
