package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/outfile"
	"github.com/ommatid/ommatid/internal/sim"
	"github.com/ommatid/ommatid/recording"
)

type simulateCmd struct {
	Out      string         `required:"" placeholder:"OUT" help:"Where to write: .csv, .parquet, .arrows, or a new folder for a recording."`
	Duration *time.Duration `placeholder:"DURATION" help:"Length of the walk, such as 90s or 30m (default: the motion file's, or else 1m)."`
	Rate     float64        `default:"1000" placeholder:"HZ" help:"Frame rate (default: ${default})."`

	sim.Options `embed:"" group:"Simulation"`
}

const (
	minSimulatedHz, maxSimulatedHz = 100, 20_000
	maxSimulatedDuration           = 100 * time.Hour
)

func (c *simulateCmd) Run(ctx context.Context) error {
	if !(c.Rate >= minSimulatedHz && c.Rate <= maxSimulatedHz) {
		return fmt.Errorf("--rate is %g, and must be from %d to %d", c.Rate, minSimulatedHz, maxSimulatedHz)
	}
	if c.Duration != nil && (c.Duration.Seconds()*c.Rate < 2 || *c.Duration > maxSimulatedDuration) {
		return fmt.Errorf("--duration is %v, and must be from two frames to %v", *c.Duration, maxSimulatedDuration)
	}
	if err := cmp.Or(outfile.Guard(c.Out, c.Scene, c.Motion), recording.CheckOutput(c.Out)); err != nil {
		return err
	}
	walk, err := newWalk(c.Options)
	if err != nil {
		return err
	}
	duration := cmp.Or(walk.MotionLength(), time.Minute)
	if c.Duration != nil {
		duration = *c.Duration
	}
	debug.SetGCPercent(writingGCPercent)
	source := simulation{sim.NewStream(walk, c.Rate, duration), ctx, newProgressBar(c.Out)}
	err = recording.Write(c.Out, source)
	if source.bar.clear(); err != nil {
		return err
	}
	fmt.Printf("Wrote %v of simulated walk at %g Hz to %s\n", duration.Round(time.Millisecond), c.Rate, c.Out)
	return nil
}

// newWalk builds a walk, and says on standard error what it skipped as damaged.
func newWalk(options sim.Options) (*sim.Walk, error) {
	walk, err := sim.New(options)
	if err != nil {
		return nil, err
	}
	warn(walk.Damage()...)
	return walk, nil
}

// simulation is a stream that shows its progress, and ends with its context.
type simulation struct {
	*sim.Stream
	ctx context.Context
	bar *progressBar
}

func (s simulation) ReadFrames(dst []daq.Frame) (int, error) {
	if err := context.Cause(s.ctx); err != nil {
		return 0, err
	}
	s.bar.show(s.Progress())
	return s.Stream.ReadFrames(dst)
}
