package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/calibrate/walk"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// Walk is the wiring, gains, mounting and lag that a minute of waving shows.
type Walk struct {
	walk.Result
	// Warning says what the orientation takes on trust, if anything.
	Warning string `json:"warning,omitempty"`

	asNamed bool // the gyro was only assumed to be as its channels' names say
}

var assumptions = map[walk.Witness]string{
	walk.Fibres: "left and up are assumed, not measured: the fibres that seem in place are taken to be so. " +
		"If the whole bundle is turned over, so is this map. `ommatid calibrate axes` checks it.",
	walk.GyroNames: "left and up are assumed, not measured: the fibres are shuffled, so only the gyro's signs could decide. " +
		"If the gyro is upside down or back to front, this map is mirrored and the estimates have its wrong signs. " +
		"`ommatid calibrate axes` measures them on the rig, and puts this file right; or run this again with --mounting.",
}

// MeasureWalk measures frames of a rig that is waved at a textured scene.
// A mounting, if one is given, outranks all that the source's calibration says of the orientation.
func MeasureWalk(ctx context.Context, source pipeline.Source, mounting *gyro.Mounting) (*Walk, error) {
	if mounting != nil {
		known := source.Calibration()
		known.Gyro.Mounting, known.Photodiodes.Channel = mounting, nil
		source = wired.Under(source, known)
	}
	result, err := walk.Measure(ctx, source)
	if err != nil {
		return nil, fmt.Errorf("cannot calibrate from this walk: %w", err)
	}
	if mounting != nil && result.Mounting != *mounting {
		return nil, fmt.Errorf("cannot calibrate from this walk: the image does not move as the mounting %s says, but as %s does",
			wired.MountingName(*mounting), wired.MountingName(result.Mounting))
	}
	// A table that ommatid wrote has been corrected already, and its result would undo the calibration.
	matched := func(gains []float64, within float64) bool {
		return !slices.ContainsFunc(gains, func(gain float64) bool { return math.Abs(gain-1) > within })
	}
	if slices.IsSorted(result.Channel) && matched(result.Gain, 0.005) && !matched(source.Calibration().Photodiodes.Gain, 0.02) {
		return nil, errors.New("this walk seems to have had the calibration applied already; use the recording that it came from, or another --out")
	}
	asNamed := source.Calibration().Gyro.Mounting == nil && result.Mounting == gyro.AsWired
	return &Walk{Result: *result, Warning: assumptions[result.OrientedBy], asNamed: asNamed}, nil
}

// Set implements Finding. An assumed mounting is left out, or the next walk would take it for a measured one.
func (w *Walk) Set() calibration.Set {
	set := calibration.Set{
		Photodiodes: photodiode.Calibration{Channel: w.Channel, Gain: w.Gain},
		Gyro:        gyro.Calibration{LagMs: &w.LagMs},
	}
	if !w.asNamed {
		set.Gyro.Mounting = &w.Mounting
	}
	return set
}

// Summary implements Finding.
func (w *Walk) Summary() string {
	return fmt.Sprintf("%s\nGains: %s, each ± %.2f%% or better\nGyro lag: %.2f ± %.2f ms\n%s%s%s",
		wiringLine(w.Channel), span(w.Gain, 1, w.Dead), 100*w.GainError, w.LagMs, w.LagErrorMs, mountingLine(w.Mounting), deadLine(w.Dead), warningLine(w.Warning))
}
