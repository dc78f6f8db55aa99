package info

import (
	"math"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/stats"
	"github.com/ommatid/ommatid/photodiode"
)

// Light is the state of the photodiodes. Its fractions are of all their samples.
type Light struct {
	// BadFraction counts what is marked as faulty, clipped or absent.
	BadFraction     float64  `json:"bad_fraction"`
	ClippedFraction float64  `json:"clipped_fraction"`
	ClippedPixels   []string `json:"clipped_pixels"`
	// DeadPixels saw nothing for a quarter of the walk or more.
	DeadPixels []string `json:"dead_pixels"`
	// SceneFraction is the part of the walk in which the light shows more than noise.
	SceneFraction float64 `json:"scene_fraction"`
}

const (
	// windowS is the stretch over which pixels are compared, so that one that dies on the way is found.
	windowS = 10
	// A pixel has clipped if it did so in this part of its samples.
	clippedFraction = 1e-3
	// White noise has a roughness of 1, and a moving scene one near 0.
	noiseRoughness, sceneRoughness = 0.8, 0.4
)

// channelSums describe one channel over a window.
type channelSums struct {
	// The sums are of differences from origin, so that a large offset costs no precision.
	origin, previous    float64
	sum, squares, steps float64
	bad                 int
}

// spread returns the s.d., and the share of the variance that is new in each frame.
func (c *channelSums) spread(frames int) (sd, roughness float64) {
	good := float64(frames - c.bad)
	variance := c.squares/good - c.sum*c.sum/(good*good)
	if good < float64(frames)/2 || !(variance > 0) {
		return 0, 1
	}
	return math.Sqrt(variance), c.steps / good / (2 * variance)
}

// lightSurvey works on the channels as wired, and names them as pixels at the end.
type lightSurvey struct {
	layout *daq.Layout
	wiring []int

	window       [photodiode.Pixels]channelSums
	seen         daq.Mask // the channels that have an origin in this window
	windowFrames int

	frames, sceneFrames, bad int
	deadFrames, clipped      [photodiode.Pixels]int
	// A channel with no known rails has clipped where it rests on its highest value.
	highest [photodiode.Pixels]float64
	resting [photodiode.Pixels]int
}

func newLightSurvey(in Input) *lightSurvey {
	l := &lightSurvey{layout: in.Layout(), wiring: in.Calibration().Photodiodes.Channel}
	for channel := range l.highest {
		l.highest[channel] = math.Inf(-1)
	}
	return l
}

func (l *lightSurvey) add(s *daq.Sample, f *daq.Frame) {
	special := s.Bad | ^l.seen
	for channel := range photodiode.Pixels {
		c, v := &l.window[channel], s.Values[channel]
		if special.Has(channel) {
			if s.Bad.Has(channel) {
				c.bad++
				if l.layout.Channels[channel].Clipped(f.Counts[channel]) {
					l.clipped[channel]++
				}
				continue
			}
			c.origin, c.previous = v, v
		}
		offset, step := v-c.origin, v-c.previous
		if v > l.highest[channel] {
			l.highest[channel], l.resting[channel] = v, 0
		} else if v == l.highest[channel] && step == 0 {
			l.resting[channel]++
		}
		c.sum, c.squares, c.steps, c.previous = c.sum+offset, c.squares+offset*offset, c.steps+step*step, v
	}
	l.seen |= ^s.Bad
	if l.windowFrames++; float64(l.windowFrames) >= windowS*l.layout.RateHz {
		l.closeWindow()
	}
}

// closeWindow finds the channels that are constant or missing, or that show next to nothing of a scene that the others see.
func (l *lightSurvey) closeWindow() {
	var sd, roughness [photodiode.Pixels]float64
	for channel := range l.window {
		sd[channel], roughness[channel] = l.window[channel].spread(l.windowFrames)
		l.bad += l.window[channel].bad
	}
	typicalSD, typicalRoughness := stats.Quantile(0.75, sd[:]), stats.Quantile(0.25, roughness[:])
	if typicalRoughness < noiseRoughness {
		l.sceneFrames += l.windowFrames
	}
	for channel := range l.window {
		blind := roughness[channel] > noiseRoughness && sd[channel] < typicalSD/10 || sd[channel] < typicalSD/1000
		if sd[channel] == 0 || blind && typicalRoughness < sceneRoughness {
			l.deadFrames[channel] += l.windowFrames
		}
	}
	l.frames += l.windowFrames
	l.window, l.seen, l.windowFrames = [photodiode.Pixels]channelSums{}, 0, 0
}

func (l *lightSurvey) result() Light {
	l.closeWindow()
	light := Light{ClippedPixels: []string{}, DeadPixels: []string{}}
	if l.frames == 0 {
		return light
	}
	frames := float64(l.frames)
	for pixel := range photodiode.Pixels {
		channel := pixel
		if len(l.wiring) > 0 {
			channel = l.wiring[pixel]
		}
		clipped, dead := float64(l.clipped[channel])/frames, 4*l.deadFrames[channel] >= l.frames
		rails, resting := &l.layout.Channels[channel], float64(l.resting[channel])/frames
		if rails.MinCount == rails.MaxCount && resting > clippedFraction && !dead {
			clipped = resting
		}
		light.ClippedFraction += clipped / photodiode.Pixels
		if clipped > clippedFraction {
			light.ClippedPixels = append(light.ClippedPixels, daq.ChannelName(pixel))
		}
		if dead && clipped < 0.1 { // one that the sun blinded is not dead
			light.DeadPixels = append(light.DeadPixels, daq.ChannelName(pixel))
		}
	}
	light.BadFraction, light.SceneFraction = float64(l.bad)/frames/photodiode.Pixels, float64(l.sceneFrames)/frames
	return light
}
