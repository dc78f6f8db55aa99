package calibrate

import (
	"context"
	"fmt"

	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/internal/stats"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// blockS spans whole cycles of 50 and 60 Hz mains, so a block's mean has no flicker.
const blockS = 0.1

// levels is each channel's light over a stretch of frames.
type levels [pixels]stats.Moments

func (l *levels) add(image *photodiode.Image) {
	for channel, light := range &image.Light {
		if !image.Bad.Has(channel) {
			l[channel].Add(light)
		}
	}
}

func (l *levels) each(of func(*stats.Moments) float64) []float64 {
	values := make([]float64, pixels)
	for channel := range l {
		values[channel] = of(&l[channel])
	}
	return values
}

func (l *levels) means() []float64 { return l.each(func(m *stats.Moments) float64 { return m.Mean }) }
func (l *levels) sds() []float64   { return l.each((*stats.Moments).SD) }

// readLevels returns the levels of a whole source, and gives visit the means of each block.
// It refuses a source that lasts under a second, or has a channel that is often bad.
func readLevels(ctx context.Context, source pipeline.Source, visit func(means []float64)) (*levels, error) {
	var whole, block levels
	rateHz, frames := source.Layout().RateHz, 0
	for o, err := range wired.Observations(ctx, source) {
		if err != nil {
			return nil, err
		}
		whole.add(&o.Image)
		block.add(&o.Image)
		if frames++; frames%max(1, int(blockS*rateHz+0.5)) == 0 {
			visit(block.means())
			block = levels{}
		}
	}
	if float64(frames) < rateHz {
		return nil, fmt.Errorf("too short: %d frames, where a second's worth is needed", frames)
	}
	return &whole, checkGood(source, &whole, frames)
}

// checkGood refuses if a channel that the rig has was bad in over a hundredth of the frames.
func checkGood(source pipeline.Source, l *levels, frames int) error {
	var bad []int
	for channel := range l {
		if l[channel].Count < 0.99*float64(frames) && !source.Layout().Channels[channel].Absent {
			bad = append(bad, channel)
		}
	}
	if len(bad) == 0 {
		return nil
	}
	return fmt.Errorf("%d channels were clipped or faulty, such as %s; use less light, or run `ommatid check`", len(bad), names(bad[:1]))
}
