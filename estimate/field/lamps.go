package field

import (
	"math"

	"github.com/ommatid/ommatid/photodiode"
)

const (
	// The ripple is fitted over the last rippleS, which is short enough to follow
	// the mains' drift, or over rippleFrames if those are longer.
	rippleS      = 0.15
	rippleFrames = 20
	// rippleSD is the prior s.d. of each wave's amplitude, in log light.
	rippleSD = 0.1
)

// rippleHz are the rates at which lamps ripple on 50 and 60 Hz mains.
var rippleHz = [2]float64{100, 120}

// waves holds a number for the sine and cosine of each ripple, and of its second harmonic.
type waves = [4 * len(rippleHz)]float64

// lamps follows the ripple of mains lighting. The match allows for any change
// of lighting, but to do so it must ignore a view's overall slope, which may be
// all that a smooth scene has. A ripple that is predicted costs nothing.
type lamps struct {
	last                 view
	turns                [len(rippleHz)]float64
	waves                waves
	amplitudes, evidence waves
	misfit               float64 // recent variance of the change that the ripple does not explain
}

// removeRipple takes the lamps' ripple out of the next frame.
func (l *lamps) removeRipple(frame *view, elapsedS float64) {
	steps := l.waves
	for i, hz := range rippleHz {
		_, l.turns[i] = math.Modf(l.turns[i] + hz*elapsedS)
		sin, cos := math.Sincos(2 * math.Pi * l.turns[i])
		*(*[4]float64)(l.waves[4*i:]) = [4]float64{sin, cos, 2 * sin * cos, cos*cos - sin*sin}
	}
	for i, wave := range l.waves {
		steps[i] = wave - steps[i]
	}
	if good := photodiode.AllPixels &^ (frame.missing | l.last.missing); good != 0 && l.last.frames > 0 {
		var change float64
		for i := range members(good) {
			change += frame.log[i] - l.last.log[i]
		}
		l.fit(&steps, change/float64(good.Count()), min(elapsedS/rippleS, 1.0/rippleFrames))
	}
	l.last = *frame
	frame.dim(dot(l.amplitudes[:], l.waves[:]))
}

// fit is least squares with a fading memory, on the change in mean log light.
// It trusts calm moments most, when the scene adds least to that change.
func (l *lamps) fit(steps *waves, change, fade float64) {
	miss := change - dot(l.amplitudes[:], steps[:])
	l.misfit = max(l.misfit+10*fade*(miss*miss-l.misfit), miss*miss/4, minNoise*minNoise/photodiode.Pixels)
	trust, leverage := 1/l.misfit, 1.0
	var gains waves
	for i, step := range steps {
		gains[i] = trust * step / (l.evidence[i] + 1/(rippleSD*rippleSD))
		leverage += gains[i] * step
		l.evidence[i] += trust*step*step - fade*l.evidence[i]
	}
	addScaled(l.amplitudes[:], miss/leverage, gains[:])
}
