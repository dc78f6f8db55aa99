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
	opts                 OptsB
	dataCRC, registerCRC *crc.Table
	zeros, in            [samplesBytes + checksumBytes]byte
}

// NewB connects to an AD7606B.
func NewB(port spi.Port, opts OptsB) (*DevB, error) {
	if _, err := opts.Spec(); err != nil {
		return nil, err
	}
	conn, err := port.Connect(opts.Speed, spi.Mode2, 8)
	if err != nil {
		return nil, err
	}
	return &DevB{conn: conn, opts: opts, dataCRC: crc.NewTable(0x755B), registerCRC: crc.NewTable(0x07 << 8)}, nil
}

// Setup implements daq.Device. It leaves RESET alone, since the other chips share it.
func (d *DevB) Setup() []daq.Step {
	rangeCode := map[float64]byte{2.5: 0x00, 5: 0x11, 10: 0x33}[d.opts.RangeV]
	settings := [][2]byte{
		{regConfig, statusOnOneLine},
		{regRange, rangeCode}, {regRange + 1, rangeCode}, {regRange + 2, rangeCode}, {regRange + 3, rangeCode},
		{regOversampling, byte(bits.TrailingZeros(uint(d.opts.Oversampling)))},
	}
	steps := []daq.Step{
		// A chip that kept its settings hears only checksummed frames.
		d.send(d.sealed(readFlag|regID, 0)...),
		d.send(d.sealed(regDiagnostics, romCheck)...),
		d.send(readFlag|regID, 0),
		d.expect(regID, daq.Bits{Mask: 0xF0, Want: idB}, daq.WrongChip),
	}
	for _, s := range settings { // no data frame would show a wrong range, so each is read back
		steps = append(steps, d.send(s[0], s[1]), d.send(readFlag|s[0], 0), d.expect(s[0], daq.Exactly(s[1]), daq.Corrupt))
	}
	if d.opts.CRC {
		steps = append(steps, d.send(regDiagnostics, romCheck|interfaceCRC), d.send(d.sealed(0, 0)...))
	} else {
		steps = append(steps, d.send(0, 0))
	}
	return append(steps, d.send(d.zeros[:d.opts.frameBytes()]...)) // discards one conversion
}

func (d *DevB) sealed(command, value byte) []byte {
	return []byte{command, value, byte(d.registerCRC.Sum(0, []byte{command, value}) >> 8)}
}

func (d *DevB) send(frame ...byte) daq.Step { return daq.Send(d.conn, frame...) }

// expect checks the answer to the read of a register in the frame before.
func (d *DevB) expect(register byte, bits daq.Bits, otherwise daq.Fault) daq.Step {
	return daq.Expect(d.conn, bits, otherwise, readFlag|register, 0)
}

// Read implements daq.Device. A frame of zeros passes the checksum, so the
// input numbers in the status bytes are checked too.
func (d *DevB) Read(dst *daq.Reading) daq.Fault {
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
		return daq.Diagnose(frame, daq.Reset)
	case misnumbered > 0, d.opts.CRC && d.dataCRC.Sum(0, frame) != 0:
		return daq.Corrupt
	}
	return daq.Healthy
}
