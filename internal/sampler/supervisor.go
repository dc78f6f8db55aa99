package sampler

import (
	"context"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/ommatid/ommatid/daq"
)

const (
	// retryPause keeps a sampler that cannot start from taking a whole core.
	retryPause = 250 * time.Millisecond
	// signalSpread is how much sooner than the daemon a signal to both may end the sampler.
	signalSpread = 10 * time.Millisecond
)

// Supervisor keeps a sampler process writing to a ring.
type Supervisor struct {
	spec     Spec
	ring     *SharedRing
	log      *zap.Logger
	first    *child
	restarts atomic.Uint64
}

// Start opens the rig in a sampler process, which takes no frames until Run, and stops when ctx ends.
func Start(ctx context.Context, spec Spec, ring *SharedRing, log *zap.Logger) (*Supervisor, error) {
	first, err := startChild(ctx, spec, ring)
	if err != nil {
		return nil, err
	}
	for _, skipped := range first.Skipped {
		log.Warn(skipped)
	}
	if first.NotRealTime != "" {
		log.Warn("sampling without real-time guarantees, so a busy machine may miss frames; "+
			"the service unit grants them, as do the rtprio and memlock limits", zap.String("refused", first.NotRealTime))
	}
	return &Supervisor{spec: spec, ring: ring, log: log, first: first}, nil
}

// Layout says what the frames' counts mean.
func (s *Supervisor) Layout() *daq.Layout { return s.first.Layout }

// RealTime reports whether the sampler got real-time priority and locked memory.
func (s *Supervisor) RealTime() bool { return s.first.NotRealTime == "" }

// Restarts returns how often the sampler has died.
func (s *Supervisor) Restarts() uint64 { return s.restarts.Load() }

// Run samples until the spec's frames are done or ctx ends. It replaces a sampler
// that dies, and the new one declares the gap.
func (s *Supervisor) Run(ctx context.Context) {
	for sampler := s.first; sampler != nil; sampler = s.restart(ctx) {
		s.log.Info("sampling", zap.Int("sampler_pid", sampler.cmd.Process.Pid), zap.Float64("rate_hz", s.Layout().RateHz))
		err := sampler.run(s.ring)
		if err != nil {
			time.Sleep(signalSpread)
		}
		if err == nil || ctx.Err() != nil {
			break
		}
		s.restarts.Add(1)
		s.log.Error("the sampler died; restarting it", zap.Error(err))
	}
}

// restart tries until a sampler starts, or returns nil when ctx ends.
func (s *Supervisor) restart(ctx context.Context) *child {
	for reported := ""; ; {
		sampler, err := startChild(ctx, s.spec, s.ring)
		if err == nil || ctx.Err() != nil {
			return sampler
		}
		if err.Error() != reported {
			reported = err.Error()
			s.log.Error("the sampler cannot start; trying on", zap.Error(err))
		}
		time.Sleep(retryPause)
	}
}
