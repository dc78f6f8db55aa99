package check

import (
	"context"
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/rig"
	"github.com/ommatid/ommatid/internal/stats"
)

// survey is what some seconds of frames showed.
type survey struct {
	config    *config.Config
	layout    *daq.Layout
	set       calibration.Set
	simulated bool
	// priority is why the process is not real-time, if it is not.
	priority error

	expected int // frames
	channels [daq.Channels]channel
	faults   [daq.MaxChips][daq.FaultKinds]int
	// These have a value for each frame taken, in microseconds.
	lateness, busTime []float64
	// swing has one for each frame expected: how far the eye's mean voltage was from its usual.
	swing []float64
}

// channel is the statistics of one channel's good values.
type channel struct {
	stats.Moments
	clipped int
}

func newSurvey(o Options, set calibration.Set) *survey {
	cfg := o.Config
	frames := max(1, int(o.Duration/cfg.Period()))
	return &survey{
		config: cfg, layout: cfg.Layout(), set: set, simulated: o.Emulated != nil, priority: o.GoRealTime(), expected: frames,
		lateness: make([]float64, 0, frames), busTime: make([]float64, 0, frames), swing: make([]float64, frames),
	}
}

func (s *survey) take(ctx context.Context, r *rig.Rig) error {
	sampler := daq.NewSampler(r, s.config.Period())
	for f := sampler.Next(); f.Seq < uint64(s.expected); f = sampler.Next() {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		var transfers time.Duration
		for i := range s.config.Chips {
			s.faults[i][f.Faults[i]]++
			transfers += r.TransferTime(i)
		}
		s.lateness, s.busTime = append(s.lateness, daq.Microseconds(f.Lateness)), append(s.busTime, daq.Microseconds(transfers))
		s.addValues(f)
	}
	return nil
}

func (s *survey) addValues(f *daq.Frame) {
	var (
		sample daq.Sample
		swing  float64
		pixels int
	)
	s.layout.Scale(&sample, f)
	for n, value := range &sample.Values {
		switch c := &s.channels[n]; {
		case !f.Bad.Has(n):
			if c.Add(value); n < daq.FirstGyro {
				swing, pixels = swing+value-c.Mean, pixels+1
			}
		case s.layout.Channels[n].Clipped(f.Counts[n]):
			c.clipped++
		}
	}
	s.swing[f.Seq] = swing / float64(max(1, pixels))
}

func (s *survey) frames() int { return len(s.lateness) }
