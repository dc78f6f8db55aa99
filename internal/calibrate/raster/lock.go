package raster

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

const (
	pixels = photodiode.Pixels

	binWidth = 10 * time.Millisecond
	// The analysis holds a little more than the film, and looks for the flashes every so often.
	heldBins  = int((Length + 10*time.Second) / binWidth)
	checkBins = int(2 * time.Second / binWidth)
	// slack is how far the flashes may be from their proper length and spacing.
	slack = 250 * time.Millisecond
)

// bin sums the frames of 10 ms.
type bin struct {
	light  [pixels]float32
	bad    photodiode.Set
	frames int
}

// level is the mean over the channels. Clipped values count, since a flash may well clip.
func (b *bin) level() (level float64) {
	for _, light := range &b.light {
		level += float64(light)
	}
	return level / float64(pixels*b.frames)
}

// Responses holds each channel's light with the dot at each place, or NaN where it is not known.
type Responses [pixels][Side * Side]float64

// watch reads a source until it has seen the whole film.
func watch(ctx context.Context, source pipeline.Source) (*Responses, error) {
	var bins []bin
	var levels []float64 // of all bins but the last, which is still filling
	var first time.Duration
	for o, err := range wired.Observations(ctx, source) {
		if err != nil {
			return nil, err
		}
		if bins == nil || o.Trigger-first > 2*time.Duration(heldBins)*binWidth+Length { // at the start, or after a long gap
			bins, levels, first = append(bins[:0], bin{}), levels[:0], o.Trigger
		}
		for time.Duration(len(bins))*binWidth <= o.Trigger-first {
			levels = append(levels, bins[len(bins)-1].level())
			if len(levels)%checkBins == 0 {
				if start, end, ok := findFlashes(levels); ok {
					return respond(bins, start, end), nil
				}
			}
			if bins = append(bins, bin{}); len(levels) == 2*heldBins {
				bins, levels = slices.Delete(bins, 0, heldBins), slices.Delete(levels, 0, heldBins)
				first += time.Duration(heldBins) * binWidth
			}
		}
		b := &bins[len(bins)-1]
		for channel, light := range &o.Image.Light {
			b.light[channel] += float32(light)
		}
		b.bad, b.frames = b.bad|o.Image.Bad, b.frames+1
	}
	if start, end, ok := findFlashes(levels); ok {
		return respond(bins, start, end), nil
	}
	return nil, errors.New("the rig did not see the film's two white flashes; aim it at the screen, dim the room, and let the page play to its end")
}

// findFlashes returns the bins at which the last two flashes began, if they are a film's.
func findFlashes(levels []float64) (start, end int, ok bool) {
	from := max(0, len(levels)-heldBins)
	known := slices.DeleteFunc(slices.Clone(levels[from:]), math.IsNaN)
	if len(levels) < int(Length/binWidth) || len(known) == 0 {
		return 0, 0, false
	}
	slices.Sort(known)
	// The flashes last 2 s together, so the light that is exceeded for 1 s is theirs.
	threshold := (known[len(known)/2] + known[max(0, len(known)-int(flash/binWidth))]) / 2

	near := func(bins int, want time.Duration) bool { return (time.Duration(bins)*binWidth - want).Abs() <= slack }
	var flashes []int
	rise, lastLit := 0, -len(levels)
	for i := from; i < len(levels); i++ {
		switch dark := i-lastLit > int(dwell/binWidth); { // shorter dips are a pulsed backlight or lost frames
		case levels[i] > threshold && dark:
			rise, lastLit = i, i
		case levels[i] > threshold:
			lastLit = i
		case dark && rise > 0:
			if near(lastLit+1-rise, flash) {
				flashes = append(flashes, rise)
			}
			rise = 0
		}
	}
	if len(flashes) < 2 {
		return 0, 0, false
	}
	start, end = flashes[len(flashes)-2], flashes[len(flashes)-1]
	return start, end, near(end-start, flashToFlash)
}

// respond averages the light over the middle of each dot's stay, clear of the screen's refreshes and afterglow.
func respond(bins []bin, start, end int) *Responses {
	binAt := func(t time.Duration) int {
		return start + int(math.Round(float64(end-start)*float64(t)/float64(flashToFlash)))
	}
	responses := new(Responses)
	for place := range Side * Side {
		var sum bin
		for _, b := range bins[binAt(dotStart(place)+dwell*3/10):binAt(dotStart(place)+dwell*8/10)] {
			for channel, light := range &b.light {
				sum.light[channel] += light
			}
			sum.bad, sum.frames = sum.bad|b.bad, sum.frames+b.frames
		}
		for channel, light := range &sum.light {
			if responses[channel][place] = float64(light) / float64(sum.frames); sum.bad.Has(channel) {
				responses[channel][place] = math.NaN()
			}
		}
	}
	return responses
}
