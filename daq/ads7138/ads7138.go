// Package ads7138 drives the ADS7138 and ADS7128: eight 12-bit inputs on I2C,
// averaged to 16 bits. The chip converts on its own, since its manual mode
// stretches the bus clock, which a Raspberry Pi 4 mishandles.
//
// The driver has met an emulator only, and no real silicon.
package ads7138

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"time"

	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/physic"

	"github.com/ommatid/ommatid/daq"
)

// Every transfer starts with an opcode.
const (
	opWrite     = 0x08
	opRead      = 0x10
	opSetBits   = 0x18
	opReadBlock = 0x30
)

// Registers, and their fields.
const (
	regStatus       = 0x00
	regGeneral      = 0x01
	regOversampling = 0x03
	regMode         = 0x04
	regSequence     = 0x10
	regInputMask    = 0x12
	regResults      = 0xA0

	alwaysSet     = 0x80
	brownOut      = 0x01
	softReset     = 0x01
	keepResults   = 0x20
	autonomous    = 0x20 // at one conversion a microsecond
	startSequence = 0x11
)

// Opts describes a chip and its wiring.
type Opts struct {
	Address uint16
	// Speed is the clock that the bus has been given. A driver cannot set it.
	Speed physic.Frequency
	// SupplyV is AVDD, which is also the top of the range.
	SupplyV      float64
	Oversampling int
	// Inputs is how many are read, from AIN0 up.
	Inputs int
}

// Spec checks the options, and describes the chip that they make.
func (o Opts) Spec() (daq.Spec, error) {
	switch {
	case o.Address < 0x10 || o.Address > 0x17:
		return daq.Spec{}, fmt.Errorf("address: %#x is not between 0x10 and 0x17", o.Address)
	case o.Speed > 3400*physic.KiloHertz:
		return daq.Spec{}, fmt.Errorf("speed_hz: %v is above the chip's limit of 3.4MHz", o.Speed)
	case !(o.SupplyV >= 2.35 && o.SupplyV <= 5.5):
		return daq.Spec{}, fmt.Errorf("range_v: %v is not a supply between 2.35 and 5.5", o.SupplyV)
	case o.Oversampling > 128 || bits.OnesCount(uint(o.Oversampling)) != 1 || o.Oversampling < 1:
		return daq.Spec{}, fmt.Errorf("oversampling: %v is not a power of two from 1 to 128", o.Oversampling)
	case o.Inputs < 1 || o.Inputs > daq.MaxInputs:
		return daq.Spec{}, fmt.Errorf("channels: lists %d, and must list from 1 to %d", o.Inputs, daq.MaxInputs)
	}
	// The address twice, the opcode and the register come before the results.
	before := func(input int) time.Duration { return daq.I2CTime(4+2*input, o.Speed) }
	// A result is half its averaging old when it is stored, and then waits half a round on average.
	ageUs := float64(o.Oversampling*(1+o.Inputs)) / 2
	spec := daq.Spec{Wire: before(o.Inputs), FreeRunning: true}
	for input := range o.Inputs {
		spec.Inputs = append(spec.Inputs, daq.Channel{
			Scale: o.SupplyV / 65536, MinCount: 0, MaxCount: 0xFFF0,
			DelayUs: ageUs - daq.Microseconds(before(input)),
		})
	}
	return spec, nil
}

// Dev is an ADS7138.
type Dev struct {
	conn       *i2c.Dev
	opts       Opts
	out, in    []byte
	checkPower daq.Step
}

// New prepares to talk to an ADS7138.
func New(bus i2c.Bus, opts Opts) (*Dev, error) {
	if _, err := opts.Spec(); err != nil {
		return nil, err
	}
	conn := &i2c.Dev{Bus: bus, Addr: opts.Address}
	return &Dev{
		conn: conn, opts: opts,
		out: []byte{opReadBlock, regResults}, in: make([]byte, 2*opts.Inputs),
		checkPower: daq.Expect(conn, daq.Bits{Mask: brownOut}, daq.Reset, opRead, regStatus),
	}, nil
}

// Setup implements daq.Device. The chip has no identity, so one that keeps a setting will do.
func (d *Dev) Setup() []daq.Step {
	mask := byte(1<<d.opts.Inputs - 1)
	round := time.Duration(d.opts.Inputs*d.opts.Oversampling) * time.Microsecond
	return []daq.Step{
		daq.Send(d.conn, opWrite, regGeneral, softReset).ThenPause(5 * time.Millisecond),
		daq.Expect(d.conn, daq.Bits{Mask: alwaysSet, Want: alwaysSet}, daq.WrongChip, opRead, regStatus),
		daq.Send(d.conn, opWrite, regStatus, brownOut), // writing one clears it
		daq.Send(d.conn, opWrite, regOversampling, byte(bits.TrailingZeros(uint(d.opts.Oversampling)))),
		daq.Send(d.conn, opWrite, regInputMask, mask),
		daq.Send(d.conn, opWrite, regMode, autonomous),
		daq.Send(d.conn, opSetBits, regGeneral, keepResults),
		daq.Send(d.conn, opWrite, regSequence, startSequence).ThenPause(2 * round),
		daq.Expect(d.conn, daq.Exactly(mask), daq.WrongChip, opRead, regInputMask),
		d.checkPower,
	}
}

// Read implements daq.Device. A chip that has lost its setup reads zero
// throughout, so only then is bus time spent on asking it.
func (d *Dev) Read(dst *daq.Reading) daq.Fault {
	if d.conn.Tx(d.out, d.in) != nil {
		return daq.BusError
	}
	for i := range d.opts.Inputs {
		dst[i] = int32(binary.LittleEndian.Uint16(d.in[2*i:]))
	}
	if *dst == (daq.Reading{}) {
		return d.checkPower.Do()
	}
	return daq.Healthy
}
