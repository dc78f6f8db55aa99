package ads131m08

import (
	"errors"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/ommatid/ommatid/daq"
)

const (
	// pollInterval is the time between looks at DRDY. periph's WaitForEdge
	// allocates, and can take a millisecond.
	pollInterval = time.Microsecond
	// sharpEdge is the longest gap between two looks that still times an edge.
	sharpEdge = 20 * time.Microsecond
	// unsettled is the frames lost to a SYNC: its own, and two while the filters refill.
	unsettled = 3
)

// Bank is the chips that share a clock, a SYNC line and one chip's DRDY line.
//
// It is a daq.Pacer whose due times are the chips' sampling instants on the
// host's clock. They come from a line fitted through the edges of DRDY, so the
// host's jitter stays out of them and the error of the chips' clock is in them.
type Bank struct {
	drdy    gpio.PinIn
	sync    gpio.PinOut
	clock   daq.Clock
	nominal time.Duration
	// margin is how far from the line an edge is expected to lie, at most.
	margin time.Duration
	chips  []*Dev
	line   line
	early  bool // DRDY was last seen to fall before the margin

	syncRequested bool
	settling      int
}

// NewBank returns a bank with no chips yet, for frames of this period.
func NewBank(drdy gpio.PinIn, sync gpio.PinOut, clock daq.Clock, period time.Duration) (*Bank, error) {
	return &Bank{
		drdy: drdy, sync: sync, clock: clock, nominal: period, margin: min(sharpEdge, period/8),
		line: line{at: clock.Now(), period: float64(period)},
	}, errors.Join(drdy.In(gpio.PullUp, gpio.NoEdge), sync.Out(gpio.High))
}

// Wait implements daq.Pacer. A sample waits in the chips' queues, so a frame is
// given up only when the one after it is all but due.
func (b *Bank) Wait() (due time.Duration, ticks uint64) {
	for {
		b.line.advance(1)
		ticks++
		b.await()
		if b.within(1) {
			break
		}
		b.loseStep()
	}
	b.settling = max(0, b.settling-1)
	if b.syncRequested {
		b.synchronise()
	}
	return b.line.at, ticks
}

// await returns once the sample that is due has been converted.
func (b *Bank) await() {
	if b.chips[0].inStep && b.watch() {
		b.clock.WaitUntil(b.line.at)
		return
	}
	// DRDY means nothing until its chip has proved it again, so the line runs free.
	b.chips[0].inStep = false
	b.clock.WaitUntil(b.line.at + b.margin)
}

// watch polls DRDY around the due time, and reports whether it behaved.
func (b *Bank) watch() bool {
	opens, closes := b.line.at-b.margin, b.line.at+b.nominal/4
	b.clock.WaitUntil(opens)
	lastHigh := b.clock.Now()
	if b.ready() {
		if b.clock.Now() > opens+b.margin/2 { // the host was late, and learns nothing
			return true
		}
		// The edge was early, or the wire is stuck. Believe it only the second time.
		if b.early {
			b.line.restart(opens)
			return true
		}
		b.early = true
		return false
	}
	for b.early = false; lastHigh < closes; {
		b.clock.WaitUntil(lastHigh + pollInterval)
		before := b.clock.Now()
		if b.ready() {
			b.note(lastHigh, b.clock.Now())
			return true
		}
		lastHigh = before
	}
	return false
}

// note takes an edge that lies between two times.
func (b *Bank) note(after, before time.Duration) {
	switch edge := (after + before) / 2; {
	case before-after > b.margin: // preempted between the looks
	case edge > b.line.at+b.margin:
		b.line.restart(edge)
	default:
		b.line.observe(edge - b.line.at)
	}
}

func (b *Bank) ready() bool { return b.drdy.Read() == gpio.Low }

// within reports whether fewer than n samples have surely come since the frame's own.
func (b *Bank) within(n int) bool {
	return b.clock.Now() < b.line.at+time.Duration(n)*b.nominal-b.margin
}

func (b *Bank) loseStep() {
	for _, chip := range b.chips {
		chip.inStep = false
	}
}

func (b *Bank) requestSync() daq.Fault {
	b.syncRequested = true
	return daq.Healthy
}

// synchronise restarts every chip's filter at one instant, which is the only way
// to bring a chip back into line. It is done when a frame is due, to keep the beat.
func (b *Bank) synchronise() {
	before := b.clock.Now()
	lowered := b.sync.Out(gpio.Low)
	fell := b.clock.Now()
	b.clock.WaitUntil(fell + time.Microsecond)
	raised := b.sync.Out(gpio.High)
	// A pulse that was preempted has no known time. If it was long it also reset the chips, which they will report.
	b.syncRequested = lowered != nil || raised != nil || fell-before > 2*sharpEdge
	b.line.restart(fell)
	b.settling = unsettled
	b.loseStep()
}
