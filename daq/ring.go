package daq

import (
	"os"
	"sync/atomic"
	"unsafe"
)

// A ring's memory is a header, then the frames. Words of the header that
// change while frames flow have a cache line each.
const (
	maxReaders  = 2
	lineWords   = 16
	writtenWord = 0 * lineWords // the number of frames ever written
	endedWord   = 1 * lineWords // non-zero once no more will be
	tailWord    = endedWord + 1 // the Gap after the last frame, in two words
	alarmWord   = 2 * lineWords // for each reader, the count to wake it at, or zero
	headerWords = alarmWord + maxReaders*lineWords
	frameWords  = int(unsafe.Sizeof(Frame{}) / 8)
)

// Ring carries frames from one writer to its readers, without locks. The writer
// never waits: it overwrites the oldest frame, whoever has yet to read it.
//
// All its state is in its memory, which processes may share, so a new writer
// can take over from one that died in the middle of a frame.
type Ring struct {
	memory []atomic.Uint64
	slots  uint64
	bells  []Bell
}

// Bell is the pipe on which an idle reader sleeps.
type Bell struct{ Listen, Ring *os.File }

// NewBell returns a bell. Its files are the caller's to close.
func NewBell() (Bell, error) {
	listen, ring, err := os.Pipe()
	return Bell{Listen: listen, Ring: ring}, err
}

// RingWords returns the size of the memory that holds so many frames.
func RingWords(frames int) int {
	return headerWords + (frames+1)*frameWords // one more slot, for the frame being written
}

// NewRing returns the ring that lives in memory, which starts out zeroed. It
// has a reader for each bell, and at most two.
func NewRing(memory []atomic.Uint64, bells ...Bell) *Ring {
	if len(bells) > maxReaders {
		panic("daq: too many ring readers")
	}
	return &Ring{memory: memory, slots: uint64((len(memory) - headerWords) / frameWords), bells: bells}
}

// Written returns the number of frames ever written.
func (r *Ring) Written() uint64 { return r.memory[writtenWord].Load() }

// Write publishes a frame, and wakes the readers that asked for it.
func (r *Ring) Write(f *Frame) {
	index := r.Written()
	slot := r.slot(index)
	for i, word := range words(f) {
		slot[i].Store(word)
	}
	r.memory[writtenWord].Store(index + 1)
	for reader := range r.bells {
		if at := r.alarm(reader).Load(); at != 0 && at <= index+1 {
			r.wake(reader)
		}
	}
}

// End tells the readers that no more frames will come. The tail is those that
// were due after the last one written, which no later frame can declare.
func (r *Ring) End(tail Gap) {
	r.memory[tailWord].Store(tail.Frames)
	r.memory[tailWord+1].Store(uint64(tail.Cause))
	r.memory[endedWord].Store(1)
	for reader := range r.bells {
		r.wake(reader)
	}
}

// Last copies the newest frame, if there is one. It is for a writer that takes over.
func (r *Ring) Last(f *Frame) bool {
	return r.Written() > 0 && r.load(f, r.Written()-1)
}

func (r *Ring) wake(reader int) {
	r.alarm(reader).Store(0)                // first, or the woken reader's next alarm could be wiped
	_, _ = r.bells[reader].Ring.Write(ding) // a reader that has gone needs no waking
}

var ding = []byte{1}

// load copies a frame, and reports whether the writer left it alone meanwhile.
func (r *Ring) load(f *Frame, index uint64) bool {
	slot, dst := r.slot(index), words(f)
	for i := range dst {
		dst[i] = slot[i].Load()
	}
	return r.Written()-index < r.slots
}

func (r *Ring) slot(index uint64) *[frameWords]atomic.Uint64 {
	return (*[frameWords]atomic.Uint64)(r.memory[headerWords+int(index%r.slots)*frameWords:])
}

func (r *Ring) alarm(reader int) *atomic.Uint64 { return &r.memory[alarmWord+reader*lineWords] }

// words views a frame, which holds no pointers, as the words to copy atomically.
func words(f *Frame) *[frameWords]uint64 { return (*[frameWords]uint64)(unsafe.Pointer(f)) }
