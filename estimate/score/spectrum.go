package score

import (
	"math"
	"math/cmplx"
)

// minWindows is the fewest windows from which a coherence means anything.
const minWindows = 4

// Spectrum compares an estimate with the truth at each frequency.
type Spectrum struct {
	StepHz float64 // bin i is at i*StepHz; bin 0 is unused

	estimate, truth         []float64 // powers
	cross                   []complex128
	weights, squaredWeights float64 // sums over the windows
}

// Bins returns the number of frequencies.
func (s *Spectrum) Bins() int { return len(s.cross) }

// Reset forgets every window.
func (s *Spectrum) Reset() {
	clear(s.estimate)
	clear(s.truth)
	clear(s.cross)
	s.weights, s.squaredWeights = 0, 0
}

// SNR returns C/(1-C) in a bin, where C is the magnitude-squared coherence.
// It is blind to gain and lag.
func (s *Spectrum) SNR(bin int) float64 { return s.snr(bin, bin+1) }

// BandSNR returns the estimate's coherent power over the rest of its power,
// at the frequencies from lowHz up to but not including highHz.
func (s *Spectrum) BandSNR(lowHz, highHz float64) float64 {
	return s.snr(max(1, int(math.Ceil(lowHz/s.StepHz))), min(s.Bins(), int(math.Ceil(highHz/s.StepHz))))
}

func (s *Spectrum) snr(first, end int) float64 {
	windows := s.weights * s.weights / s.squaredWeights
	if !(windows >= minWindows) {
		return math.NaN()
	}
	var coherent, total float64
	for i := first; i < end; i++ {
		coherent += power(s.cross[i]) / s.truth[i]
		total += s.estimate[i]
	}
	// Unrelated signals show a coherence of 1/windows by chance.
	coherence := max(0, (windows*coherent/total-1)/(windows-1))
	return coherence / max(1-coherence, 1e-12)
}

// lagBandHz is low enough that the phase of a lag under 60 ms does not wrap.
const lagBandHz = 8

// LagS returns how late the estimate is, from the slope of its phase.
func (s *Spectrum) LagS() float64 {
	var phases, squares float64
	for i := 1; i < s.Bins() && float64(i)*s.StepHz <= lagBandHz; i++ {
		omega, weight := 2*math.Pi*float64(i)*s.StepHz, s.SNR(i)
		phases += weight * omega * cmplx.Phase(s.cross[i])
		squares += weight * omega * omega
	}
	return -phases / squares
}
