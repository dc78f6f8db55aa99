package walk

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"
)

// rippleHz are where lamps flicker on 50 and 60 Hz mains.
var rippleHz = []float64{100, 120, 200, 240}

// steadyS is short enough for the mains to keep its phase, and long enough to part ripple from the scene.
const steadyS = 0.5

// deflicker removes from the log light the ripple that all channels share. It would pass for a slope in the gains.
func (w *window) deflicker() {
	size := w.frames(steadyS)
	live := members(w.live)
	taper, shared, ripple := make([]float64, size), make([]float64, size), make([]float64, size)
	for start := 0; start+size <= len(w.light); start += size {
		block := w.light[start : start+size]
		for i := range block {
			taper[i], shared[i], ripple[i] = 0, 0, 0
			if w.whole[start+i] {
				taper[i] = 1 - math.Cos(2*math.Pi*(float64(i)+0.5)/float64(size))
				for _, light := range &block[i] {
					shared[i] += float64(light)
				}
			}
		}
		weight := floats.Sum(taper)
		if weight < 0.8*float64(size) { // gaps would leak the scene into the ripple
			continue
		}
		floats.AddConst(-floats.Dot(taper, shared)/weight, shared)
		floats.Mul(shared, taper)
		for _, hz := range rippleHz {
			if hz*w.periodS < 0.5 {
				addTone(ripple, shared, hz*w.periodS, 2/weight/float64(len(live)))
			}
		}
		for i := range block {
			for _, channel := range live {
				block[i][channel] -= float32(ripple[i])
			}
		}
	}
}

// addTone adds to dst, scaled, the part of src that lies at a frequency in cycles per frame.
func addTone(dst, src []float64, frequency, scale float64) {
	turn := cmplx.Rect(1, 2*math.Pi*frequency)
	amplitude, phase := complex(0, 0), complex(1, 0)
	for _, x := range src {
		amplitude, phase = amplitude+complex(x*scale, 0)*cmplx.Conj(phase), phase*turn
	}
	for i := range dst {
		dst[i], amplitude = dst[i]+real(amplitude), amplitude*turn
	}
}
