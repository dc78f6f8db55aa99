// Package gyro turns the three gyro channels into the rig's rotation rates.
//
// The rig's axes are x forward, y left and z up, right-handed.
package gyro

import (
	"encoding/json"
	"fmt"
)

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

// UnmarshalJSON refuses a list of the wrong length, which an array would pad or cut silently.
func (r *Rates) UnmarshalJSON(text []byte) error {
	var list []float64
	if err := json.Unmarshal(text, &list); err != nil {
		return err
	}
	if copy(r[:], list); len(list) != Axes {
		return fmt.Errorf("%s has %d values, not one for each axis", text, len(list))
	}
	return nil
}

// Reading is a gyro's measurement at one instant.
type Reading struct {
	Rates Rates
	// Valid is false for an axis that is absent, faulty or clipped.
	Valid [Axes]bool
}
