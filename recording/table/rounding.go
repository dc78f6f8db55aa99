package table

import (
	"math"
	"slices"

	"github.com/ommatid/ommatid/daq"
)

// Times that were saved with few digits make a steady clock look unsteady: 800 Hz
// in whole milliseconds has steps of 1, 1, 1 and 2. Estimators divide by those steps.

// tickOf returns the power of ten that all the steps are multiples of, in
// seconds like them. It is 0 for microseconds or finer, which do no harm.
func tickOf(steps []float64) float64 {
	const slack = 5e-7 // a float64 holds the seconds since 1970 no better
	for _, tick := range []float64{1e-1, 1e-2, 1e-3, 1e-4, 1e-5} {
		if !slices.ContainsFunc(steps, func(step float64) bool { return math.Abs(math.Remainder(step, tick)) > slack }) {
			return tick
		}
	}
	return 0
}

// onlyRounded reports whether the steps fall on the ticks to either side of the period, as a steady clock's do.
func onlyRounded(steps []float64, period, tick float64) bool {
	near := func(step float64) bool { return math.Abs(step-period) < 0.99*tick }
	shortest := slices.Min(steps)
	return near(shortest) && slices.ContainsFunc(steps, func(step float64) bool { return near(step) && step > shortest+tick/2 })
}

// doubleSteps returns the indexes of the steps of two ticks among those of one, if they come as often and
// as evenly as rounding would put them. Frames that are lost in a rhythm look the same.
func doubleSteps(steps []float64, tick float64) (doubles []int) {
	if math.Round(slices.Min(steps)/tick) != 1 {
		return nil
	}
	var spacings []int
	for i, step := range steps {
		if math.Round(step/tick) != 2 {
			continue
		}
		if doubles != nil {
			spacings = append(spacings, i-doubles[len(doubles)-1])
		}
		doubles = append(doubles, i)
	}
	// Rarer ones are further apart than a frameCounter can see.
	if len(spacings) < max(8, len(steps)/(2*witnessRows-4)) {
		return nil
	}
	slices.Sort(spacings)
	if low, high := spacings[len(spacings)/4], spacings[len(spacings)*3/4]; low == 1 || high > low+2 {
		return nil
	}
	return doubles
}

// skipsFrames tells by the signals whether the double steps span lost frames,
// across which they change more. Signals that are only noise cannot tell.
func skipsFrames(rows *rowQueue, doubles []int) (skips, known bool) {
	var across, beside, both float64
	for _, i := range doubles[1:] {
		across += change(rows.at(i), rows.at(i+1))
		beside += change(rows.at(i-1), rows.at(i))
		both += change(rows.at(i-1), rows.at(i+1))
	}
	// The change is in proportion to the time for a smooth signal, and the same at any time for noise.
	return across-beside > (both-beside)/4, both > 1.3*beside
}

// change sums how far each channel moves from one row to another. It leaves out
// what all the pixels do together, since a lamp's flicker may keep step with the rhythm.
func change(from, to *row) (sum float64) {
	var before, after float64
	for pixel := range daq.FirstGyro {
		if a, b := from.cells[pixel], to.cells[pixel]; finite(a + b) {
			before, after = before+a, after+b
		}
	}
	for channel := range daq.Channels {
		expected := from.cells[channel]
		if channel < daq.FirstGyro {
			expected *= after / before
		}
		if size := math.Abs(to.cells[channel] - expected); finite(size) {
			sum += size
		}
	}
	return sum
}
