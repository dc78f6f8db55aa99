package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/internal/figure"
	"github.com/ommatid/ommatid/internal/stats"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// Still is the gyro's behaviour at rest, by channel as wired. An absent axis has zeros.
type Still struct {
	BiasDPS gyro.Rates `json:"bias_dps"`
	// NoiseDensity is the white noise, from the Allan deviation near 0.1 s.
	NoiseDensity [gyro.Axes]float64 `json:"noise_dps_per_root_hz"`
	// InstabilityDPS is the least Allan deviation over 0.664: an upper bound, if the curve is still falling.
	InstabilityDPS gyro.Rates           `json:"instability_dps"`
	AllanTauS      []float64            `json:"allan_tau_s"`
	AllanDPS       [gyro.Axes][]float64 `json:"allan_dps"`
}

const (
	minStillS = 5
	// A gyro's noise, averaged over a block, stays well within maxSwingDPS; a hand's steadiest hold does not.
	maxSwingDPS = 0.7
	maxShakeDPS = 2.0
	// maxBiasDPS is above any data sheet's zero-rate error.
	maxBiasDPS = 25.0
	// minTurnDPS is the least steady reading that could account for a changing view.
	minTurnDPS = 2.0
)

// restingAxis watches one gyro channel.
type restingAxis struct {
	whole, block, blocks stats.Moments
	allan                allan
}

// MeasureStill measures frames of a rig at rest, and refuses as soon as it moves.
func MeasureStill(ctx context.Context, source pipeline.Source) (*Still, error) {
	layout := source.Layout()
	if !slices.ContainsFunc(layout.Channels[daq.FirstGyro:], func(c daq.Channel) bool { return !c.Absent }) {
		return nil, errors.New("the input has no gyro")
	}
	known := calibration.Set{Photodiodes: source.Calibration().Photodiodes}
	var axes [gyro.Axes]restingAxis
	var view restingView
	frames, blockFrames := 0, max(2, int(blockS*layout.RateHz+0.5))
	for o, err := range wired.Observations(ctx, wired.Under(source, known)) {
		if err != nil {
			return nil, err
		}
		frames++
		view.add(&o.Image, blockFrames)
		for axis, rate := range o.Gyro.Rates {
			if !o.Gyro.Valid[axis] {
				continue
			}
			if swing := axes[axis].add(rate, blockFrames); swing > maxSwingDPS {
				return nil, fmt.Errorf("the rig moved: after %.1f s its %v rate changed by %.1f deg/s; stand it on something firm, and leave it alone",
					float64(frames)/layout.RateHz, gyro.Axis(axis), swing)
			}
		}
	}
	if seconds := float64(frames) / layout.RateHz; seconds < minStillS {
		return nil, fmt.Errorf("too short: %.1f s at rest, where %d s are needed", seconds, minStillS)
	}
	s := new(Still)
	for axis := range gyro.Axis(gyro.Axes) {
		if s.AllanDPS[axis] = []float64{}; !layout.Channels[daq.FirstGyro+axis].Absent {
			if err := s.describe(axis, &axes[axis], frames, layout.RateHz); err != nil {
				return nil, err
			}
		}
	}
	if floats.Norm(s.BiasDPS[:], 2) > minTurnDPS && view.drifting() {
		return nil, errors.New("the rig moved: the gyro reads a steady turn, and the view keeps changing; stand it on something firm, or cap the lens if it is the scene that moves")
	}
	return s, nil
}

// add takes a rate. If that ends a block, it returns how far the block lies from those before.
func (a *restingAxis) add(rate float64, blockFrames int) (swingDPS float64) {
	a.whole.Add(rate)
	a.allan.add(rate)
	if a.block.Add(rate); a.block.Count < float64(blockFrames) {
		return 0
	}
	if a.blocks.Count > 0 {
		swingDPS = math.Abs(a.block.Mean - a.blocks.Mean)
	}
	a.blocks.Add(a.block.Mean)
	a.block = stats.Moments{}
	return swingDPS
}

func (s *Still) describe(axis gyro.Axis, a *restingAxis, frames int, rateHz float64) error {
	switch {
	case a.whole.Count < 0.9*float64(frames):
		return fmt.Errorf("the gyro's %v channel was clipped, faulty or empty in %.0f of %d frames", axis, float64(frames)-a.whole.Count, frames)
	case a.whole.SD() > maxShakeDPS:
		return fmt.Errorf("the rig moved: its %v rate shakes by %.1f deg/s r.m.s.; stand it away from fans and motors", axis, a.whole.SD())
	case math.Abs(a.whole.Mean) > maxBiasDPS:
		return fmt.Errorf("the rig moved, or the gyro's zero level is wrong: its %v rate is a steady %.0f deg/s", axis, a.whole.Mean)
	}
	deviations := a.allan.deviations()
	for n := len(s.AllanTauS); n < len(deviations); n++ {
		s.AllanTauS = append(s.AllanTauS, math.Ldexp(1/rateHz, n))
	}
	white := min(max(0, int(math.Round(math.Log2(0.1*rateHz)))), len(deviations)-1)
	s.BiasDPS[axis], s.AllanDPS[axis] = a.whole.Mean, deviations
	s.NoiseDensity[axis] = deviations[white] * math.Sqrt(2*s.AllanTauS[white])
	s.InstabilityDPS[axis] = slices.Min(deviations) / 0.664
	return nil
}

// restingView watches the light for a steady turn, which the gyro would take for its bias.
type restingView struct {
	block           levels
	frames          int
	shares          []float64
	blocks, changed int
}

func (v *restingView) add(image *photodiode.Image, blockFrames int) {
	v.block.add(image)
	if v.frames++; v.frames%blockFrames != 0 {
		return
	}
	const minChange = 0.02 // of all the light, from one block to the next: a turn of 1 or 2 deg/s in a wood
	shares, previous := v.block.means(), v.shares
	total := floats.Sum(shares)
	floats.Scale(1/total, shares)
	if lit := total > 2*floats.Sum(v.block.sds()); lit && previous != nil && floats.Distance(shares, previous, 1) > minChange+v.noise(total) {
		v.changed++
	}
	v.block, v.shares = levels{}, shares
	v.blocks++
}

// noise is more than the block's own scatter could add to the change in its shares.
func (v *restingView) noise(total float64) float64 {
	return 2 * floats.Sum(v.block.sds()) / total / math.Sqrt(v.block[photodiode.CentrePixel].Count)
}

func (v *restingView) drifting() bool { return 2*v.changed > v.blocks }

// Set implements Finding.
func (s *Still) Set() calibration.Set {
	return calibration.Set{Gyro: gyro.Calibration{BiasDPS: &s.BiasDPS, NoiseDensity: &s.NoiseDensity, InstabilityDPS: &s.InstabilityDPS}}
}

// Summary implements Finding.
func (s *Still) Summary() string {
	var lines []string
	for axis := range gyro.Axis(gyro.Axes) {
		if len(s.AllanDPS[axis]) > 0 {
			lines = append(lines, fmt.Sprintf("%-10s  bias %+.3f deg/s, noise %.2g deg/s/√Hz, instability at most %.2g deg/s",
				daq.ChannelName(daq.FirstGyro+int(axis)), s.BiasDPS[axis], s.NoiseDensity[axis], s.InstabilityDPS[axis]))
		}
	}
	return strings.Join(lines, "\n")
}

// Figure implements Plotted.
func (s *Still) Figure() *figure.Figure {
	panel := figure.Panel{
		Title: "Gyro at rest",
		X:     figure.Axis{Label: "Averaging time (s)", Log: true},
		Y:     figure.Axis{Label: "Allan deviation (deg/s)", Log: true},
	}
	for axis, deviations := range s.AllanDPS {
		if len(deviations) > 0 {
			panel.Series = append(panel.Series, figure.Series{
				Name: gyro.Axis(axis).String(), X: s.AllanTauS[:len(deviations)], Y: deviations,
				Style: figure.LinePoints, Colour: figure.Colour(axis),
			})
		}
	}
	return &figure.Figure{Name: "still", Panels: []figure.Panel{panel}}
}
