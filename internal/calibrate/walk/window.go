package walk

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/internal/stats"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

const (
	windowS = 120
	// enoughRateHz is the rate beyond which frames are skipped.
	enoughRateHz = 1000
	// bridgedFrames is the longest gap across which the gyro's last reading stands.
	bridgedFrames = 4

	movingDPS  = 20.0
	minMovingS = 10.0
	maxDead    = pixels / 4
)

// view is one frame's light by channel, with 0 for a bad value.
type view [pixels]float32

// window is a stretch of frames on an even grid, by channel as wired.
type window struct {
	startS, periodS float64
	rates           []gyro.Rates // NaN where unknown
	light           []view

	// takeLogs sets these.
	live  photodiode.Set
	whole []bool // every live channel is good
}

var (
	nan     = math.NaN()
	noRates = gyro.Rates{nan, nan, nan}
)

// windows cuts a source up. The window is reused.
func windows(ctx context.Context, source pipeline.Source) iter.Seq2[*window, error] {
	return func(yield func(*window, error) bool) {
		rateHz := source.Layout().RateHz
		stride := uint64(max(1, rateHz/enoughRateHz+0.01))
		w := &window{periodS: float64(stride) / rateHz}
		size := uint64(windowS/w.periodS) + 1
		w.rates, w.light = make([]gyro.Rates, 0, size), make([]view, 0, size)

		var origin, first uint64
		for o, err := range wired.Observations(ctx, source) {
			if err != nil {
				yield(nil, err)
				return
			}
			if len(w.light) == 0 {
				origin, first = o.Seq, o.Seq
			} else if o.Seq-first >= size*stride {
				if !yield(w, nil) {
					return
				}
				first, w.startS = o.Seq, float64(o.Seq-origin)/rateHz
				w.rates, w.light = w.rates[:0], w.light[:0]
			}
			if (o.Seq-first)%stride == 0 {
				w.put(int((o.Seq-first)/stride), o)
			}
		}
		if len(w.light) > 0 {
			yield(w, nil)
		}
	}
}

func (w *window) put(frame int, o *pipeline.Observation) {
	for len(w.light) < frame {
		w.rates, w.light = append(w.rates, noRates), append(w.light, view{})
	}
	w.rates, w.light = append(w.rates, noRates), append(w.light, view{})
	if o.Gyro.Valid == [gyro.Axes]bool{true, true, true} {
		w.rates[frame] = o.Gyro.Rates
		w.bridge(frame)
	}
	for channel, light := range &o.Image.Light {
		if !o.Image.Bad.Has(channel) {
			w.light[frame][channel] = float32(light)
		}
	}
}

// bridge interpolates the rates across a short gap that ends at frame.
func (w *window) bridge(frame int) {
	for last := frame - 1; last >= max(0, frame-1-bridgedFrames); last-- {
		if !math.IsNaN(w.rates[last][0]) {
			for i := last + 1; i < frame; i++ {
				w.rates[i] = between(w.rates[last], w.rates[frame], float64(i-last)/float64(frame-last))
			}
			return
		}
	}
}

func between(a, b gyro.Rates, fraction float64) gyro.Rates {
	for axis := range a {
		a[axis] += fraction * (b[axis] - a[axis])
	}
	return a
}

func (w *window) frames(seconds float64) int { return max(1, int(math.Round(seconds/w.periodS))) }

func (w *window) movingS() (seconds float64) {
	for _, r := range w.rates {
		if r[0]*r[0]+r[1]*r[1]+r[2]*r[2] > movingDPS*movingDPS {
			seconds += w.periodS
		}
	}
	return seconds
}

func (w *window) checkMotion() error {
	lengthS, movingS := float64(len(w.rates))*w.periodS, w.movingS()
	switch {
	case lengthS < minMovingS:
		return fmt.Errorf("the input is too short: it lasts %.1f s, and about a minute of waving is needed", lengthS)
	case !slices.ContainsFunc(w.rates, func(r gyro.Rates) bool { return !math.IsNaN(r[0]) }):
		return errors.New("it needs all three gyro axes, and no frame has good values for them")
	case movingS < minMovingS:
		return fmt.Errorf("too little motion: by the gyro, the rig turned faster than %g deg/s for only %.1f s; wave it for about a minute", movingDPS, movingS)
	}
	return nil
}

// takeLogs finds the live channels and turns their light into its logarithm. Dead ones become 0.
func (w *window) takeLogs() error {
	w.live = w.responsive()
	if dead := pixels - w.live.Count(); dead > maxDead {
		return fmt.Errorf("%d of the %d channels are dark, clipped or never change; take the cap off, and face a lit scene with texture", dead, pixels)
	}
	w.whole = make([]bool, len(w.light))
	for frame := range w.light {
		v, whole := &w.light[frame], true
		for channel, light := range v {
			switch {
			case !w.live.Has(channel):
				v[channel] = 0
			case light > 0:
				v[channel] = float32(math.Log(float64(light)))
			default:
				whole = false
			}
		}
		w.whole[frame] = whole
	}
	return nil
}

// responsive returns the channels that are mostly good, and vary at least a twentieth as much as the typical one.
func (w *window) responsive() (live photodiode.Set) {
	var spreads [pixels]float64
	var levels [pixels][]float32
	for frame := 0; frame < len(w.light); frame += w.frames(0.1) {
		for channel, light := range &w.light[frame] {
			if light > 0 {
				levels[channel] = append(levels[channel], light)
			}
		}
	}
	most := len(slices.MaxFunc(levels[:], func(a, b []float32) int { return len(a) - len(b) }))
	for channel, level := range levels {
		if 2*len(level) > most {
			slices.Sort(level)
			spreads[channel] = float64(level[len(level)*9/10] - level[len(level)/10])
		}
	}
	typical := stats.Median(spreads[:])
	for channel, spread := range spreads {
		if spread > typical/20 {
			live |= 1 << channel
		}
	}
	return live
}
