package sampler

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// priority is above the kernel's interrupt threads, at 50, and below its watchdogs.
const priority = 80

// GoRealTime gives the process SCHED_FIFO and locks its memory, as far as it
// may. The error says what was refused; the process can carry on without it.
func GoRealTime() error {
	// Without real-time priority, the kernel would otherwise add 50 us to every sleep.
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, 1, 0, 0, 0)

	scheduling := scheduleThreads()
	// Locking on fault leaves out the parts of the program that the sampler never runs.
	locking := unix.Mlockall(unix.MCL_CURRENT | unix.MCL_FUTURE | unix.MCL_ONFAULT)
	switch {
	case scheduling != nil && locking != nil:
		return fmt.Errorf("SCHED_FIFO: %w; locked memory: %w", scheduling, locking)
	case scheduling != nil:
		return fmt.Errorf("SCHED_FIFO: %w", scheduling)
	case locking != nil:
		return fmt.Errorf("locked memory: %w", locking)
	}
	return nil
}

// scheduleThreads raises every thread, and later ones inherit it. The runtime
// hands goroutines between threads, so raising one locked thread would leave it
// waiting on ordinary ones whenever the machine is busy.
func scheduleThreads() error {
	threads, err := os.ReadDir("/proc/self/task")
	if err != nil {
		return err
	}
	for _, thread := range threads {
		id, err := strconv.Atoi(thread.Name())
		if err == nil {
			err = unix.SchedSetAttr(id, &unix.SchedAttr{Policy: unix.SCHED_FIFO, Priority: priority}, 0)
		}
		if err != nil && !errors.Is(err, unix.ESRCH) {
			return err
		}
	}
	return nil
}
