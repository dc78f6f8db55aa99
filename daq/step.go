package daq

import (
	"time"

	"periph.io/x/conn/v3"
)

// Step is a part of a chip's setup that takes no more bus time than a Read, so
// that a chip can be set up between the reads of the others.
type Step struct {
	Do func() Fault
	// Pause is the least time that the chip needs before the next step.
	Pause time.Duration
}

// ThenPause returns the step with a pause after it.
func (s Step) ThenPause(d time.Duration) Step { return Step{Do: s.Do, Pause: d} }

// Send returns a step that makes one transfer, and ignores any reply.
func Send(c conn.Conn, out ...byte) Step {
	var in []byte
	if c.Duplex() == conn.Full {
		in = make([]byte, len(out))
	}
	return Step{Do: func() Fault {
		if c.Tx(out, in) != nil {
			return BusError
		}
		return Healthy
	}}
}

// Bits is the value that some bits of a register should have.
type Bits struct{ Mask, Want byte }

// Exactly is the Bits of a whole register.
func Exactly(value byte) Bits { return Bits{Mask: 0xFF, Want: value} }

// Expect returns a step that makes one transfer, and checks the register in the
// last byte of the reply. If that is wrong, the step fails with the given fault.
func Expect(c conn.Conn, bits Bits, otherwise Fault, out ...byte) Step {
	spi := c.Duplex() == conn.Full
	in := make([]byte, 1)
	if spi {
		in = make([]byte, len(out))
	}
	return Step{Do: func() Fault {
		switch {
		case c.Tx(out, in) != nil:
			return BusError
		case in[len(in)-1]&bits.Mask == bits.Want:
			return Healthy
		case spi: // which, unlike I2C, has no acknowledgement to show that a chip is there
			return Diagnose(in, otherwise)
		}
		return otherwise
	}}
}
