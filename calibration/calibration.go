// Package calibration is the versioned file that holds what has been measured about a rig.
package calibration

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/jsonfile"
	"github.com/ommatid/ommatid/photodiode"
)

var format = jsonfile.Format{Name: "ommatid-calibration", Version: 1}

// Set is a rig's calibration. The zero value corrects nothing.
type Set struct {
	// Measured is when a procedure last added to the set.
	Measured time.Time `json:"measured,omitzero"`
	// Simulated is true if any part was measured on simulated data.
	Simulated   bool                   `json:"simulated,omitempty"`
	Photodiodes photodiode.Calibration `json:"photodiodes"`
	Gyro        gyro.Calibration       `json:"gyro"`
}

// Over returns s, with base filling in what s has not measured.
func (s Set) Over(base Set) Set {
	return Set{
		Measured:    cmp.Or(s.Measured, base.Measured),
		Simulated:   s.Simulated || base.Simulated,
		Photodiodes: s.Photodiodes.Over(base.Photodiodes),
		Gyro:        s.Gyro.Over(base.Gyro),
	}
}

// ForTable drops the offsets and scales, which a table's values no longer have.
func (s Set) ForTable() Set {
	s.Photodiodes.DarkV, s.Gyro.BiasDPS, s.Gyro.Scale = nil, nil, nil
	return s
}

// OrientationAssumed reports whether the wiring could be a mirror image of the true one:
// a walk found it, and neither the gyro's mounting nor the pixels' centres have been measured.
func (s Set) OrientationAssumed() bool {
	return len(s.Photodiodes.Channel) > 0 && s.Gyro.Mounting == nil && len(s.Photodiodes.Centre) == 0
}

// Validate reports the first value that no rig could have.
func (s Set) Validate() error {
	if err := s.Photodiodes.Validate(); err != nil {
		return fmt.Errorf("photodiodes: %w", err)
	}
	if err := s.Gyro.Validate(); err != nil {
		return fmt.Errorf("gyro: %w", err)
	}
	return nil
}

// Load reads and checks a calibration file.
func Load(path string) (Set, error) { return jsonfile.Load[Set](path, format) }

// Save writes a calibration file atomically.
func (s Set) Save(path string) error { return jsonfile.Save(path, format, s) }
