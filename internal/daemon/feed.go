package daemon

import (
	"context"
	"errors"
	"math"

	"go.uber.org/zap"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/internal/sampler"
	"github.com/ommatid/ommatid/recording"
)

// feed is where the frames come from.
type feed struct {
	mode   live.Mode
	header recording.Header
	// run writes frames to the ring until they are done or it is stopped, and returns the gap after the last.
	run        func() (tail daq.Gap, err error)
	supervisor *sampler.Supervisor // nil in a replay
}

func (o *Options) rateHz() float64 {
	if o.Replay != nil {
		return o.Replay.Header().Layout.RateHz
	}
	return o.Config.RateHz
}

// openFeed returns a feed that stops when ctx ends.
func (o *Options) openFeed(ctx context.Context, ring *sampler.SharedRing, log *zap.Logger) (*feed, error) {
	frames := uint64(math.MaxUint64)
	if o.Duration > 0 {
		frames = max(1, uint64(o.Duration.Seconds()*o.rateHz()+0.5))
	}
	if o.Replay != nil {
		return &feed{
			mode:   live.Replay,
			header: *o.Replay.Header(),
			run:    func() (daq.Gap, error) { return replay(ctx, o.Replay, ring.Ring, frames) },
		}, nil
	}

	calibration, err := o.Config.LoadCalibration()
	if err != nil {
		return nil, err
	}
	f := &feed{mode: live.Demo, header: recording.Header{Simulated: true, Calibration: calibration, Config: string(o.Config.Source)}}
	if o.Demo == nil {
		if calibration.Simulated {
			return nil, errors.New("the calibration " + o.Config.Calibration + " was measured on simulated data, and does not describe this rig")
		}
		f.mode, f.header.Simulated = live.Rig, false
	}
	f.supervisor, err = sampler.Start(ctx, sampler.Spec{ConfigText: f.header.Config, Demo: o.Demo, Frames: frames}, ring, log)
	if err != nil {
		return nil, err
	}
	f.header.Layout = *f.supervisor.Layout()
	f.run = func() (daq.Gap, error) { return f.supervisor.Run(), nil }
	return f, nil
}
