package report

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
)

// lagSteps is the longest lag, and the most steps that are transformed at once.
const lagSteps = 4096

// autocorrelation sums a signal's products at each lag, over the pairs of steps
// that both have a value. A pair belongs to the quarter of its later step.
type autocorrelation struct {
	fft *fourier.FFT
	// The signal, and 1 where it has a value, go through the same sums.
	signal, present products
	start           uint64 // the first of the new steps
	filled, quarter int
}

type products struct {
	window  [2 * lagSteps]float64 // old steps, then new ones
	spectra [quarters][lagSteps + 1]complex128

	fresh       [2 * lagSteps]float64
	all, recent [lagSteps + 1]complex128
}

func newAutocorrelation() *autocorrelation {
	return &autocorrelation{fft: fourier.NewFFT(2 * lagSteps)}
}

// add takes a value at a step that is not before the last. Of several at one step, the last counts.
func (a *autocorrelation) add(step uint64, quarter int, x float64) {
	if step-a.start >= lagSteps || quarter != a.quarter {
		a.flush(int(min(step-a.start, 2*lagSteps)))
		a.start, a.quarter = step, quarter
	}
	a.filled = int(step-a.start) + 1
	a.signal.window[lagSteps+a.filled-1], a.present.window[lagSteps+a.filled-1] = x, 1
}

// flush counts the pairs that end in the new steps, and moves on by so many steps.
func (a *autocorrelation) flush(steps int) {
	for _, p := range []*products{&a.signal, &a.present} {
		if a.filled > 0 {
			copy(p.fresh[lagSteps:], p.window[lagSteps:])
			a.fft.Coefficients(p.all[:], p.window[:])
			for i, recent := range a.fft.Coefficients(p.recent[:], p.fresh[:]) {
				p.spectra[a.quarter][i] += recent * cmplx.Conj(p.all[i])
			}
		}
		clear(p.window[min(copy(p.window[:], p.window[steps:]), lagSteps):])
	}
	a.filled = 0
}

// normalised returns the mean product at each lag over that at zero, once all has been added.
func (a *autocorrelation) normalised(p part) []float64 {
	a.flush(0)
	sums, pairs := a.signal.sums(a.fft, p), a.present.sums(a.fft, p)
	variance := sums[0] / pairs[0]
	for lag := range sums {
		if sums[lag] /= pairs[lag] * variance; pairs[lag] < lagSteps { // under half a pair, as the transform is not normalised
			sums[lag] = math.NaN()
		}
	}
	return sums
}

func (s *products) sums(fft *fourier.FFT, p part) []float64 {
	spectrum := make([]complex128, lagSteps+1)
	for q := range quarters {
		if p.has(q) {
			cmplxs.Add(spectrum, s.spectra[q][:])
		}
	}
	return fft.Sequence(nil, spectrum)[:lagSteps]
}
