// Package mpu6050 drives the gyro of an MPU-6050 over I2C. It samples at 8 kHz
// behind a 256 Hz filter, so that the error of its own clock, which would repeat
// or skip samples at 1 kHz, only moves a sample's age within 125 us.
//
// The driver has met an emulator only, and no real silicon.
package mpu6050

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/physic"

	"github.com/ommatid/ommatid/daq"
)

// Registers, and their fields.
const (
	regDivider = 0x19
	regFilter  = 0x1A
	regRange   = 0x1B
	regRates   = 0x43
	regPower   = 0x6B
	regID      = 0x75

	id        = 0x68 // at either address
	softReset = 0x80
	gyroClock = 0x01 // and not asleep
)

const (
	axes        = 3
	filterDelay = 980 * time.Microsecond
	meanAge     = time.Second / 8000 / 2
	headerBytes = 3 // the address twice, and the register
)

// In the order of their codes.
var (
	rangesDPS    = []float64{250, 500, 1000, 2000}
	countsPerDPS = []float64{131, 65.5, 32.8, 16.4}
)

// Opts describes a chip and its wiring.
type Opts struct {
	Address uint16
	// Speed is the clock that the bus has been given. A driver cannot set it.
	Speed    physic.Frequency
	RangeDPS float64
}

// Spec checks the options, and describes the chip that they make. Its inputs are X, Y and Z.
func (o Opts) Spec() (daq.Spec, error) {
	code := slices.Index(rangesDPS, o.RangeDPS)
	switch {
	case o.Address != 0x68 && o.Address != 0x69:
		return daq.Spec{}, fmt.Errorf("address: %#x is not 0x68 or 0x69", o.Address)
	case o.Speed > 400*physic.KiloHertz:
		return daq.Spec{}, fmt.Errorf("speed_hz: %v is above the chip's limit of 400kHz", o.Speed)
	case code < 0:
		return daq.Spec{}, fmt.Errorf("range_dps: %v is not one of %v", o.RangeDPS, rangesDPS)
	}
	axis := daq.Channel{
		Scale: 1 / countsPerDPS[code], MinCount: math.MinInt16, MaxCount: math.MaxInt16,
		DelayUs: daq.Microseconds(filterDelay + meanAge - daq.I2CTime(headerBytes, o.Speed)),
	}
	return daq.Spec{
		Inputs:      slices.Repeat([]daq.Channel{axis}, axes),
		Wire:        daq.I2CTime(headerBytes+2*axes, o.Speed),
		FreeRunning: true,
	}, nil
}

// Dev is an MPU-6050.
type Dev struct {
	conn       *i2c.Dev
	rangeCode  byte
	out        [1]byte
	in         [2 * axes]byte
	checkAwake daq.Step
}

// New prepares to talk to an MPU-6050.
func New(bus i2c.Bus, opts Opts) (*Dev, error) {
	if _, err := opts.Spec(); err != nil {
		return nil, err
	}
	conn := &i2c.Dev{Bus: bus, Addr: opts.Address}
	return &Dev{
		conn: conn, rangeCode: byte(slices.Index(rangesDPS, opts.RangeDPS)) << 3, out: [1]byte{regRates},
		checkAwake: daq.Expect(conn, daq.Exactly(gyroClock), daq.Reset, regPower),
	}, nil
}

// Setup implements daq.Device.
func (d *Dev) Setup() []daq.Step {
	return []daq.Step{
		daq.Expect(d.conn, daq.Exactly(id), daq.WrongChip, regID), // before anything is written to a stranger
		daq.Send(d.conn, regPower, softReset).ThenPause(100 * time.Millisecond),
		daq.Send(d.conn, regPower, gyroClock).ThenPause(15 * time.Millisecond),
		daq.Send(d.conn, regFilter, 0),
		daq.Send(d.conn, regDivider, 0),
		daq.Send(d.conn, regRange, d.rangeCode).ThenPause(50 * time.Millisecond),
		daq.Expect(d.conn, daq.Exactly(d.rangeCode), daq.Corrupt, regRange),
		d.checkAwake,
	}
}

// Read implements daq.Device. After a brown-out the chip answers but sleeps,
// and reads zero throughout, so only then is bus time spent on asking it.
func (d *Dev) Read(dst *daq.Reading) daq.Fault {
	if d.conn.Tx(d.out[:], d.in[:]) != nil {
		return daq.BusError
	}
	for i := range axes {
		dst[i] = int32(int16(binary.BigEndian.Uint16(d.in[2*i:])))
	}
	if *dst == (daq.Reading{}) {
		return d.checkAwake.Do()
	}
	return daq.Healthy
}
