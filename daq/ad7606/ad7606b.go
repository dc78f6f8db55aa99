package ad7606

import (
	"encoding/binary"
	"math/bits"
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/crc"
)

// Registers of the AD7606B, and their fields.
const (
	regConfig       = 0x02
	regRange        = 0x03 // to 0x06, two inputs each
	regOversampling = 0x08
	regDiagnostics  = 0x21
	regID           = 0x2F
	readFlag        = 0x40

	statusOnOneLine = 0x40
	romCheck        = 0x01
	interfaceCRC    = 0x04
	idB             = 0x10 // the low nibble is the silicon's revision
)

// A data frame has a status byte after each sample, and may end in a checksum.
const (
	samplesBytes  = 3 * inputs
	checksumBytes = 2
)

// resetRecovery is how long after a reset the chip ignores its bus, with room to spare.
const resetRecovery = time.Millisecond

var limitsB = limits{
	speed:         22500 * physic.KiloHertz, // the fastest that the maker's own example runs
	rangesV:       []float64{2.5, 5, 10},
	conversionsUs: []float64{1, 3, 5, 10, 20, 41, 81, 162, 324},
}

// OptsB describes an AD7606B in software mode, with all three OS pins high.
type OptsB struct {
	Opts
	CRC bool
}

// OversamplingB returns the highest ratio whose conversion takes at most a tenth of a period.
func OversamplingB(period time.Duration) int {
	ratio := 1
	for i, us := range limitsB.conversionsUs {
		if us <= daq.Microseconds(period)/10 {
			ratio = 1 << i
		}
	}
	return ratio
}

// Spec checks the options, and describes the chip that they make.
func (o OptsB) Spec() (daq.Spec, error) { return describe(o.Opts, limitsB, o.frameBytes()) }

func (o OptsB) frameBytes() int {
	if o.CRC {
		return samplesBytes + checksumBytes
	}
	return samplesBytes
}

// DevB is an AD7606B.
type DevB struct {
	conn                 spi.Conn
	lines                *Lines
	opts                 OptsB
	dataCRC, registerCRC *crc.Table
	askID                [2]byte
	zeros, in            [samplesBytes + checksumBytes]byte

	resets int // of the shared line, when the chip last gave its identity
	// Since then, whether nothing has driven the data line, and how often the chip has then given no identity.
	vanished bool
	refusals int
}

// NewB connects to an AD7606B.
func NewB(port spi.Port, lines *Lines, opts OptsB) (*DevB, error) {
	if _, err := opts.Spec(); err != nil {
		return nil, err
	}
	conn, err := port.Connect(opts.Speed, spi.Mode2, 8)
	if err != nil {
		return nil, err
	}
	return &DevB{
		conn: conn, lines: lines, opts: opts, askID: [2]byte{readFlag | regID},
		dataCRC: crc.NewTable(0x755B), registerCRC: crc.NewTable(0x07 << 8),
	}, nil
}

// Setup implements daq.Device.
func (d *DevB) Setup() []daq.Step {
	rangeCode := map[float64]byte{2.5: 0x00, 5: 0x11, 10: 0x33}[d.opts.RangeV]
	settings := [][2]byte{
		{regConfig, statusOnOneLine},
		{regRange, rangeCode}, {regRange + 1, rangeCode}, {regRange + 2, rangeCode}, {regRange + 3, rangeCode},
		{regOversampling, byte(bits.TrailingZeros(uint(d.opts.Oversampling)))},
	}
	steps := []daq.Step{
		// A chip that kept its settings hears only checksummed frames.
		d.send(d.sealed(readFlag|regID, 0)...).ThenPause(resetRecovery),
		d.send(d.sealed(regDiagnostics, romCheck)...),
		d.send(d.askID[:]...),
		{Do: d.identify},
	}
	for _, s := range settings { // no data frame would show a wrong range, so each is read back
		ask := []byte{readFlag | s[0], 0} // the answer comes in the next frame
		steps = append(steps, d.send(s[0], s[1]), d.send(ask...), daq.Expect(d.conn, daq.Exactly(s[1]), daq.Corrupt, ask...))
	}
	if d.opts.CRC {
		steps = append(steps, d.send(regDiagnostics, romCheck|interfaceCRC), d.send(d.sealed(0, 0)...))
	} else {
		steps = append(steps, d.send(0, 0))
	}
	return append(steps, d.send(d.zeros[:d.opts.frameBytes()]...)) // discards one conversion
}

// identify checks the answer to a read of the identity. A chip whose power has come
// back may need RESET before it gives one. That wipes the other chips' settings, so
// it is tried once, and only when something drives the data line again. A first
// refusal proves nothing, since the chip may have come back after the question.
func (d *DevB) identify() daq.Fault {
	reply := d.in[:2]
	if d.conn.Tx(d.askID[:], reply) != nil {
		return daq.BusError
	}
	switch {
	case reply[1]&0xF0 == idB:
		d.resets, d.vanished, d.refusals = d.lines.b.pulses, false, 0
		return daq.Healthy
	case reply[0]&reply[1] == 0xFF:
		d.vanished = true
	case d.vanished:
		if d.refusals++; d.refusals == 2 {
			d.lines.b.requested = true
		}
	}
	return daq.Diagnose(reply, daq.WrongChip)
}

func (d *DevB) sealed(command, value byte) []byte {
	return []byte{command, value, byte(d.registerCRC.Sum(0, []byte{command, value}) >> 8)}
}

func (d *DevB) send(frame ...byte) daq.Step { return daq.Send(d.conn, frame...) }

// Read implements daq.Device. A frame of zeros passes the checksum, so the
// input numbers in the status bytes are checked too.
func (d *DevB) Read(dst *daq.Reading) daq.Fault {
	if d.resets != d.lines.b.pulses {
		return daq.Reset
	}
	frame := d.in[:d.opts.frameBytes()]
	if d.conn.Tx(d.zeros[:len(frame)], frame) != nil {
		return daq.BusError
	}
	misnumbered := 0
	for i := range inputs {
		dst[i] = int32(int16(binary.BigEndian.Uint16(frame[3*i:])))
		if int(frame[3*i+2]&7) != i {
			misnumbered++
		}
	}
	switch {
	case misnumbered > 2: // no status bytes, as after a reset
		fault := daq.Diagnose(frame, daq.Reset)
		d.vanished = d.vanished || fault == daq.Unplugged && frame[0] == 0xFF
		return fault
	case misnumbered > 0, d.opts.CRC && d.dataCRC.Sum(0, frame) != 0:
		return daq.Corrupt
	}
	return daq.Healthy
}
