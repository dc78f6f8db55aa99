package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/internal/stats"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// Dark is each channel's output with the lens capped.
type Dark struct {
	DarkV  []float64 `json:"dark_v"`
	NoiseV []float64 `json:"dark_noise_v"`
}

const (
	// maxDarkShare of the converter's range is more than an amplifier's offset should stray from what was expected.
	maxDarkShare = 0.02
	// maxDarkNoiseShare of the range is more than its noise: 30 counts at 16 bits.
	maxDarkNoiseShare = 0.001
)

// MeasureDark measures raw frames of a capped rig. The source's dark offsets say what to expect.
func MeasureDark(ctx context.Context, source pipeline.Source) (*Dark, error) {
	var slow levels
	whole, err := readLevels(ctx, wired.Under(source, calibration.Set{}), func(means []float64) {
		slow.add(&photodiode.Image{Light: [pixels]float64(means)})
	})
	if err != nil {
		return nil, err
	}
	d := &Dark{DarkV: whole.means(), NoiseV: whole.sds()}

	// Offsets drift too, but only light makes them wander by many counts within seconds.
	first := source.Layout().Channels[0]
	rangeV, noiseV := math.Abs(first.Scale)*float64(first.MaxCount), stats.Median(d.NoiseV)
	if wanderV := stats.Median(slow.sds()); noiseV > maxDarkNoiseShare*rangeV || wanderV > noiseV/2 && wanderV > rangeV/10_000 {
		return nil, fmt.Errorf("light is getting in: the channels vary by %.2g mV; cap the lens, and shade the fibres", 1000*noiseV)
	}
	expectedV := 0.0
	if expected := source.Calibration().Photodiodes.DarkV; len(expected) > 0 {
		expectedV = stats.Median(expected)
	}
	if levelV := stats.Median(d.DarkV); levelV-expectedV > maxDarkShare*rangeV {
		return nil, fmt.Errorf("light is getting in: the channels read %.3g V, where about %.3g V was expected; cap the lens, or correct dark_v in the config", levelV, expectedV)
	}
	return d, nil
}

// ErrNoOffsets refuses to measure offsets on a table.
var ErrNoOffsets = errors.New("a table's light has had its dark offsets removed; use a recording, --config or --demo")

// Set implements Finding.
func (d *Dark) Set() calibration.Set {
	return calibration.Set{Photodiodes: photodiode.Calibration{DarkV: d.DarkV, DarkNoiseV: d.NoiseV}}
}

// Summary implements Finding.
func (d *Dark) Summary() string {
	return fmt.Sprintf("Dark offsets: %s mV\nDark noise: %s mV r.m.s.", span(d.DarkV, 1000, nil), span(d.NoiseV, 1000, nil))
}
