package daq_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/property"
)

// stopwatch is an instrument that measures nothing but when it was asked to.
type stopwatch struct {
	*daq.HostPacer
	clock *daq.VirtualClock
}

func newStopwatch(clock *daq.VirtualClock) stopwatch {
	return stopwatch{daq.NewHostPacer(clock, time.Millisecond), clock}
}

func (s stopwatch) Scan(f *daq.Frame, due time.Duration) {
	f.Trigger, f.Lateness = s.clock.Now(), s.clock.Now()-due
}

func TestStallsAreCountedAndNeverCaughtUp(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		clock := new(daq.VirtualClock)
		sampler := daq.NewSampler(newStopwatch(clock), time.Millisecond)
		first := *sampler.Next()
		previous := first
		for _, stallUs := range rapid.SliceOf(rapid.OneOf(rapid.IntRange(0, 2000), rapid.IntRange(0, 1e7))).Draw(t, "stalls") {
			clock.WaitUntil(clock.Now() + time.Duration(stallUs)*time.Microsecond)
			ready := clock.Now()
			f := *sampler.Next()
			switch {
			case f.Trigger-f.Lateness != first.Trigger+time.Duration(f.Seq)*time.Millisecond:
				t.Fatalf("frame %d at %v is off the grid", f.Seq, f.Trigger)
			case f.Trigger-previous.Trigger <= time.Millisecond/2:
				t.Fatalf("frames at %v and %v came in a burst", previous.Trigger, f.Trigger)
			case f.Trigger-ready > time.Millisecond:
				t.Fatalf("ready at %v, but took no frame until %v", ready, f.Trigger)
			case (f.Loss == daq.MissedTick) != (f.Seq > previous.Seq+1):
				t.Fatalf("frame %d after %d has loss %v", f.Seq, previous.Seq, f.Loss)
			}
			previous = f
		}
	})
}

func TestAResumedSamplerDeclaresTheGap(t *testing.T) {
	clock := new(daq.VirtualClock)
	clock.WaitUntil(1249 * time.Millisecond)
	sampler := daq.NewSampler(newStopwatch(clock), time.Millisecond)
	sampler.Resume(&daq.Frame{Seq: 1 << 33, Trigger: time.Second})

	if f := sampler.Next(); f.Seq != 1<<33+250 || f.Loss != daq.SamplerRestart {
		t.Errorf("first frame is %d with loss %v", f.Seq, f.Loss)
	}
	if f := sampler.Next(); f.Seq != 1<<33+251 || f.Loss != daq.NoLoss {
		t.Errorf("second frame is %d with loss %v", f.Seq, f.Loss)
	}
}

func TestSystemClockNeverWakesEarly(t *testing.T) {
	var clock daq.SystemClock
	for _, wait := range []time.Duration{-time.Second, 20 * time.Microsecond, 3 * time.Millisecond} {
		deadline := clock.Now() + wait
		clock.WaitUntil(deadline)
		if early := deadline - clock.Now(); early > 0 {
			t.Errorf("woke %v early", early)
		}
	}
}
