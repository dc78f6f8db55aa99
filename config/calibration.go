package config

import (
	"fmt"
	"slices"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/photodiode"
)

// Nominal returns what the config itself says of the rig's calibration.
func (c *Config) Nominal() calibration.Set {
	return calibration.Set{Photodiodes: photodiode.Calibration{
		DarkV: slices.Repeat([]float64{c.DarkV}, photodiode.Pixels),
		Gain:  c.nominalGains(),
	}}
}

// nominalGains takes each amplifier to be built to fill its converter's range.
// It returns nil if the ranges are all the same.
func (c *Config) nominalGains() []float64 {
	var rangesV [photodiode.Pixels]float64
	var widestV float64
	for _, chip := range c.Chips {
		for _, wire := range chip.Wires {
			if wire.Channel != daq.Unwired && wire.Channel < daq.FirstGyro {
				rangesV[wire.Channel], widestV = chip.RangeV, max(widestV, chip.RangeV)
			}
		}
	}
	gains := slices.Repeat([]float64{1}, photodiode.Pixels)
	for channel, rangeV := range rangesV {
		if rangeV > 0 {
			gains[channel] = rangeV / widestV
		}
	}
	if slices.Min(gains) == 1 {
		return nil
	}
	return gains
}

// LoadCalibration returns the calibration file, if the config names one, laid over Nominal.
func (c *Config) LoadCalibration() (calibration.Set, error) {
	if c.Calibration == "" {
		return c.Nominal(), nil
	}
	measured, err := calibration.Load(c.Calibration)
	if err != nil {
		return calibration.Set{}, fmt.Errorf("calibration: %w", err)
	}
	return measured.Over(c.Nominal()), nil
}
