package ad7606

import (
	"errors"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/ommatid/ommatid/daq"
)

// Pins are the control lines that a rig's chips share. A RESET line is nil if no chip is on it.
type Pins struct{ Convst, ResetPlain, ResetB gpio.PinOut }

// Lines works the Pins. It is the chips' daq.Trigger.
type Lines struct {
	convst   gpio.PinOut
	plain, b resetLine
}

// NewLines takes over the pins. The first trigger resets every AD7606B, which then reads its mode straps.
func NewLines(pins Pins, clock daq.Clock) (*Lines, error) {
	return &Lines{
		convst: pins.Convst,
		plain:  resetLine{pin: pins.ResetPlain, clock: clock, width: time.Microsecond},
		b:      resetLine{pin: pins.ResetB, clock: clock, width: 20 * time.Microsecond, requested: pins.ResetB != nil},
	}, pins.Convst.Out(gpio.Low)
}

// Raise starts a conversion. A reset clears every chip's results, so one that
// was asked for during the last scan is made now, when none are waiting.
func (l *Lines) Raise() error {
	return errors.Join(l.b.serve(), l.plain.serve(), l.convst.Out(gpio.High))
}

// Lower readies CONVST for the next conversion.
func (l *Lines) Lower() error { return l.convst.Out(gpio.Low) }

type resetLine struct {
	pin       gpio.PinOut
	clock     daq.Clock
	width     time.Duration
	requested bool
	pulses    int
}

// serve makes the pulse that was asked for, if one was.
func (r *resetLine) serve() error {
	if !r.requested {
		return nil
	}
	raised := r.pin.Out(gpio.High)
	r.clock.WaitUntil(r.clock.Now() + r.width)
	err := errors.Join(raised, r.pin.Out(gpio.Low))
	r.clock.WaitUntil(r.clock.Now() + time.Microsecond)
	r.requested, r.pulses = err != nil, r.pulses+1
	return err
}
