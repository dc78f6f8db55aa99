package daq

import (
	"cmp"
	"time"
)

// retryInterval is how long a fault may last before the chip is set up again,
// and the rest between attempts. Brief faults pass without losing a setup's time.
const retryInterval = 100 * time.Millisecond

// slot looks after one chip: it reads it, judges it and nurses it back.
type slot struct {
	Chip
	reading    Reading
	delivering bool

	// fault keeps the first cause until samples flow again, so that one
	// incident is one change of state, however many attempts it takes.
	fault Fault
	since time.Duration

	setup    []Step
	next     int // len(setup) once the chip is set up
	resumeAt time.Duration

	repeats repeatDetector
	speed   speedMonitor
}

func newSlot(chip Chip) slot {
	return slot{Chip: chip, setup: chip.Device.Setup(), speed: newSpeedMonitor(chip.Spec)}
}

// serve gives the chip its turn on the bus, and reports whether it gave a usable reading.
func (s *slot) serve(w *Wiring) bool {
	s.delivering = false
	switch now := w.Clock.Now(); {
	case now < s.resumeAt:
	case s.next < len(s.setup):
		s.stepSetup(w.Clock)
	default:
		s.read(now, w.BusTime)
	}
	return s.delivering
}

func (s *slot) stepSetup(clock Clock) {
	step := s.setup[s.next]
	fault := step.Do()
	s.since = clock.Now()
	if fault != Healthy {
		s.fault, s.next, s.resumeAt = cmp.Or(s.fault, fault), 0, s.since+retryInterval
		return
	}
	s.next, s.resumeAt = s.next+1, s.since+step.Pause
}

func (s *slot) read(now time.Duration, busTime func() time.Duration) {
	began := busTime()
	fault := s.Device.Read(&s.reading)
	if fault == Healthy {
		s.speed.add(busTime() - began)
		if s.repeats.frozen(&s.reading, s.Spec.Inputs) {
			fault = Stale
		}
	}
	switch fault {
	case Healthy:
		s.fault, s.delivering = Healthy, true
	case Settling:
		s.since = now
	default:
		if s.fault == Healthy {
			s.fault, s.since = fault, now
		}
		if fault == Reset || now-s.since >= retryInterval {
			s.next = 0
		}
	}
}

func (s *slot) deliver(f *Frame) {
	for input, channel := range s.Channels {
		if channel == Unwired {
			continue
		}
		f.Counts[channel] = s.reading[input]
		if !s.Spec.Inputs[input].Clipped(s.reading[input]) {
			f.Bad &^= 1 << channel
		}
	}
}

func (s *slot) report() Fault {
	if s.fault == Healthy && s.speed.slow {
		return SlowBus
	}
	return s.fault
}
