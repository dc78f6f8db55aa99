//go:build !linux

package daq

import "time"

// SystemClock is the time since the process started. Sampling in real time needs Linux.
type SystemClock struct{}

var epoch = time.Now()

// Now returns the time since the process started.
func (SystemClock) Now() time.Duration { return time.Since(epoch) }

// WaitUntil sleeps until t.
func (c SystemClock) WaitUntil(t time.Duration) { time.Sleep(t - c.Now()) }
