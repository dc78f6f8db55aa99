// Package live keeps what there is to know about a running stream of frames:
// its estimates, their quality and the rig's health.
package live

import (
	"slices"
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// Readout is the result of one frame.
type Readout struct {
	Seq uint64
	// Time is the frame's trigger time, counted from the first frame.
	Time time.Duration
	// Trigger is the same on the machine's monotonic clock.
	Trigger time.Duration
	// Estimate is the default estimator's.
	Estimate estimate.Estimate
	// Gyro is the reading that came with the frame, lag and all.
	Gyro gyro.Reading
}

// Snapshot is the state of a stream after some frame. It never changes.
type Snapshot struct {
	Health
	// Latest, and all down to Quality, describe the newest frame.
	Latest    Readout
	Estimates []estimate.Estimate // in the order of pipeline.Estimators
	Image     photodiode.Image
	// SiteYawDPS is the local estimator's answer at each of the ValidSites.
	SiteYawDPS [photodiode.SiteCount]float64
	ValidSites photodiode.Set

	Quality *Quality
}

// Monitor runs every estimator on a stream of frames, and keeps count. It has
// no clock, so a recording gives the same snapshots as the daemon did. One
// goroutine owns it.
type Monitor struct {
	layout    *daq.Layout
	local     *estimate.LocalMap
	processor *pipeline.Processor
	scorer    *scorer
	health    Health

	sample  daq.Sample
	result  *pipeline.Result
	origin  time.Duration
	readout Readout
}

// NewMonitor returns a monitor for a stream with this layout.
func NewMonitor(layout *daq.Layout, set calibration.Set, model *estimate.Model) *Monitor {
	processor := pipeline.NewProcessor(layout, set, model, pipeline.Estimators...)
	return &Monitor{
		layout:    layout,
		local:     model.Local(),
		processor: processor,
		scorer:    newScorer(processor.GyroLag(), layout.RateHz),
		health:    newHealth(),
	}
}

// Estimate does the urgent half of a frame's work. The readout is reused by the next call.
func (m *Monitor) Estimate(f *daq.Frame) *Readout {
	if m.result == nil {
		m.origin = f.Trigger
	}
	m.layout.Scale(&m.sample, f)
	m.result = m.processor.Process(&m.sample)
	m.readout = Readout{Seq: f.Seq, Time: f.Trigger - m.origin, Trigger: f.Trigger, Estimate: m.result.Estimates[0], Gyro: m.result.Gyro}
	return &m.readout
}

// Account does the rest, once the estimate is out. Latency is the time from the
// trigger until then.
func (m *Monitor) Account(f *daq.Frame, latency time.Duration) {
	m.health.add(m.layout, f, latency)
	m.scorer.add(m.result)
}

// Lose counts a gap after the last frame. Any other shows in the frame that follows it.
func (m *Monitor) Lose(tail daq.Gap) { m.health.lose(tail) }

// Snapshot copies the present state.
func (m *Monitor) Snapshot() *Snapshot {
	s := &Snapshot{Health: m.health, Latest: m.readout, Quality: m.scorer.quality}
	if m.result == nil {
		return s
	}
	s.Estimates, s.Image, s.ValidSites = slices.Clone(m.result.Estimates), m.result.Image, m.result.Features.ValidSites
	for site := range s.SiteYawDPS {
		if s.ValidSites.Has(site) {
			s.SiteYawDPS[site] = m.local.At(m.result.Features, site)
		}
	}
	return s
}
