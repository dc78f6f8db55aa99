package table

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
)

// rateRows is how many rows the frame rate is found from.
const rateRows = 4000

// findRate returns the frame rate that the rising steps between rows, in
// seconds, show: the roundest number that their jitter allows.
func findRate(steps []float64) float64 {
	rate, doubt := roughRate(steps), 0.0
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

// roughRate averages the steps that span one period.
func roughRate(steps []float64) float64 {
	sorted := slices.Sorted(slices.Values(steps))
	typical := sorted[(len(steps)-1)/2]
	if short := sorted[len(steps)/10]; mostlyGaps(steps, short) {
		typical = short
	}
	// Times rounded to a few digits alternate between two steps, so the typical one alone would not do.
	single, _ := slices.BinarySearch(sorted, 1.55*typical)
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
	for at, step := range steps {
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
