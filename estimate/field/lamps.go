package field

import (
	"math"

	"github.com/ommatid/ommatid/photodiode"
)

var (
	rippleMemoryS = 0.15
	rippleOn      = 1.0
)

// rippleHz are the rates at which lamps ripple on 50 and 60 Hz mains.
var rippleHz = [2]float64{100, 120}

// lamps follows the ripple of mains lighting, as a sum of sinusoids in log light.
type lamps struct {
	turns      [len(rippleHz)]float64
	waves      [4 * len(rippleHz)]float64 // sine and cosine of each rate, and of twice it
	amplitudes [4 * len(rippleHz)]float64
	evidence   [4 * len(rippleHz)]float64
	misfit     float64 // recent variance of the change that the ripple does not explain
}

// ripple takes the change in mean log light since the last frame, and returns the present ripple.
func (l *lamps) ripple(change, elapsedS float64) float64 {
	steps := l.waves
	for i, hz := range rippleHz {
		_, l.turns[i] = math.Modf(l.turns[i] + hz*elapsedS)
		sin, cos := math.Sincos(2 * math.Pi * l.turns[i])
		*(*[4]float64)(l.waves[4*i:]) = [4]float64{sin, cos, 2 * sin * cos, cos*cos - sin*sin}
	}
	for i, wave := range l.waves {
		steps[i] = wave - steps[i]
		change -= l.amplitudes[i] * steps[i]
	}
	// Least squares with fading memory, which trusts calm moments most.
	fade := min(elapsedS/rippleMemoryS, 1.0/20)
	l.misfit = max(l.misfit+10*fade*(change*change-l.misfit), change*change/4, minNoise*minNoise/photodiode.Pixels)
	trust, leverage := 1/l.misfit, 1.0
	var gains [len(steps)]float64
	for i, step := range steps {
		gains[i] = trust * step / (l.evidence[i] + 100)
		leverage += gains[i] * step
		l.evidence[i] += trust*step*step - fade*l.evidence[i]
	}
	addScaled(l.amplitudes[:], change/leverage, gains[:])
	return rippleOn * dot(l.amplitudes[:], l.waves[:])
}
