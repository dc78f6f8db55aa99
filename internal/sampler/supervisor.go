package sampler

import (
	"context"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/ommatid/ommatid/daq"
)

// retryPause keeps a sampler that cannot start from taking a whole core.
const retryPause = 250 * time.Millisecond

// Supervisor keeps a sampler process writing to a ring.
type Supervisor struct {
	spec     Spec
	ring     *SharedRing
	log      *zap.Logger
	first    *child
	restarts atomic.Uint64
	// running ends once the time of stopping has been noted, so that a sampler
	// that keeps up takes every frame that was due by then.
	running   context.Context
	stoppedAt time.Duration
}

// Start opens the rig in a sampler process, which takes no frames until Run, and stops when ctx ends.
func Start(ctx context.Context, spec Spec, ring *SharedRing, log *zap.Logger) (*Supervisor, error) {
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &Supervisor{spec: spec, ring: ring, log: log, running: running}
	context.AfterFunc(ctx, func() {
		s.stoppedAt = daq.SystemClock{}.Now()
		stop()
	})
	var err error
	if s.first, err = startChild(running, spec, ring); err != nil {
		return nil, err
	}
	for _, skipped := range s.first.Skipped {
		log.Warn(skipped)
	}
	if s.first.NotRealTime != "" {
		log.Warn("sampling without real-time guarantees, so a busy machine may miss frames; "+
			"the service unit grants them, as do the rtprio and memlock limits", zap.String("refused", s.first.NotRealTime))
	}
	return s, nil
}

// Layout says what the frames' counts mean.
func (s *Supervisor) Layout() *daq.Layout { return s.first.Layout }

// RealTime reports whether the sampler got real-time priority and locked memory.
func (s *Supervisor) RealTime() bool { return s.first.NotRealTime == "" }

// Restarts returns how often the sampler has died.
func (s *Supervisor) Restarts() uint64 { return s.restarts.Load() }

// Run samples until the spec's frames are done or it is stopped, and returns the gap
// after the last frame. It replaces a sampler that dies, and the new one declares that gap.
func (s *Supervisor) Run() (tail daq.Gap) {
	tail.Cause = daq.MissedTick
	for sampler := s.first; sampler != nil; sampler = s.restart() {
		s.log.Info("sampling", zap.Int("sampler_pid", sampler.cmd.Process.Pid), zap.Float64("rate_hz", s.Layout().RateHz))
		written := s.ring.Written()
		err := sampler.run(s.ring)
		if s.ring.Written() > written {
			tail.Cause = daq.MissedTick
		}
		if err == nil || s.running.Err() != nil {
			break
		}
		tail.Cause = daq.SamplerRestart
		s.restarts.Add(1)
		s.log.Error("the sampler died; restarting it", zap.Error(err))
	}
	taken, due := s.progress()
	tail.Frames = due - taken
	return tail
}

// progress returns the number of frames that the ring accounts for, and of those that have fallen due.
func (s *Supervisor) progress() (taken, due uint64) {
	var last daq.Frame
	if !s.ring.Last(&last) {
		return 0, 0
	}
	period := s.Layout().Period()
	now := daq.SystemClock{}.Now() + period/2 // the last frame may have been that late
	if s.running.Err() != nil {
		now = s.stoppedAt
	}
	overdue := max(0, now-last.Trigger) / period
	return last.Seq + 1, min(last.Seq+1+uint64(overdue), s.spec.Frames)
}

// restart tries until a sampler starts, or returns nil once none is needed.
func (s *Supervisor) restart() *child {
	for reported := ""; ; time.Sleep(retryPause) {
		if _, due := s.progress(); due == s.spec.Frames {
			return nil
		}
		sampler, err := startChild(s.running, s.spec, s.ring)
		if err == nil || s.running.Err() != nil {
			return sampler
		}
		if err.Error() != reported {
			reported = err.Error()
			s.log.Error("the sampler cannot start; trying on", zap.Error(err))
		}
	}
}
