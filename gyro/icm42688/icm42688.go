// Package icm42688 drives the gyro of an ICM-42688-P over SPI. It samples at
// 8 kHz behind a 258 Hz filter, so that the error of its own clock, which would
// repeat or skip samples at 1 kHz, only moves a sample's age within 125 us.
//
// The driver has met an emulator only, and no real silicon.
package icm42688

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/ommatid/ommatid/daq"
)

// Registers of bank 0, and their fields.
const (
	regDevice    = 0x11
	regRates     = 0x25
	regStatus    = 0x2D
	regInterface = 0x4C
	regAutoRange = 0x4D
	regPower     = 0x4E
	regGyro      = 0x4F
	regPulse     = 0x64
	regInterrupt = 0x65
	regID        = 0x75
	regBank      = 0x76
	readFlag     = 0x80

	id           = 0x47
	softReset    = 0x01
	spiBigEndian = 0x33
	// By default the output freezes for a millisecond or two whenever the rate
	// crosses about 100 deg/s. Two bits that the data sheet calls reserved stop it.
	noAutoRange = 0x51
	rate8kHz    = 0x03
	shortPulses = 0x60 // required from 4 kHz up
	lowNoise    = 0x0C

	dataReady  = 0x08
	resetDone  = 0x10
	neverSet   = 0x80
	noSample   = math.MinInt16
	fullScale  = 32766
	frameBytes = 1 + regStatus - regRates + 1
)

const (
	axes = 3
	// The anti-alias stage's delay is not tabulated: 870 us is that of a
	// second-order filter at 258 Hz. The stage after it adds 200 us.
	filterDelay = (870 + 200) * time.Microsecond
	meanAge     = time.Second / 8000 / 2
)

// In the order of their codes.
var (
	rangesDPS    = []float64{2000, 1000, 500, 250}
	countsPerDPS = []float64{16.4, 32.8, 65.5, 131}
)

// Opts describes a chip and its wiring.
type Opts struct {
	Speed    physic.Frequency
	RangeDPS float64
}

// Spec checks the options, and describes the chip that they make. Its inputs are X, Y and Z.
func (o Opts) Spec() (daq.Spec, error) {
	code := slices.Index(rangesDPS, o.RangeDPS)
	switch {
	case o.Speed > 24*physic.MegaHertz:
		return daq.Spec{}, fmt.Errorf("speed_hz: %v is above the chip's limit of 24MHz", o.Speed)
	case code < 0:
		return daq.Spec{}, fmt.Errorf("range_dps: %v is not one of %v", o.RangeDPS, rangesDPS)
	}
	axis := daq.Channel{
		Scale: 1 / countsPerDPS[code], MinCount: -fullScale, MaxCount: fullScale,
		DelayUs: daq.Microseconds(filterDelay + meanAge),
	}
	return daq.Spec{
		Inputs:      slices.Repeat([]daq.Channel{axis}, axes),
		Wire:        daq.SPITime(frameBytes, o.Speed),
		FreeRunning: true,
	}, nil
}

// Dev is an ICM-42688-P.
type Dev struct {
	conn     spi.Conn
	gyroMode byte
	out, in  [frameBytes]byte
	repeated bool
}

// New connects to an ICM-42688-P.
func New(port spi.Port, opts Opts) (*Dev, error) {
	if _, err := opts.Spec(); err != nil {
		return nil, err
	}
	conn, err := port.Connect(opts.Speed, spi.Mode0, 8)
	if err != nil {
		return nil, err
	}
	return &Dev{
		conn: conn, gyroMode: byte(slices.Index(rangesDPS, opts.RangeDPS))<<5 | rate8kHz,
		out: [frameBytes]byte{readFlag | regRates},
	}, nil
}

// Setup implements daq.Device.
func (d *Dev) Setup() []daq.Step {
	write := func(register, value byte) daq.Step { return daq.Send(d.conn, register, value) }
	expect := func(register, value byte, otherwise daq.Fault) daq.Step {
		return daq.Expect(d.conn, daq.Exactly(value), otherwise, readFlag|register, 0)
	}
	return []daq.Step{
		write(regBank, 0),
		write(regDevice, softReset).ThenPause(2 * time.Millisecond),
		expect(regID, id, daq.WrongChip),
		daq.Send(d.conn, readFlag|regStatus, 0), // clears resetDone, which from here on means trouble
		write(regAutoRange, noAutoRange),
		write(regInterface, spiBigEndian),
		write(regGyro, d.gyroMode),
		write(regBank, 1), write(0x0C, 0x06), write(0x0D, 0x24), write(0x0E, 0xA0), write(regBank, 0), // 258 Hz
		write(regPulse, shortPulses),
		write(regInterrupt, dataReady),
		write(regPower, lowNoise).ThenPause(50 * time.Millisecond),
		expect(regAutoRange, noAutoRange, daq.Corrupt),
		expect(regGyro, d.gyroMode, daq.Corrupt),
	}
}

// Read implements daq.Device.
func (d *Dev) Read(dst *daq.Reading) daq.Fault {
	if d.conn.Tx(d.out[:], d.in[:]) != nil {
		return daq.BusError
	}
	for i := range axes {
		dst[i] = int32(int16(binary.BigEndian.Uint16(d.in[1+2*i:])))
	}
	status := d.in[frameBytes-1]
	// One repeat is no fault: after a late frame, the next may come within 125 us.
	again := d.repeated
	d.repeated = status&dataReady == 0
	switch {
	case status&neverSet != 0:
		return daq.Diagnose(d.in[1:], daq.Corrupt)
	case status&resetDone != 0, dst[0] == noSample:
		return daq.Reset
	case d.repeated && again:
		return daq.Diagnose(d.in[1:], daq.Stale)
	}
	return daq.Diagnose(d.in[1:], daq.Healthy)
}
