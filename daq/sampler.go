package daq

import "time"

// Instrument is a whole rig, as the sampler sees it.
type Instrument interface {
	Pacer
	// Scan triggers and reads every chip. It sets all of f but Seq and Loss,
	// allocates nothing, and reports trouble in f.Bad and f.Faults.
	Scan(f *Frame, due time.Duration)
}

// Sampler takes numbered frames from an instrument.
type Sampler struct {
	instrument Instrument
	period     time.Duration
	frame      Frame
	started    bool
	resumed    bool
}

// NewSampler returns a sampler whose first frame is number 0.
func NewSampler(instrument Instrument, period time.Duration) *Sampler {
	return &Sampler{instrument: instrument, period: period}
}

// Resume carries on the numbering of a sampler that died after taking last.
func (s *Sampler) Resume(last *Frame) { s.frame, s.resumed = *last, true }

// Next waits for a frame and takes it. The frame is reused by the next call.
func (s *Sampler) Next() *Frame {
	f := &s.frame
	previous := f.Trigger
	due, ticks := s.instrument.Wait()
	s.instrument.Scan(f, due)

	f.Loss = NoLoss
	switch {
	case s.started:
		f.Seq += ticks
		if ticks > 1 {
			f.Loss = MissedTick
		}
	case s.resumed:
		f.Seq += uint64(max(1, (f.Trigger-previous+s.period/2)/s.period))
		f.Loss = SamplerRestart
	}
	s.started = true
	return f
}
