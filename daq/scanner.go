package daq

import "time"

// Unwired stands in Chip.Channels for an input that feeds no channel.
const Unwired = -1

// Chip is one chip of a rig.
type Chip struct {
	Device Device
	Spec   Spec
	// Channels gives the frame channel that each input feeds.
	Channels []int
}

// Wiring is everything that a Scanner drives.
type Wiring struct {
	Chips  []Chip
	Period time.Duration
	Clock  Clock
	// BusTime is read around each transfer to time it. On real buses it is
	// Clock.Now; an emulated bus adds up its time, and does not spend it.
	BusTime func() time.Duration
	// Trigger is nil if no chip needs one.
	Trigger Trigger
	// ChipClock is nil unless a chip's own clock sets the pace. Its due times
	// are then the instants of sampling.
	ChipClock Pacer
}

// Scanner is the Instrument made of a set of chips. It flags the channels of a
// faulty chip and sets the chip up again, one step a frame, while the others go on.
type Scanner struct {
	Pacer
	wiring Wiring
	slots  []slot // in the order of Wiring.Chips
	order  []int
	// blank is the counts of chips that give none. They lie between the rails, or they would pass for clipped.
	blank [Channels]int32
}

// NewScanner returns a scanner whose chips are yet to be set up. Scanning does that.
func NewScanner(w Wiring) *Scanner {
	s := &Scanner{Pacer: w.ChipClock, wiring: w}
	if s.Pacer == nil {
		s.Pacer = NewHostPacer(w.Clock, w.Period)
	}
	var specs []Spec
	for _, chip := range w.Chips {
		s.slots = append(s.slots, newSlot(chip))
		specs = append(specs, chip.Spec)
		for input, channel := range chip.Channels {
			if rails := chip.Spec.Inputs[input]; channel != Unwired {
				s.blank[channel] = (rails.MinCount + rails.MaxCount) / 2
			}
		}
	}
	s.order = NewSchedule(specs).Order
	return s
}

// Scan implements Instrument.
func (s *Scanner) Scan(f *Frame, due time.Duration) {
	clock, trigger := s.wiring.Clock, s.wiring.Trigger
	// The time is read before the edge, since a thread is likeliest to be preempted as a system call returns.
	f.Trigger = clock.Now()
	triggerFailed := trigger != nil && trigger.Raise() != nil
	raised := clock.Now()
	f.Lateness = f.Trigger - due
	if s.wiring.ChipClock != nil {
		f.Trigger = due
	}
	f.Trigger = f.Trigger.Round(time.Microsecond) // as tables give it, so that an export yields the same estimates

	f.Counts, f.Bad = s.blank, ^Mask(0)
	var waited time.Duration
	for _, i := range s.order {
		slot := &s.slots[i]
		if slot.Spec.Conversion > waited {
			waited = slot.Spec.Conversion
			clock.WaitUntil(raised + waited)
			triggerFailed = trigger.Lower() != nil || triggerFailed
		}
		if triggerFailed && slot.Spec.Conversion > 0 {
			f.Faults[i] = BusError
			continue
		}
		if slot.serve(&s.wiring) {
			slot.deliver(f)
		}
		f.Faults[i] = slot.report()
	}
}

// Start scans until every chip delivers samples or patience runs out, and
// returns what is then wrong with each.
func (s *Scanner) Start(patience time.Duration) [MaxChips]Fault {
	var f Frame
	for deadline := s.wiring.Clock.Now() + patience; !s.ready() && s.wiring.Clock.Now() < deadline; {
		due, _ := s.Wait()
		s.Scan(&f, due)
	}
	if s.wiring.ChipClock == nil { // the caller's first Wait lays a new grid
		s.Pacer = NewHostPacer(s.wiring.Clock, s.wiring.Period)
	}
	return f.Faults
}

func (s *Scanner) ready() bool {
	for i := range s.slots {
		if !s.slots[i].delivering {
			return false
		}
	}
	return true
}

// TransferTime returns how long the latest read of a chip took.
func (s *Scanner) TransferTime(chip int) time.Duration { return s.slots[chip].speed.latest }
