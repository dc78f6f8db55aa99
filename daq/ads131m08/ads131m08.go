// Package ads131m08 drives the ADS131M08: eight 24-bit inputs on SPI, sampled by
// the chip's own clock. The chips of a rig share that clock and form a Bank,
// which sets the pace of the frames.
//
// The driver has met an emulator only, and no real silicon.
package ads131m08

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/crc"
)

// RangeV is the greatest difference between an input's two pins.
const RangeV = 1.2

// A frame is ten 24-bit words: the reply to the last command, the samples and a checksum.
const (
	inputs     = 8
	wordBytes  = 3
	frameBytes = (1 + inputs + 1) * wordBytes
)

// Commands and replies. A register's address is shifted into them.
const (
	cmdNull    = 0x0000
	cmdReset   = 0x0011
	cmdRead    = 0xA000
	cmdWrite   = 0x6000
	replyWrite = 0x4000
	replyReset = 0xFF28

	regID    = 0x00 << 7
	regMode  = 0x02 << 7
	regClock = 0x03 << 7
)

// Register fields.
const (
	id            = 0x2800 // the low byte varies
	mode24Bit     = 0x0110 // with the frame timeout on, and resetSeen cleared
	externalClock = 0xFF82 // with every input on, at high resolution
	resetSeen     = 0x0400
	allReady      = 0x00FF
)

// Opts describes a chip and its wiring.
type Opts struct {
	Speed physic.Frequency
	// ClockHz is the oscillator on CLKIN. It must divide down to RateHz.
	ClockHz, RateHz float64
}

// ratioCode returns the code of the oversampling ratio that gives the rate.
func (o Opts) ratioCode() (uint16, error) {
	var rates []float64
	for code := range uint16(7) {
		rate := o.ClockHz / float64(int(2*128)<<code)
		if math.Abs(rate/o.RateHz-1) < 1e-6 {
			return code, nil
		}
		rates = append(rates, rate)
	}
	return 0, fmt.Errorf("rate_hz: %v is not one of %v, which a clock_hz of %.0f gives", o.RateHz, rates, o.ClockHz)
}

// Spec checks the options, and describes the chip that they make.
func (o Opts) Spec() (daq.Spec, error) {
	code, err := o.ratioCode()
	switch {
	case o.Speed > 25*physic.MegaHertz:
		return daq.Spec{}, fmt.Errorf("speed_hz: %v is above the chip's limit of 25MHz", o.Speed)
	case !(o.ClockHz >= 0.3e6 && o.ClockHz <= 8.4e6):
		return daq.Spec{}, fmt.Errorf("clock_hz: %v is not between 0.3e6 and 8.4e6", o.ClockHz)
	case err != nil:
		return daq.Spec{}, err
	}
	// The filter is a sinc3 of up to 1024 samples, and then a mean of the rest of the ratio.
	ratio := 128 << code
	span := ratio + 2*min(ratio, 1024)
	input := daq.Channel{
		Scale: RangeV / (1 << 23), MinCount: -1 << 23, MaxCount: 1<<23 - 1,
		DelayUs: 1e6 * float64(span) / 2 / (o.ClockHz / 2),
	}
	return daq.Spec{Inputs: slices.Repeat([]daq.Channel{input}, inputs), Wire: daq.SPITime(frameBytes, o.Speed)}, nil
}

// Dev is an ADS131M08.
type Dev struct {
	conn      spi.Conn
	bank      *Bank
	clockMode uint16
	crc       *crc.Table
	out, in   [frameBytes]byte

	// The chip queues two samples, and nothing tells how old one is. inStep is
	// true while the next in the queue is known to belong to the next frame.
	inStep bool
	empty  bool // the last Read found no new sample
}

// New connects to an ADS131M08. The bank's DRDY line must come from its first chip.
func New(port spi.Port, bank *Bank, opts Opts) (*Dev, error) {
	if _, err := opts.Spec(); err != nil {
		return nil, err
	}
	conn, err := port.Connect(opts.Speed, spi.Mode1, 8)
	if err != nil {
		return nil, err
	}
	code, _ := opts.ratioCode() // Spec has checked it
	d := &Dev{conn: conn, bank: bank, clockMode: externalClock | code<<2, crc: crc.NewTable(0x1021)}
	bank.chips = append(bank.chips, d)
	return d, nil
}

// exchange sends a command, and returns the reply to the one before.
func (d *Dev) exchange(command, value uint16) (reply uint16, fault daq.Fault) {
	binary.BigEndian.PutUint16(d.out[:], command)
	binary.BigEndian.PutUint16(d.out[wordBytes:], value)
	if d.conn.Tx(d.out[:], d.in[:]) != nil {
		return 0, daq.BusError
	}
	if d.crc.Sum(0xFFFF, d.in[:frameBytes-1]) != 0 {
		return 0, daq.Diagnose(d.in[:], daq.Corrupt)
	}
	return binary.BigEndian.Uint16(d.in[:]), daq.Healthy
}

// Setup implements daq.Device.
func (d *Dev) Setup() []daq.Step {
	// Each step sends a command, and checks the reply to the one before.
	step := func(mask, want uint16, otherwise daq.Fault, command, value uint16) daq.Step {
		return daq.Step{Do: func() daq.Fault {
			reply, fault := d.exchange(command, value)
			if fault == daq.Healthy && reply&mask != want {
				return otherwise
			}
			return fault
		}}
	}
	return []daq.Step{
		{Do: d.reset, Pause: time.Millisecond},
		step(0xFFFF, replyReset, daq.WrongChip, cmdRead|regID, 0),
		step(0xFF00, id, daq.WrongChip, cmdWrite|regClock, d.clockMode),
		step(0xFFFF, replyWrite|regClock, daq.Corrupt, cmdWrite|regMode, mode24Bit),
		step(0xFFFF, replyWrite|regMode, daq.Corrupt, cmdRead|regClock, 0),
		step(0xFFFF, d.clockMode, daq.Corrupt, cmdNull, 0).ThenPause(2 * d.bank.nominal),
		// Only a chip that converts is worth disturbing the others for.
		step(allReady, allReady, daq.Stale, cmdNull, 0),
		{Do: d.bank.requestSync},
	}
}

// reset ignores the frame that comes back, which is in whatever format the chip was left in.
func (d *Dev) reset() daq.Fault {
	d.inStep = false
	if _, fault := d.exchange(cmdReset, 0); fault == daq.BusError {
		return fault
	}
	return daq.Healthy
}

// Read implements daq.Device.
func (d *Dev) Read(dst *daq.Reading) daq.Fault {
	if d.bank.settling > 0 {
		return daq.Settling
	}
	if !d.inStep {
		return d.catchUp()
	}
	fault := d.fetch()
	if fault == daq.Healthy && !d.bank.within(2) { // the queue may have overflowed
		fault = daq.Settling
	}
	d.inStep = fault == daq.Healthy
	for i := range inputs {
		dst[i] = int32(binary.BigEndian.Uint32(d.in[(1+i)*wordBytes:])) >> 8
	}
	return fault
}

// fetch takes the oldest sample from the queue.
func (d *Dev) fetch() daq.Fault {
	status, fault := d.exchange(cmdNull, 0)
	again := d.empty
	d.empty = status&allReady == 0
	switch {
	case fault != daq.Healthy:
		return fault
	case status&resetSeen != 0:
		return daq.Reset
	case d.empty && again:
		return daq.Stale
	case d.empty: // a catchUp that was preempted may have taken it
		return daq.Settling
	}
	return daq.Healthy
}

// catchUp empties the queue. On the chip that drives DRDY, it also proves that line.
func (d *Dev) catchUp() daq.Fault {
	readyBefore := d.bank.ready()
	if fault := d.fetch(); fault != daq.Healthy {
		return fault
	}
	if _, fault := d.exchange(cmdNull, 0); fault != daq.Healthy {
		return fault
	}
	followed := readyBefore && !d.bank.ready()
	if !d.bank.within(1) { // a new sample came meanwhile, and proves nothing
		return daq.Settling
	}
	if d == d.bank.chips[0] && !followed {
		return daq.Stale
	}
	d.inStep = true
	return daq.Settling
}
