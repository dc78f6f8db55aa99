// Package daq acquires frames: it triggers the converters on time, reads them
// through passive drivers and hands the result on through a lock-free ring.
package daq

import (
	"fmt"
	"math/bits"
	"time"
)

// A frame's channels are the photodiodes as wired, then the gyro's three axes.
const (
	Channels  = 64
	FirstGyro = 61
)

// MaxChips is the most converters and gyros that one rig may have.
const MaxChips = 16

// Frame is one scan of every channel, as the converters gave it.
type Frame struct {
	// Seq counts frame periods, so a jump in it is a gap of exactly that size.
	Seq uint64
	// Trigger is when the channels were sampled, on a monotonic clock.
	Trigger time.Duration
	// Lateness is how long after its due time the host got to this frame.
	Lateness time.Duration
	Counts   [Channels]int32
	// Bad marks the counts that must not be used: faulty, clipped or absent.
	Bad Mask
	// Faults holds what is wrong with each chip, in the order of Layout.Chips.
	Faults [MaxChips]Fault
	// Loss says why the frames just before this one are missing, if they are.
	Loss Loss
}

// Sample is a frame in physical units, or a row of a table.
type Sample struct {
	Seq     uint64
	Trigger time.Duration
	// Values are linear light for the photodiodes and deg/s for the gyro.
	Values [Channels]float64
	Bad    Mask
}

// Mask is a set of channels.
type Mask uint64

// Has reports whether the channel is in the set.
func (m Mask) Has(channel int) bool { return m>>channel&1 != 0 }

// Count returns the number of channels in the set.
func (m Mask) Count() int { return bits.OnesCount64(uint64(m)) }

// ChannelName returns the name that tables and configs use for a channel.
func ChannelName(channel int) string {
	if channel < FirstGyro {
		return fmt.Sprintf("pd%02d", channel)
	}
	return [...]string{"gyro_yaw", "gyro_pitch", "gyro_roll"}[channel-FirstGyro]
}

// Gap is a run of frames that were due and are missing.
type Gap struct {
	Frames uint64
	Cause  Loss
}

// Loss is the cause of a gap.
type Loss uint8

// The causes of a gap.
const (
	NoLoss         Loss = iota
	MissedTick          // the sampler was not scheduled in time, or the scan outlasted the frame
	SamplerRestart      // the sampler process died
	Overrun             // the reader fell a whole ring behind
)

func (l Loss) String() string {
	if l > Overrun { // from a recording made by a later release
		return "unknown"
	}
	return [...]string{"none", "missed_tick", "sampler_restart", "overrun"}[l]
}
