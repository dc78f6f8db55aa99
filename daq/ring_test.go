package daq

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ommatid/ommatid/internal/property"
)

// numbered returns a frame in which every field depends on seq, so that a torn one shows.
func numbered(seq uint64) Frame {
	f := Frame{Seq: seq, Trigger: time.Duration(seq * 3), Lateness: time.Duration(^seq), Bad: Mask(seq * 7)}
	for i := range f.Counts {
		f.Counts[i] = int32(seq) + int32(i)
	}
	return f
}

// intact reports whether f is as numbered made it, but for the reader's mark of an overrun.
func intact(f Frame) bool {
	f.Loss = NoLoss
	return f == numbered(f.Seq)
}

func heapRing(t testing.TB, frames, readers int) *Ring {
	bells := make([]Bell, readers)
	for i := range bells {
		bell, err := NewBell()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = bell.Listen.Close(), bell.Ring.Close() })
		bells[i] = bell
	}
	return NewRing(make([]atomic.Uint64, RingWords(frames)), bells...)
}

func TestReadersGetEveryFrameOrItsExactLoss(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		capacity := uint64(rapid.IntRange(1, 40).Draw(t, "capacity"))
		start := rapid.SampledFrom([]uint64{0, 1<<32 - 20, 1<<53 - 20}).Draw(t, "start")
		ring := NewRing(make([]atomic.Uint64, RingWords(int(capacity))))
		ring.memory[writtenWord].Store(start)
		readers := []*Reader{{ring: ring, next: start}, {ring: ring, next: start}}
		written, wanted := start, []uint64{start, start}

		t.Repeat(map[string]func(*rapid.T){
			"write": func(t *rapid.T) {
				for range rapid.IntRange(1, 50).Draw(t, "frames") {
					ring.Write(new(numbered(written)))
					written++
				}
			},
			"read": func(t *rapid.T) {
				i := rapid.IntRange(0, 1).Draw(t, "reader")
				for range rapid.IntRange(1, 50).Draw(t, "frames") {
					var f Frame
					if got := readers[i].Read(&f); got != (wanted[i] < written) {
						t.Fatalf("Read gave %v with %d frames unread", got, written-wanted[i])
					} else if !got {
						return
					}
					lapped := written-wanted[i] > capacity
					if !intact(f) || f.Seq < wanted[i] || (f.Seq > wanted[i]) != lapped || (f.Loss == Overrun) != lapped {
						t.Fatalf("wanted frame %d of %d, lapped %v; got %+v", wanted[i], written, lapped, f)
					}
					wanted[i] = f.Seq + 1
				}
			},
		})
	})
}

var tail = Gap{Frames: 7, Cause: SamplerRestart}

// follow reads until the ring ends, and checks that every frame was read whole or declared lost.
func follow(t *testing.T, reader *Reader, frames uint64, pause time.Duration) {
	var f Frame
	var next uint64
	for {
		if reader.Read(&f) {
			if !intact(f) || f.Seq < next || (f.Seq > next) != (f.Loss == Overrun) {
				t.Errorf("wanted frame %d, got %+v", next, f)
				return
			}
			next = f.Seq + 1
			time.Sleep(pause)
		} else if err := reader.Wait(1, time.Minute); err != nil {
			if !errors.Is(err, io.EOF) || next != frames || reader.Tail() != tail {
				t.Errorf("ended at frame %d of %d, with the tail %+v: %v", next, frames, reader.Tail(), err)
			}
			return
		}
	}
}

func TestConcurrentReadersNeverSeeATornFrame(t *testing.T) {
	const frames = 20_000
	ring := heapRing(t, 8, 2)
	var readers sync.WaitGroup
	readers.Go(func() { follow(t, ring.Reader(0), frames, 0) })
	readers.Go(func() { follow(t, ring.Reader(1), frames, time.Millisecond) })
	for seq := range uint64(frames) {
		ring.Write(new(numbered(seq)))
	}
	ring.End(tail)
	readers.Wait()
}

func TestNoWakeUpIsLost(t *testing.T) {
	ring := heapRing(t, 8, 1)
	taken := make(chan struct{})
	go func() {
		for seq := range uint64(5000) {
			ring.Write(new(numbered(seq)))
			<-taken
		}
	}()
	reader := ring.Reader(0)
	for range 5000 {
		for f := new(Frame); !reader.Read(f); {
			if err := reader.Wait(1, time.Hour); err != nil { // a lost one hangs the test
				t.Fatal(err)
			}
		}
		taken <- struct{}{}
	}
}

func TestRingAllocatesNothing(t *testing.T) {
	ring := heapRing(t, 8, 1)
	reader, f := ring.Reader(0), numbered(1)
	if n := testing.AllocsPerRun(100, func() {
		ring.alarm(0).Store(1)
		ring.Write(&f)
		reader.Read(&f)
		_ = reader.Wait(1, time.Hour) // the bell has been rung
	}); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}
}

func BenchmarkRing(b *testing.B) {
	ring := heapRing(b, 64_000, 1)
	reader, f := ring.Reader(0), numbered(1)
	for b.Loop() {
		ring.Write(&f)
		reader.Read(&f)
	}
}
