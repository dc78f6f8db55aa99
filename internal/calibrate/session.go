package calibrate

import (
	"context"
	"io"
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/rig"
	"github.com/ommatid/ommatid/internal/sim"
)

// Guide talks to whoever handles the rig.
type Guide interface {
	// Ask gives an instruction, and returns when it has been followed.
	Ask(ctx context.Context, instruction string) error
	// Progress says how much of a measurement is done.
	Progress(done, total time.Duration)
}

// Session is a live rig and the person who handles it.
type Session struct {
	// Known is what has been measured so far. Procedures use its offsets and its mounting.
	Known calibration.Set

	rig     *rig.Rig
	sampler *daq.Sampler
	clock   daq.Clock
	config  *config.Config
	guide   Guide
	bench   *sim.Bench // nil for a real rig
}

// Open starts a session on a real rig.
func Open(cfg *config.Config, guide Guide) (*Session, error) {
	r, err := rig.Open(cfg)
	if err != nil {
		return nil, err
	}
	return newSession(cfg, r, daq.SystemClock{}, guide), nil
}

// Demo starts a session on a rig's drivers and emulated chips, in simulated
// time. The simulator follows each instruction; the procedures are told nothing of its truth.
func Demo(cfg *config.Config, walk *sim.Walk, guide Guide) (*Session, error) {
	bench, clock := sim.NewBench(walk), new(daq.VirtualClock)
	r, err := rig.Emulate(cfg, bench, clock)
	if err != nil {
		return nil, err
	}
	s := newSession(cfg, r, clock, guide)
	s.bench = bench
	return s, nil
}

func newSession(cfg *config.Config, r *rig.Rig, clock daq.Clock, guide Guide) *Session {
	return &Session{rig: r, sampler: daq.NewSampler(r, cfg.Period()), clock: clock, config: cfg, guide: guide}
}

// Close releases the rig.
func (s *Session) Close() error { return s.rig.Close() }

// settling is skipped before each measurement: the jolt of a key press, and what chips held while nobody read them.
const settling = 300 * time.Millisecond

// arrange has the rig set up as the instruction says, which is as the stimulus does on the demo's bench.
func (s *Session) arrange(ctx context.Context, instruction string, stimulus sim.Stimulus) error {
	if s.bench != nil {
		s.bench.Present(stimulus)
	}
	return s.guide.Ask(ctx, instruction)
}

// capture returns the rig's next frames as a source.
func (s *Session) capture(duration time.Duration) *capture {
	for settled := s.clock.Now() + settling; s.clock.Now() < settled; {
		s.sampler.Next()
	}
	return &capture{session: s, layout: s.rig.Layout(), duration: duration, start: s.clock.Now()}
}

// capture is a pipeline.Source of live frames.
type capture struct {
	session         *Session
	layout          *daq.Layout
	start, duration time.Duration
	// after, if it is set, is called as soon as each frame has been taken.
	after func(*daq.Frame) error
}

func (c *capture) Layout() *daq.Layout { return c.layout }

func (c *capture) Calibration() calibration.Set {
	return c.session.Known.Over(c.session.config.Nominal())
}

// Read gives one frame at a time, so that analysing it fits in the wait for the next.
func (c *capture) Read(dst []daq.Sample) (int, error) {
	frame := c.session.sampler.Next()
	done := min(max(0, frame.Trigger-c.start), c.duration)
	if c.session.guide.Progress(done, c.duration); done == c.duration {
		return 0, io.EOF
	}
	c.layout.Scale(&dst[0], frame)
	if c.after != nil {
		return 1, c.after(frame)
	}
	return 1, nil
}
