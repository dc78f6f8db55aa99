// Package emulator stands in for a rig's chips, behind periph's bus and pin
// interfaces. Each is written from its data sheet, shares no constant with its
// driver, and is strict: a driver that breaks the chip's rules gets no good data.
package emulator

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/ommatid/ommatid/daq"
)

// systemCallTime is what a transfer costs on a real host, beyond its wire time.
const systemCallTime = 25 * time.Microsecond

// Inputs fills dst with what a chip's inputs carry at time t: volts for a
// converter, deg/s for a gyro.
type Inputs func(dst *[8]float64, t time.Duration)

// Board carries emulated chips, and is the clock that their drivers wait on.
// Its buses add up their time and do not spend it.
type Board struct {
	clock daq.Clock
	// busTime is the total of all transfers, and backlog the part of it since the
	// host last waited: how far behind the clock a real host would now be.
	busTime, backlog time.Duration
	converters       []interface{ convert() }
	faults           []Fault
	faultsFrom       time.Duration
	pins             map[string]*Pin
	dither           rand.PCG
	violation        string
}

// NewBoard returns an empty board.
func NewBoard(clock daq.Clock) *Board {
	return &Board{clock: clock, faultsFrom: math.MaxInt64, pins: map[string]*Pin{}}
}

// Now implements daq.Clock.
func (b *Board) Now() time.Duration { return b.clock.Now() }

// WaitUntil implements daq.Clock. Like real chips, these convert while the host waits.
func (b *Board) WaitUntil(t time.Duration) {
	for _, c := range b.converters {
		c.convert()
	}
	b.backlog = 0
	b.clock.WaitUntil(t)
}

// BusTime returns the time that all transfers so far would have taken.
func (b *Board) BusTime() time.Duration { return b.busTime }

// Violation returns the first rule of a chip that a driver broke, if any.
func (b *Board) Violation() string { return b.violation }

func (b *Board) violate(rule string) {
	if b.violation == "" {
		b.violation = rule
	}
}

// quantise rounds counts up or down at random, as a converter's own noise does, and clips.
func (b *Board) quantise(counts float64, lowest, highest int32) int32 {
	noise := float64(b.dither.Uint64()>>40) / (1 << 24)
	return int32(min(max(math.Floor(counts+noise), float64(lowest)), float64(highest)))
}

func microseconds(n int) time.Duration { return time.Duration(n) * time.Microsecond }
