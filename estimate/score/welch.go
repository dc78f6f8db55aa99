package score

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// Frames are averaged into cells at about cellRateHz, and windows of about
	// windowS overlap by half: spectra run from 0.5 to 125 Hz.
	cellRateHz = 250
	windowS    = 2.048
	// A hole in the pairs is bridged, in both signals alike, if it is this
	// short and the window's holes are this small a part of it.
	maxHoleS, maxHoleFraction = 0.1, 0.25
)

// Welch accumulates the Spectrum of a stream of estimated and true rates.
type Welch struct {
	spectrum   Spectrum
	cellFrames uint64
	maxHole    uint64  // cells
	decay      float64 // per window

	cell     uint64
	cellSums Sums
	lastFull uint64 // the newest cell in the window

	estimate, truth, bridged []float64 // by cell; bridged holds 0 or 1
	fft                      *fourier.FFT
	taper, tapered           []float64
	estimateFT, truthFT      []complex128
}

// NewWelch returns an accumulator for frames at rateHz. It forgets with the
// time constant memoryS, which may be +Inf.
func NewWelch(rateHz, memoryS float64) *Welch {
	cellFrames := max(1, math.Round(rateHz/cellRateHz))
	cellS := cellFrames / rateHz
	cells := 1 << max(3, int(math.Round(math.Log2(windowS/cellS))))
	bins := cells/2 + 1
	taper := make([]float64, cells)
	floats.AddConst(1, taper)
	return &Welch{
		spectrum: Spectrum{
			StepHz:   1 / (cellS * float64(cells)),
			estimate: make([]float64, bins), truth: make([]float64, bins), cross: make([]complex128, bins),
		},
		cellFrames: uint64(cellFrames),
		maxHole:    uint64(maxHoleS / cellS),
		decay:      math.Exp(-cellS * float64(cells/2) / memoryS),
		estimate:   make([]float64, 0, cells), truth: make([]float64, 0, cells), bridged: make([]float64, 0, cells),
		fft:   fourier.NewFFT(cells),
		taper: window.Hann(taper), tapered: make([]float64, cells),
		estimateFT: make([]complex128, bins), truthFT: make([]complex128, bins),
	}
}

// Spectrum returns the spectrum so far. It changes with later calls of Add.
func (w *Welch) Spectrum() *Spectrum { return &w.spectrum }

// Add takes the pair of frame seq, and allocates nothing. Frames without a valid
// pair are simply not added. A seq that goes back starts another walk.
func (w *Welch) Add(seq uint64, estimate, truth float64) {
	if cell := seq / w.cellFrames; cell != w.cell {
		if sums := w.cellSums; sums.Frames > 0 {
			w.closeCell(sums.Estimate/sums.Frames, sums.Truth/sums.Frames)
		}
		w.cell, w.cellSums = cell, Sums{}
	}
	w.cellSums.Add(estimate, truth)
}

func (w *Welch) closeCell(estimate, truth float64) {
	hole := w.cell - w.lastFull - 1
	if hole > w.maxHole {
		w.drop(len(w.truth))
	}
	for ; hole > 0 && len(w.truth) > 0; hole-- {
		e, t := w.estimate[len(w.truth)-1], w.truth[len(w.truth)-1]
		w.push(e+(estimate-e)/float64(hole+1), t+(truth-t)/float64(hole+1), 1)
	}
	w.push(estimate, truth, 0)
	w.lastFull = w.cell
}

func (w *Welch) push(estimate, truth, bridged float64) {
	w.estimate, w.truth, w.bridged = append(w.estimate, estimate), append(w.truth, truth), append(w.bridged, bridged)
	if len(w.truth) < len(w.taper) {
		return
	}
	if stat.Mean(w.bridged, nil) <= maxHoleFraction && stat.StdDev(w.truth, nil) >= RestDPS {
		w.addWindow()
	}
	w.drop(len(w.taper) / 2)
}

func (w *Welch) drop(cells int) {
	w.estimate = append(w.estimate[:0], w.estimate[cells:]...)
	w.truth = append(w.truth[:0], w.truth[cells:]...)
	w.bridged = append(w.bridged[:0], w.bridged[cells:]...)
}

func (w *Welch) addWindow() {
	w.transform(w.estimateFT, w.estimate)
	w.transform(w.truthFT, w.truth)
	s := &w.spectrum
	for i, e := range w.estimateFT {
		t := w.truthFT[i]
		s.estimate[i] = w.decay*s.estimate[i] + power(e)
		s.truth[i] = w.decay*s.truth[i] + power(t)
		s.cross[i] = complex(w.decay, 0)*s.cross[i] + e*cmplx.Conj(t)
	}
	s.weights, s.squaredWeights = w.decay*s.weights+1, w.decay*w.decay*s.squaredWeights+1
}

func (w *Welch) transform(dst []complex128, signal []float64) {
	copy(w.tapered, signal)
	floats.AddConst(-stat.Mean(signal, nil), w.tapered)
	floats.Mul(w.tapered, w.taper)
	w.fft.Coefficients(dst, w.tapered)
}

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
