package dots

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// image is a fixed pattern of contrasts around the ring.
type image []float64

// voltages returns, receptor by receptor, what the image gives without noise as it turns.
func (im image) voltages(p prior, direction int) []float64 {
	voltages := make([]float64, 0, p.dots*p.frames)
	for receptor := range p.dots {
		for frame := range p.frames {
			voltages = append(voltages, im[p.receptor(receptor-direction*frame)])
		}
	}
	return voltages
}

// linearKernel is Eq. S37 in the time domain: for an image known in advance, half
// the difference of the voltages that the two directions give, over the noise power.
func (im image) linearKernel(p prior) []float64 {
	kernel := im.voltages(p, +1)
	floats.Sub(kernel, im.voltages(p, -1))
	floats.Scale(p.snr/2, kernel)
	return kernel
}

// tryLinear returns the linear estimator's signed answers on noisy views of the
// image that it knows, turned to the right and left in turn. If it is not in
// phase, the image starts each trial at a random place.
func (im image) tryLinear(p prior, inPhase bool, trials int, random *rand.Rand) []float64 {
	kernel, answers := im.linearKernel(p), make([]float64, trials)
	for trial := range answers {
		direction, start := 1-trial%2*2, 0
		if !inPhase {
			start = random.IntN(p.dots)
		}
		voltages := append(im[start:len(im):len(im)], im[:start]...).voltages(p, direction)
		for i := range voltages {
			voltages[i] += random.NormFloat64() / math.Sqrt(p.snr)
		}
		answers[trial] = floats.Dot(kernel, voltages) * float64(direction)
	}
	return answers
}

// equivalentSNR is the SNR, for each receptor and unit of time, at which the prior
// matters as much as the signal, given so many equally likely states of motion and of contrast.
func equivalentSNR(receptors, motionStates, contrastStates float64) float64 {
	return math.Log(motionStates)/receptors + math.Log(contrastStates)
}
