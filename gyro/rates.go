// Package gyro turns the three gyro channels into the rig's rotation rates.
//
// The rig's axes are x forward, y left and z up, right-handed.
package gyro

// Axis is one of the rig's axes of rotation.
type Axis int

// The axes, in the order of every array of rates.
const (
	Yaw   Axis = iota // positive turns the rig left, and the image moves right
	Pitch             // positive dips the nose, and the image moves up
	Roll              // positive lifts the left side
)

// Axes is the number of axes.
const Axes = 3

func (a Axis) String() string { return [Axes]string{"yaw", "pitch", "roll"}[a] }

// Rates are rotation rates in deg/s, indexed by Axis.
type Rates [Axes]float64

// Reading is a gyro's measurement at one instant.
type Reading struct {
	Rates Rates
	// Valid is false for an axis that is absent, faulty or clipped.
	Valid [Axes]bool
}
