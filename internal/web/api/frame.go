// Package api defines the JSON of the HTTP API, and builds it from the live
// state. A measure that is not defined is null.
package api

import (
	"math"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/live"
)

// Prefix begins every path of this version of the API.
const Prefix = "/api/v1"

// Frame is a line of the stream: the default estimator's answer for one frame,
// and the gyro's. Its names are those of the tables' columns.
type Frame struct {
	Seq   uint64  `json:"seq"`
	TimeS float64 `json:"t_s"`
	// TriggerNs is the trigger time on the monotonic clock of the daemon's machine.
	TriggerNs int64 `json:"trigger_ns"`

	YawDPS     float64 `json:"yaw_dps"`
	PitchDPS   float64 `json:"pitch_dps"`
	RollDPS    float64 `json:"roll_dps"`
	YawSDDPS   float64 `json:"yaw_sd_dps"`
	PitchSDDPS float64 `json:"pitch_sd_dps"`
	RollSDDPS  float64 `json:"roll_sd_dps"`
	YawValid   bool    `json:"valid"`
	PitchValid bool    `json:"pitch_valid"`
	RollValid  bool    `json:"roll_valid"`

	GyroYawDPS   *float64 `json:"gyro_yaw_dps"`
	GyroPitchDPS *float64 `json:"gyro_pitch_dps"`
	GyroRollDPS  *float64 `json:"gyro_roll_dps"`

	Simulated bool `json:"simulated"`
}

// NewFrame describes a readout.
func NewFrame(about *live.About, r *live.Readout) Frame {
	e := &r.Estimate
	measured := func(axis gyro.Axis) *float64 { return definedIf(r.Gyro.Valid[axis], r.Gyro.Rates[axis]) }
	return Frame{
		Seq: r.Seq, TimeS: float64(r.Time.Microseconds()) / 1e6, TriggerNs: r.Trigger.Nanoseconds(),
		YawDPS: e.Rates[gyro.Yaw], PitchDPS: e.Rates[gyro.Pitch], RollDPS: e.Rates[gyro.Roll],
		YawSDDPS: e.SD[gyro.Yaw], PitchSDDPS: e.SD[gyro.Pitch], RollSDDPS: e.SD[gyro.Roll],
		YawValid: e.Valid[gyro.Yaw], PitchValid: e.Valid[gyro.Pitch], RollValid: e.Valid[gyro.Roll],
		GyroYawDPS: measured(gyro.Yaw), GyroPitchDPS: measured(gyro.Pitch), GyroRollDPS: measured(gyro.Roll),
		Simulated: about.Simulated,
	}
}

// defined returns nil for what JSON has no number for.
func defined(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

func definedIf(valid bool, x float64) *float64 {
	if !valid {
		return nil
	}
	return defined(x)
}
