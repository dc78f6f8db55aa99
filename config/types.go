package config

import (
	"cmp"
	"time"

	"periph.io/x/conn/v3/physic"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/daq/ad7606"
	"github.com/ommatid/ommatid/daq/ads131m08"
	"github.com/ommatid/ommatid/daq/ads7138"
	"github.com/ommatid/ommatid/gyro/icm42688"
	"github.com/ommatid/ommatid/gyro/mpu6050"
)

// Type is a kind of chip.
type Type string

// The chips that have drivers.
const (
	AD7606    Type = "ad7606"
	AD7606B   Type = "ad7606b"
	ADS131M08 Type = "ads131m08"
	ADS7138   Type = "ads7138"
	ICM42688  Type = "icm42688"
	MPU6050   Type = "mpu6050"
)

// IsGyro reports whether the chip measures deg/s, and not volts.
func (t Type) IsGyro() bool { return t == ICM42688 || t == MPU6050 }

// kind is what the config knows of a Type.
type kind struct {
	i2c  bool
	keys []string
	// spec fills in the chip's defaults, and asks its driver what they make.
	spec func(c *Chip, rateHz float64) (daq.Spec, error)
}

var kinds = map[Type]kind{
	AD7606: {keys: []string{"range_v", "oversampling"}, spec: func(c *Chip, _ float64) (daq.Spec, error) {
		c.RangeV, c.Oversampling = cmp.Or(c.RangeV, 5), cmp.Or(c.Oversampling, 16)
		return c.AD7606().Spec()
	}},
	AD7606B: {keys: []string{"range_v", "oversampling", "crc"}, spec: func(c *Chip, rateHz float64) (daq.Spec, error) {
		c.RangeV, c.CRC = cmp.Or(c.RangeV, 5), cmp.Or(c.CRC, new(true))
		c.Oversampling = cmp.Or(c.Oversampling, ad7606.OversamplingB(time.Duration(float64(time.Second)/rateHz)))
		return c.AD7606B().Spec()
	}},
	ADS131M08: {keys: []string{"clock_hz"}, spec: func(c *Chip, rateHz float64) (daq.Spec, error) {
		c.RangeV, c.ClockHz = ads131m08.RangeV, cmp.Or(c.ClockHz, 8.192e6)
		return c.ADS131M08(rateHz).Spec()
	}},
	ADS7138: {i2c: true, keys: []string{"address", "range_v", "oversampling"}, spec: func(c *Chip, _ float64) (daq.Spec, error) {
		c.Address, c.RangeV, c.Oversampling = cmp.Or(c.Address, 0x10), cmp.Or(c.RangeV, 3.3), cmp.Or(c.Oversampling, 16)
		return c.ADS7138().Spec()
	}},
	ICM42688: {keys: []string{"range_dps"}, spec: func(c *Chip, _ float64) (daq.Spec, error) {
		c.RangeDPS = cmp.Or(c.RangeDPS, 1000)
		return c.ICM42688().Spec()
	}},
	MPU6050: {i2c: true, keys: []string{"address", "range_dps"}, spec: func(c *Chip, _ float64) (daq.Spec, error) {
		c.Address, c.RangeDPS = cmp.Or(c.Address, 0x68), cmp.Or(c.RangeDPS, 1000)
		return c.MPU6050().Spec()
	}},
}

// Speed returns the clock of the chip's bus.
func (c *Chip) Speed() physic.Frequency { return physic.Frequency(c.SpeedHz * float64(physic.Hertz)) }

// AD7606 returns the driver's options, for a chip of that type.
func (c *Chip) AD7606() ad7606.Opts {
	return ad7606.Opts{Speed: c.Speed(), RangeV: c.RangeV, Oversampling: c.Oversampling}
}

// AD7606B returns the driver's options, for a chip of that type.
func (c *Chip) AD7606B() ad7606.OptsB { return ad7606.OptsB{Opts: c.AD7606(), CRC: *c.CRC} }

// ADS131M08 returns the driver's options, for a chip of that type.
func (c *Chip) ADS131M08(rateHz float64) ads131m08.Opts {
	return ads131m08.Opts{Speed: c.Speed(), ClockHz: c.ClockHz, RateHz: rateHz}
}

// ADS7138 returns the driver's options, for a chip of that type.
func (c *Chip) ADS7138() ads7138.Opts {
	return ads7138.Opts{Address: c.Address, Speed: c.Speed(), SupplyV: c.RangeV, Oversampling: c.Oversampling, Inputs: len(c.Channels)}
}

// ICM42688 returns the driver's options, for a chip of that type.
func (c *Chip) ICM42688() icm42688.Opts { return icm42688.Opts{Speed: c.Speed(), RangeDPS: c.RangeDPS} }

// MPU6050 returns the driver's options, for a chip of that type.
func (c *Chip) MPU6050() mpu6050.Opts {
	return mpu6050.Opts{Address: c.Address, Speed: c.Speed(), RangeDPS: c.RangeDPS}
}
