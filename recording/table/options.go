// Package table reads and writes tables of frames: delimited text, LabVIEW
// measurement files and Parquet.
package table

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/ommatid/ommatid/gyro"
)

// The frame rates that a table may have.
const (
	MinRateHz = 10
	MaxRateHz = 100_000
)

// Options describe a table that does not use our names and units. The zero value suits one that does.
//
// A column is given by its name in any letter case, or by its position as "#3".
// In a list, "ai0..ai60" is a range of columns, and "-" a channel that is absent.
type Options struct {
	// TimeColumn is "-" to disregard the times and go by RateHz alone.
	TimeColumn string `toml:"time_column"`
	// TimeUnit is s, ms, us or ns.
	TimeUnit string `toml:"time_unit"`
	// PixelColumns are the columns of pd00 to pd60.
	PixelColumns []string `toml:"pixel_columns"`
	// GyroColumns are the columns of yaw, pitch and roll.
	GyroColumns []string `toml:"gyro_columns"`
	// RateHz is needed only by a table that has no times.
	RateHz float64 `toml:"rate_hz"`
	// A gyro's rate in deg/s is (cell - GyroZero) * GyroScale.
	GyroScale float64 `toml:"gyro_scale"`
	GyroZero  float64 `toml:"gyro_zero"`

	// GyroOnly also admits a trace of motion: a table with no photodiodes,
	// whose rates may be named yaw_dps, pitch_dps and roll_dps.
	GyroOnly bool `toml:"-"`
}

// Over returns o, with base filling in what o does not say.
func (o Options) Over(base Options) Options {
	if len(o.PixelColumns) == 0 {
		o.PixelColumns = base.PixelColumns
	}
	if len(o.GyroColumns) == 0 {
		o.GyroColumns = base.GyroColumns
	}
	o.TimeColumn, o.TimeUnit = cmp.Or(o.TimeColumn, base.TimeColumn), cmp.Or(o.TimeUnit, base.TimeUnit)
	o.GyroScale, o.GyroZero = cmp.Or(o.GyroScale, base.GyroScale), cmp.Or(o.GyroZero, base.GyroZero)
	o.RateHz = cmp.Or(o.RateHz, base.RateHz)
	return o
}

// Validate reports the first option that no table could have.
func (o Options) Validate() error {
	switch {
	case o.timeUnit() == 0:
		return fmt.Errorf("the time unit %q is not one of s, ms, us and ns", o.TimeUnit)
	case o.RateHz != 0 && !plausibleRate(o.RateHz):
		return fmt.Errorf("the rate of %g Hz is outside the limits of %d and %d Hz", o.RateHz, MinRateHz, MaxRateHz)
	case !finite(o.GyroScale) || !finite(o.GyroZero):
		return fmt.Errorf("the gyro scale %g and zero %g must be finite", o.GyroScale, o.GyroZero)
	case len(o.GyroColumns) > gyro.Axes:
		return fmt.Errorf("%d gyro columns are named; give at most yaw, pitch and roll", len(o.GyroColumns))
	}
	return nil
}

func (o Options) timeUnit() time.Duration {
	return map[string]time.Duration{
		"": time.Second, "s": time.Second, "ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond,
	}[o.TimeUnit]
}

func plausibleRate(hz float64) bool { return hz >= MinRateHz && hz <= MaxRateHz }

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
