package daq

import "time"

// Pacer says when to take frames.
type Pacer interface {
	// Wait blocks until a frame is due. It returns the due time and the number
	// of periods since the frame before, which is 1 unless ticks were missed.
	Wait() (due time.Duration, ticks uint64)
}

// HostPacer paces frames by the host's clock, on a grid of absolute deadlines.
type HostPacer struct {
	clock  Clock
	period time.Duration
	due    time.Duration
	begun  bool
}

// NewHostPacer returns a pacer whose first deadline is a period after the first call of Wait.
func NewHostPacer(clock Clock, period time.Duration) *HostPacer {
	return &HostPacer{clock: clock, period: period}
}

// Wait gives up a tick that is over half a period late, so frames never come
// in a burst, and each lies nearer to its own deadline than to any other.
func (p *HostPacer) Wait() (due time.Duration, ticks uint64) {
	if !p.begun {
		p.due, p.begun = p.clock.Now(), true
	}
	for {
		p.due += p.period
		ticks++
		p.clock.WaitUntil(p.due)
		late := p.clock.Now() - p.due
		if late < p.period/2 {
			return p.due, ticks
		}
		skipped := (late - p.period/2).Truncate(p.period)
		p.due += skipped
		ticks += uint64(skipped / p.period)
	}
}
