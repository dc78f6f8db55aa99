package walk

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/gyro"
)

const (
	lagStepS = 0.002
	// trendSteps is the span over which activity and speed are differenced, to drop the scene's slow changes of contrast.
	trendSteps = 8
	// Unrelated series of this length correlate by less than 0.1 at their best lag, and real walks by over 0.3.
	minCorrelation = 0.15
	// A rival peak this far from the best, and this high, leaves the lag open.
	rivalS, rivalShare = 0.05, 0.9
)

// roughLag finds the gyro's lag to a few milliseconds, and the channel that measures roll,
// without knowing the wiring: the light changes fast when the other two axes turn fast.
func (w *window) roughLag() (roll gyro.Axis, lagS float64, err error) {
	step := w.frames(lagStepS)
	stepS := float64(step) * w.periodS
	reach := int(gyro.MaxLagMs / 1000.0 / stepS)
	activity := trend(w.activity(step))

	best := []float64{0}
	for candidate := range gyro.Axis(gyro.Axes) {
		if c := correlate(activity, trend(w.speed(step, candidate)), reach); floats.Max(c) > floats.Max(best) {
			roll, best = candidate, c
		}
	}
	peak := floats.MaxIdx(best)
	if best[peak] < minCorrelation {
		return 0, 0, errors.New("the light does not change with the gyro's motion: the scene is mostly blank or too dark, or the gyro belongs to other data; face a lit scene with texture")
	}
	for i := 1; i < len(best)-1; i++ {
		if isPeak := best[i] >= max(best[i-1], best[i+1]); isPeak && math.Abs(float64(i-peak))*stepS > rivalS && best[i] > rivalShare*best[peak] {
			return 0, 0, errors.New("the motion is so regular that several lags fit it; wave at changing speeds")
		}
	}
	return roll, float64(peak-reach) * stepS, nil
}

// activity returns the log of how fast the image changes, every step frames. What all channels share, such as flicker, is left out.
func (w *window) activity(step int) []float64 {
	series := slices.Repeat([]float64{nan}, len(w.light)/step)
	live := float64(w.live.Count())
	for i := 1; i < len(series)-1; i++ {
		before, after := (i-1)*step, (i+1)*step
		if !w.whole[before] || !w.whole[after] {
			continue
		}
		var sum, squares float64
		for channel, light := range &w.light[after] {
			change := float64(light - w.light[before][channel])
			sum, squares = sum+change, squares+change*change
		}
		series[i] = math.Log(squares - sum*sum/live + 1e-6)
	}
	return series
}

// speed returns the log of the image's squared speed, every step frames, if the given channel is roll.
func (w *window) speed(step int, roll gyro.Axis) []float64 {
	const stillDPS = 10 // below this, noise and parallax change the light as much as rotation does
	series := make([]float64, len(w.rates)/step)
	for i := range series {
		a, b := w.rates[i*step][(roll+1)%gyro.Axes], w.rates[i*step][(roll+2)%gyro.Axes]
		series[i] = math.Log(a*a + b*b + stillDPS*stillDPS)
	}
	return series
}

// trend returns a series' changes, with 0 where they are unknown, scaled to unit length.
func trend(series []float64) []float64 {
	changes := make([]float64, len(series))
	for i := trendSteps; i < len(series); i++ {
		if change := series[i] - series[i-trendSteps]; !math.IsNaN(change) {
			changes[i] = change
		}
	}
	if norm := floats.Norm(changes, 2); norm > 0 {
		floats.Scale(1/norm, changes)
	}
	return changes
}

// correlate returns the products of a with b, for b from reach steps early to reach steps late.
func correlate(a, b []float64, reach int) []float64 {
	products := make([]float64, 2*reach+1)
	for shift := range reach + 1 {
		products[reach+shift] = floats.Dot(a[:len(a)-shift], b[shift:])
		products[reach-shift] = floats.Dot(a[shift:], b[:len(b)-shift])
	}
	return products
}
