// Package dots reproduces the experiments on binary random dots in the
// supplement to Fitzgerald, Katsov, Clandinin and Schnitzer, PNAS 108, 12909 (2011).
//
// A ring of receptors watches a ring of dots, which moves one place to the left
// or right at each step. Velocities here are in units of that speed.
package dots

import (
	"math"
	"math/rand/v2"
)

// prior is the distribution of movies, and of the noise on them.
type prior struct {
	dots, frames int
	pDark        float64
	pRedraw      float64 // for each dot, at each step
	pReverse     float64 // of the direction, at each step
	// snr is the variance of a dot's contrast, which is 1, over that of a receptor's noise.
	snr float64
}

// contrasts returns those of a light dot and a dark one, which have mean 0 and variance 1.
func (p prior) contrasts() (light, dark float64) {
	return math.Sqrt(p.pDark / (1 - p.pDark)), -math.Sqrt((1 - p.pDark) / p.pDark)
}

// movie holds a voltage for each receptor and frame, in that order.
type movie [][]float64

func (p prior) blank() movie {
	m := make(movie, p.dots)
	for i := range m {
		m[i] = make([]float64, p.frames)
	}
	return m
}

// probe fills m with noisy voltages from dots that keep to one direction, +1 or -1.
func (p prior) probe(m movie, direction int, random *rand.Rand) {
	light, dark := p.contrasts()
	noise := 1 / math.Sqrt(p.snr)
	for dot := range p.dots {
		var contrast float64
		for t := range p.frames {
			if t == 0 || random.Float64() < p.pRedraw {
				if contrast = light; random.Float64() < p.pDark {
					contrast = dark
				}
			}
			m[p.receptor(dot+direction*t)][t] = contrast + noise*random.NormFloat64()
		}
	}
}

// receptor wraps a position onto the ring.
func (p prior) receptor(position int) int { return (position%p.dots + p.dots) % p.dots }
