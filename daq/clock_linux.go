package daq

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// SystemClock is CLOCK_MONOTONIC: the same in every process, and never stepped.
type SystemClock struct{}

// Go's monotonic reading is CLOCK_MONOTONIC less a constant, and costs no
// system call, so the constant is measured once.
var epoch, epochMonotonic = func() (time.Time, time.Duration) {
	var (
		best   time.Time
		at     time.Duration
		spread = time.Hour
	)
	for range 16 { // keep the reading least disturbed by preemption
		var ts unix.Timespec
		before := time.Now()
		_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &ts) // cannot fail for this clock
		if took := time.Since(before); took < spread {
			best, at, spread = before.Add(took/2), time.Duration(ts.Nano()), took
		}
	}
	return best, at
}()

// Now returns the time since boot.
func (SystemClock) Now() time.Duration { return epochMonotonic + time.Since(epoch) }

// spinMargin is how long before a deadline sleeping gives way to spinning: a
// little more than the kernel usually takes to wake a real-time thread.
const spinMargin = 100 * time.Microsecond

// WaitUntil sleeps to just short of t and spins the rest. Go's own timers
// round short waits up to a millisecond.
//
// The sleep is hidden from Go's scheduler, which would otherwise take the
// goroutine's processor away and cost two more thread wake-ups a frame.
func (c SystemClock) WaitUntil(t time.Duration) {
	for now := c.Now(); now < t; now = c.Now() {
		if now >= t-spinMargin {
			continue
		}
		wake := unix.NsecToTimespec(int64(t - spinMargin))
		// The only error is EINTR, and then the loop goes round again.
		_, _, _ = unix.RawSyscall6(unix.SYS_CLOCK_NANOSLEEP, unix.CLOCK_MONOTONIC, unix.TIMER_ABSTIME, uintptr(unsafe.Pointer(&wake)), 0, 0, 0)
	}
}
