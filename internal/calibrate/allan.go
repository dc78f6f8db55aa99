package calibrate

import "math"

// allan accumulates a signal's Allan deviation at every doubling of the averaging time, in flat memory.
type allan struct{ octaves []octave }

// An octave sees the means of successive runs of 2^n samples.
type octave struct {
	count         int
	last, squares float64
}

func (a *allan) add(mean float64) {
	for n := 0; ; n++ {
		if n == len(a.octaves) {
			a.octaves = append(a.octaves, octave{})
		}
		o := &a.octaves[n]
		previous := o.last
		if o.count > 0 {
			o.squares += (mean - previous) * (mean - previous)
		}
		o.last = mean
		if o.count++; o.count%2 == 1 {
			return
		}
		mean = (mean + previous) / 2
	}
}

// minRuns give a deviation to about a quarter.
const minRuns = 8

// deviations returns the Allan deviation over 1, 2, 4... samples, as far as there are enough runs.
func (a *allan) deviations() []float64 {
	values := []float64{}
	for _, o := range a.octaves {
		if o.count >= minRuns {
			values = append(values, math.Sqrt(o.squares/(2*float64(o.count-1))))
		}
	}
	return values
}
