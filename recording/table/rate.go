package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
)

// rateRows is how many rows the frame rate is found from.
const rateRows = 4000

// findRate returns the frame rate that the rising steps between the first rows
// show, in seconds. A rate that is given must agree with them, and is then returned.
func findRate(steps []float64, rows *rowQueue, givenHz float64) (float64, error) {
	agrees := func(hz float64) bool { return math.Abs(hz/givenHz-1) <= 0.02 }
	sorted, tick := slices.Sorted(slices.Values(steps)), tickOf(steps)
	hz := roundestRate(steps, rateOfSteps(sorted, 1.55*typicalStep(sorted)))
	if doubles := doubleSteps(steps, tick); doubles != nil && !agrees(hz) {
		roundedHz := roundestRate(steps, rateOfSteps(sorted, 2.5*tick))
		switch skips, known := skipsFrames(rows, doubles); {
		case agrees(roundedHz) || known && !skips:
			hz = roundedHz
		case !known && givenHz == 0 && hz > 1.02*roundedHz:
			return 0, fmt.Errorf("the times could be %g Hz with too few digits, or %g Hz with frames lost in a rhythm; say which with --rate", roundedHz, hz)
		}
	}
	if givenHz != 0 && !agrees(hz) && !agrees(rateOfSteps(sorted, math.Inf(1))) {
		return 0, fmt.Errorf("the rate is given as %g Hz, and the times show %g Hz; drop --rate, or give --time-unit or --time-column=-", givenHz, hz)
	}
	return cmp.Or(givenHz, hz), nil
}

// roundestRate refines a rough rate, to the roundest number that the steps' jitter allows.
func roundestRate(steps []float64, rough float64) float64 {
	rate, doubt := rough, 0.0
	for range 4 { // a better rate finds the gaps better
		rate, doubt = refineRate(steps, rate)
	}
	for digits := 1; ; digits++ {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(rate, 'e', digits-1, 64), 64)
		if math.Abs(rounded-rate) <= doubt {
			return rounded
		}
	}
}

// typicalStep returns a step that spans one period.
func typicalStep(sorted []float64) float64 {
	if short := sorted[len(sorted)/10]; mostlyGaps(sorted, short) {
		return short
	}
	return sorted[(len(sorted)-1)/2]
}

// rateOfSteps returns the rate if each step below a limit spans one period.
// Times rounded to a few digits alternate between two steps, so one alone would not do.
func rateOfSteps(sorted []float64, limit float64) float64 {
	single, _ := slices.BinarySearch(sorted, limit)
	return float64(single) / floats.Sum(sorted[:single])
}

// mostlyGaps reports whether the steps are whole numbers of a period, and often
// three or more. Jitter gives no whole numbers, and rounding only one and two.
func mostlyGaps(steps []float64, period float64) bool {
	whole := floats.Count(func(step float64) bool { return math.Abs(math.Remainder(step/period, 1)) < 0.2 }, steps)
	long := floats.Count(func(step float64) bool { return step > 2.5*period }, steps)
	return 10*whole > 9*len(steps) && 10*long > len(steps)
}

// refineRate counts the frames in the steps by a rough rate, and returns the rate that this gives.
func refineRate(steps []float64, rough float64) (rate, doubt float64) {
	var counter frameCounter
	var span, count, jitter float64
	runs := 1.0
	witnessed := len(steps) - min(witnessRows, len(steps)/10) // the last have too few after them to be judged
	for at, step := range steps[:witnessed] {
		rest := steps[at+1:]
		frames := counter.span(step*rough, len(rest), func(i int) float64 { return floats.Sum(rest[:i+1]) * rough })
		if frames > 2 { // the length of a long gap is a guess
			runs++
		} else {
			span, count = span+step, count+frames
			jitter = max(jitter, math.Abs(step-frames/rough))
		}
	}
	if count == 0 {
		return rough, rough
	}
	rate = count / span
	return rate, rate * (math.Sqrt(runs)*jitter/span + 1e-7)
}
