// Package sampler is the real-time process that takes frames, and the
// supervisor that keeps one running.
//
// Sampling has a process to itself because a Go process has one collector and
// one scheduler, and a busy HTTP server delays both.
package sampler

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/rig"
	"github.com/ommatid/ommatid/internal/sim"
)

// Command is the hidden command by which the program becomes the sampler.
const Command = "sampler"

// The supervisor sends a Spec on standard input, and the sampler answers with a
// greeting on standard output. One more JSON value starts the frames, and the
// end of standard input stops them: so the sampler never outlives the daemon.

// Spec tells a sampler what to sample.
type Spec struct {
	ConfigText string
	// Demo, if set, puts the config's chips on emulated buses.
	Demo *Demo
	// Frames is the number to deliver or declare lost before ending.
	Frames uint64
}

// Demo is what emulated chips are to see and suffer.
type Demo struct {
	World  sim.Options
	Faults []rig.Injection
}

type greeting struct {
	Layout      *daq.Layout
	NotRealTime string
	Skipped     []string // damaged parts of the demo's motion file
	Error       string
}

// memoryLimit turns the collector back on should some path leak.
const memoryLimit = 64 << 20

// Main is the sampler process.
func Main() error {
	// These signals often reach the whole process group, and are the daemon's to act on.
	signal.Reset()
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	_ = os.WriteFile("/proc/self/comm", []byte("ommatid-sampler"), 0) // a name for ps, where there is a /proc

	orders, answer := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var spec Spec
	if err := orders.Decode(&spec); err != nil {
		return fmt.Errorf("the sampler is started by the run command: %w", err)
	}
	ring, err := inheritRing()
	if err != nil {
		return answer.Encode(greeting{Error: err.Error()})
	}
	var hello greeting
	instrument, err := spec.open(&hello, ring.Written() > 0)
	if err != nil {
		return answer.Encode(greeting{Error: err.Error()})
	}
	defer instrument.Close()

	hello.Layout = instrument.Layout()
	if err := settle(ring); err != nil {
		hello.NotRealTime = err.Error()
	}
	if err := answer.Encode(hello); err != nil {
		return err
	}
	if orders.Decode(new(bool)) == nil {
		sample(instrument, ring, spec.Frames, stopAtEOF(os.Stdin))
	}
	return nil
}

// stopAtEOF returns a flag that is set when r ends.
func stopAtEOF(r io.Reader) *atomic.Bool {
	stop, reading := new(atomic.Bool), make(chan struct{})
	go func() {
		close(reading)
		_, _ = io.Copy(io.Discard, r)
		stop.Store(true)
	}()
	// A goroutine that blocks in a read keeps the only processor until the runtime
	// notices, some milliseconds later. That must be over before the first frame.
	<-reading
	return stop
}

// open insists on every chip at first. In the middle of a walk, some are better than none.
func (s Spec) open(hello *greeting, restarting bool) (*rig.Rig, error) {
	cfg, err := config.Parse([]byte(s.ConfigText), "")
	if err != nil {
		return nil, err
	}
	if s.Demo == nil && restarting {
		return rig.OpenDegraded(cfg)
	} else if s.Demo == nil {
		return rig.Open(cfg)
	}
	world, err := sim.New(s.Demo.World)
	if err != nil {
		return nil, err
	}
	hello.Skipped = world.Damage()
	return rig.Emulate(cfg, world, daq.SystemClock{}, s.Demo.Faults...)
}

// settle does all that could later delay a frame, and then goes real-time.
func settle(ring *SharedRing) error {
	runtime.GOMAXPROCS(1)
	debug.FreeOSMemory()
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(memoryLimit)
	ring.touch()
	return GoRealTime()
}

func sample(instrument *rig.Rig, ring *SharedRing, frames uint64, stop *atomic.Bool) {
	var clock daq.SystemClock
	period := instrument.Layout().Period()
	sampler := daq.NewSampler(instrument, period)

	// Deadlines count from when the loop begins. A new grid keeps clear of the
	// kernel's tick, which comes on whole milliseconds; a restart keeps to the old one.
	grid := 200*time.Microsecond + rand.N(500*time.Microsecond)
	var last daq.Frame
	if ring.Last(&last) {
		sampler.Resume(&last)
		grid = last.Trigger - last.Lateness
	}
	clock.WaitUntil(grid + (clock.Now() - grid).Truncate(period) + period)

	for !stop.Load() {
		frame := sampler.Next()
		if frame.Seq < frames {
			ring.Write(frame)
		}
		if frame.Seq+1 >= frames {
			return
		}
		// Yielding now, with time to spare, keeps the runtime from preempting the loop at a worse moment.
		runtime.Gosched()
	}
}
