package ad7606

import (
	"errors"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/ommatid/ommatid/daq"
)

// Lines are the control lines that a rig's chips share. It is their daq.Trigger.
type Lines struct {
	convst, plainReset gpio.PinOut
	clock              daq.Clock
	resetRequested     bool
}

// NewLines takes the CONVST line, and the RESET line of the plain AD7606s if there are any.
func NewLines(convst, plainReset gpio.PinOut, clock daq.Clock) (*Lines, error) {
	return &Lines{convst: convst, plainReset: plainReset, clock: clock}, convst.Out(gpio.Low)
}

// Raise starts a conversion. A reset clears every chip's results, so one that
// was asked for during the last scan is made now, when none are waiting.
func (l *Lines) Raise() error {
	if l.resetRequested {
		l.resetRequested = false
		if err := pulse(l.plainReset, l.clock, time.Microsecond, time.Microsecond); err != nil {
			return err
		}
	}
	return l.convst.Out(gpio.High)
}

// Lower readies CONVST for the next conversion.
func (l *Lines) Lower() error { return l.convst.Out(gpio.Low) }

func (l *Lines) requestReset() daq.Fault {
	l.resetRequested = true
	return daq.Healthy
}

// ResetB resets every AD7606B on a RESET line, which makes them read their
// mode straps. It is for start-up: the chips lose their settings.
func ResetB(pin gpio.PinOut, clock daq.Clock) error {
	return pulse(pin, clock, 20*time.Microsecond, time.Millisecond)
}

func pulse(pin gpio.PinOut, clock daq.Clock, width, rest time.Duration) error {
	raised := pin.Out(gpio.High)
	clock.WaitUntil(clock.Now() + width)
	lowered := pin.Out(gpio.Low)
	clock.WaitUntil(clock.Now() + rest)
	return errors.Join(raised, lowered)
}
