package daq

import "time"

// Clock is monotonic time. Drivers and emulators take one, so that tests can
// run a rig faster than real time and exactly the same way twice.
type Clock interface {
	Now() time.Duration
	// WaitUntil returns at time t, or at once if t has passed.
	WaitUntil(t time.Duration)
}

// VirtualClock is a Clock that moves only when something waits on it.
type VirtualClock struct{ now time.Duration }

// Now returns the latest time waited for.
func (c *VirtualClock) Now() time.Duration { return c.now }

// WaitUntil jumps to t.
func (c *VirtualClock) WaitUntil(t time.Duration) { c.now = max(c.now, t) }
