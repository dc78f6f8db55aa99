// Package walk calibrates a rig from a minute of waving it at a textured scene.
//
// Whenever the gyro says that the image has moved by exactly one pixel spacing
// along a row of the lattice, each pixel sees what its neighbour saw just before.
// Which channels match at those moments gives the wiring, the ratio of what they
// report gives their gains, and the timing of the match gives the gyro's lag.
package walk

import (
	"context"
	"errors"
	"fmt"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

const pixels = photodiode.Pixels

// Result is what a walk shows about the rig.
type Result struct {
	// Channel gives, for each pixel, the channel that its fibre feeds.
	Channel []int `json:"channel"`
	// Gain is by channel, with a geometric mean of 1. A dead channel's is 1.
	Gain []float64 `json:"gain"`
	// Dead lists the channels that do not respond. They fill the pixels left over.
	Dead     []int         `json:"dead_channels"`
	Mounting gyro.Mounting `json:"gyro_mounting"`
	// LagMs is positive when the gyro is late.
	LagMs float64 `json:"gyro_lag_ms"`

	// GainError is the largest of the gains' relative standard errors.
	GainError  float64 `json:"gain_error"`
	LagErrorMs float64 `json:"gyro_lag_error_ms"`
	// OrientedBy is what told the lattice from its mirror images.
	OrientedBy Witness `json:"oriented_by"`
	// The result comes from this stretch of the input.
	FromS float64 `json:"from_s"`
	ToS   float64 `json:"to_s"`
}

// Measure analyses a source two minutes at a time, and stops at the first stretch that
// decides everything. If none does, the error says what the liveliest one lacked.
func Measure(ctx context.Context, source pipeline.Source) (*Result, error) {
	for _, channel := range source.Layout().Channels[daq.FirstGyro:] {
		if channel.Absent {
			return nil, errors.New("it needs all three gyro axes, and the input lacks some or all of them")
		}
	}
	refusal, mostMovingS := errors.New("the input has no frames"), -1.0
	for w, err := range windows(ctx, source) {
		if err != nil {
			return nil, err
		}
		result, err := w.measure(source.Calibration())
		if _, hopeless := errors.AsType[*mirrorError](err); err == nil || hopeless {
			return result, err
		}
		if movingS := w.movingS(); movingS > mostMovingS {
			refusal, mostMovingS = err, movingS
		}
	}
	return nil, refusal
}

// Results less certain than these are refused: they might miss by 1% or by 1 ms.
const (
	maxGainError    = 0.004
	maxNonlinearity = 0.008
	maxLagErrorMs   = 0.3
)

func (w *window) measure(known calibration.Set) (*Result, error) {
	if err := w.checkMotion(); err != nil {
		return nil, err
	}
	if err := w.takeLogs(); err != nil {
		return nil, err
	}
	w.deflicker()
	roll, lagS, err := w.roughLag()
	if err != nil {
		return nil, err
	}
	lattice, err := w.findLattice(roll, lagS)
	if err != nil {
		return nil, err
	}
	fit, err := w.refine(lattice, lagS)
	if err != nil {
		return nil, err
	}
	if err := fit.check(); err != nil {
		return nil, err
	}
	lattice.mounting[gyro.Roll].Reversed = fit.rollReversed
	result := &Result{
		Gain: fit.gains(), GainError: fit.gainError,
		LagMs: 1000 * fit.lagS, LagErrorMs: 1000 * fit.lagErrorS,
		Dead:  members(photodiode.AllPixels &^ w.live),
		FromS: w.startS, ToS: w.startS + float64(len(w.light))*w.periodS,
	}
	if err := result.orient(lattice, known); err != nil {
		return nil, err
	}
	return result, nil
}

func (f *fit) check() error {
	switch {
	case f.nonlinearity > maxNonlinearity+3*f.gainError:
		return fmt.Errorf("the gains differ by %.1f%% between dim and bright views, so the dark offsets are wrong; run `ommatid calibrate dark` first, or subtract them from a table", 100*f.nonlinearity)
	case f.gainError > maxGainError:
		return fmt.Errorf("it fixes the gains only to ± %.2f%%, where %g%% is needed; wave for longer, in brighter light", 100*f.gainError, 100*maxGainError)
	case 1000*f.lagErrorS > maxLagErrorMs:
		return fmt.Errorf("it fixes the gyro's lag only to ± %.2f ms, where %g ms is needed; wave more briskly and for longer, at a more distant scene", 1000*f.lagErrorS, maxLagErrorMs)
	}
	return nil
}

func members(set photodiode.Set) []int {
	list := []int{}
	for i := range pixels {
		if set.Has(i) {
			list = append(list, i)
		}
	}
	return list
}
