package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/internal/stats"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// Flat is each channel's response to an even field.
type Flat struct {
	Gain []float64 `json:"gain"`
	Dead []int     `json:"dead_channels"`
}

const (
	// minFlatSignal, over the dark noise, keeps an error in the offsets out of the gains.
	minFlatSignal = 200
	// maxUnevenness is how much a channel's share of the light may vary while the rig is turned.
	maxUnevenness = 0.01
)

// MeasureFlat measures frames of a rig that is turned about behind a diffuser.
func MeasureFlat(ctx context.Context, source pipeline.Source) (*Flat, error) {
	var shares levels
	whole, err := readLevels(ctx, source, func(means []float64) {
		floats.Scale(1/floats.Sum(means), means)
		shares.add(&photodiode.Image{Light: [pixels]float64(means)})
	})
	if err != nil {
		return nil, err
	}
	// Where the dark noise is not known, a count stands in for it.
	noise := math.Abs(source.Layout().Channels[0].Scale)
	if known := source.Calibration().Photodiodes.DarkNoiseV; len(known) > 0 {
		noise = stats.Median(known)
	} else if source.Layout().Channels[0].MaxCount == 0 {
		noise = 0
	}
	if !(stats.Median(whole.means()) > minFlatSignal*noise) {
		return nil, errors.New("too dark: take the cap off, and light the diffuser to about half of full scale")
	}

	f := new(Flat)
	f.Gain, f.Dead = relative(whole.means())
	for channel, share := range &shares {
		if unevenness := share.SD() / share.Mean; !slices.Contains(f.Dead, channel) && !(unevenness <= maxUnevenness) {
			return nil, fmt.Errorf("the field is not even: the share of the light on %s varied by %.1f%%; hold the diffuser against the lens, or use a thicker one", names([]int{channel}), 100*unevenness)
		}
	}
	return f, nil
}

// Set implements Finding.
func (f *Flat) Set() calibration.Set {
	return calibration.Set{Photodiodes: photodiode.Calibration{Gain: f.Gain}}
}

// Summary implements Finding.
func (f *Flat) Summary() string { return "Gains: " + span(f.Gain, 1, f.Dead) + deadLine(f.Dead) }
