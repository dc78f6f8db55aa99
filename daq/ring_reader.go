package daq

import (
	"io"
	"os"
	"time"
)

// Reader is one goroutine's cursor in a ring.
type Reader struct {
	ring  *Ring
	id    int
	next  uint64
	dings [64]byte
}

// Reader returns the cursor that goes with the ring's id-th bell. It starts at the first frame.
func (r *Ring) Reader(id int) *Reader { return &Reader{ring: r, id: id} }

// Ready reports whether a frame is waiting.
func (r *Reader) Ready() bool { return r.next != r.ring.Written() }

// Read copies the next frame, and returns false if there is none yet. If the
// writer has lapped the reader, the frame's Loss is Overrun, and the jump in its
// Seq is exactly what was missed.
func (r *Reader) Read(f *Frame) bool {
	if !r.Ready() {
		return false
	}
	lapped := false
	for !r.ring.load(f, r.next) {
		// Land clear of the writer, so that one stall makes one gap.
		held := r.ring.slots - 1
		r.next, lapped = r.ring.Written()-(held-held/16), true
	}
	if lapped {
		f.Loss = Overrun
	}
	r.next++
	return true
}

// Wait sleeps until so many frames are unread, the timeout has passed or the
// ring has ended, and may return sooner. It returns io.EOF once the ring has
// ended and every frame has been read.
func (r *Reader) Wait(frames int, timeout time.Duration) error {
	want := r.next + uint64(frames)
	alarm := r.ring.alarm(r.id)
	alarm.Store(want) // before looking, so that a frame written meanwhile rings the bell
	defer alarm.Store(0)

	ended := r.ring.memory[endedWord].Load() != 0
	if written := r.ring.Written(); ended && written == r.next {
		return io.EOF
	} else if ended || written >= want {
		return nil
	}
	bell := r.ring.bells[r.id].Listen
	if err := bell.SetReadDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}
	if _, err := bell.Read(r.dings[:]); err != nil && !os.IsTimeout(err) {
		return err
	}
	return nil
}

// Tail returns the gap with which the ring ended, once Wait has returned io.EOF.
func (r *Reader) Tail() Gap {
	return Gap{Frames: r.ring.memory[tailWord].Load(), Cause: Loss(r.ring.memory[tailWord+1].Load())}
}
