package pipeline

import (
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/estimate"
)

// Result is all that the Processor makes of one sample.
type Result struct {
	// Observation has the gyro as it read with this frame, lag and all.
	Observation
	Features *estimate.Features
	// Estimates are in the order of the kinds given to NewProcessor.
	Estimates []estimate.Estimate
}

// Processor turns samples into estimates. It has no clock, does no I/O and
// allocates nothing per frame, so the same samples always give the same results.
type Processor struct {
	calibrator *Calibrator
	extractor  *estimate.Extractor
	estimators []estimate.Estimator
	result     Result
}

// NewProcessor returns a processor that runs the given estimators on a stream with this layout.
func NewProcessor(layout *daq.Layout, set calibration.Set, model *estimate.Model, kinds ...Kind) *Processor {
	p := &Processor{
		calibrator: NewCalibrator(layout, set),
		extractor:  estimate.NewExtractor(model.Settings, layout.RateHz),
		result:     Result{Estimates: make([]estimate.Estimate, len(kinds))},
	}
	for _, kind := range kinds {
		p.estimators = append(p.estimators, kind.New(model, layout.RateHz))
	}
	return p
}

// Process takes the next sample. The result is reused by the next call.
func (p *Processor) Process(s *daq.Sample) *Result {
	r := &p.result
	p.calibrator.Calibrate(&r.Observation, s)
	r.Features = p.extractor.Update(r.Seq, r.Trigger, &r.Image)
	for i, estimator := range p.estimators {
		r.Estimates[i] = estimator.Update(r.Features)
	}
	return r
}

// GyroLag is how much later than the image the gyro shows the same instant.
func (p *Processor) GyroLag() time.Duration { return p.calibrator.GyroLag() }
