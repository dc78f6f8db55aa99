// Package score measures estimates against the gyro, and photodiodes against
// their own noise, one frame at a time. A measure that the data do not define,
// such as the SNR of a rig at rest, is NaN.
package score

import "math"

// RestDPS is the s.d. of the true rate below which there is no motion to measure against.
const RestDPS = 2

// Sums accumulates pairs of estimated and true rates, in deg/s.
type Sums struct {
	Frames                     float64
	Estimate, Truth, Product   float64
	SquaredTruth, SquaredError float64
}

// Add takes one pair.
func (s *Sums) Add(estimate, truth float64) {
	s.Frames++
	s.Estimate += estimate
	s.Truth += truth
	s.Product += estimate * truth
	s.SquaredTruth += truth * truth
	s.SquaredError += (estimate - truth) * (estimate - truth)
}

// Plus returns the sums over the pairs of both.
func (s Sums) Plus(other Sums) Sums {
	return Sums{
		s.Frames + other.Frames,
		s.Estimate + other.Estimate, s.Truth + other.Truth, s.Product + other.Product,
		s.SquaredTruth + other.SquaredTruth, s.SquaredError + other.SquaredError,
	}
}

// Moving reports whether the true rate varied enough to score against.
func (s Sums) Moving() bool { return !math.IsNaN(s.truthVariance()) }

// RMSErrorDPS returns the root-mean-square error.
func (s Sums) RMSErrorDPS() float64 { return math.Sqrt(s.SquaredError / s.Frames) }

// Skill returns the true rate's variance over the mean square error. Guessing
// the mean scores 1, and both gain and lag count against it.
func (s Sums) Skill() float64 { return s.truthVariance() / (s.SquaredError / s.Frames) }

// Gain returns the slope of the estimate against the truth.
func (s Sums) Gain() float64 {
	return (s.Product - s.Estimate*s.Truth/s.Frames) / s.Frames / s.truthVariance()
}

func (s Sums) truthVariance() float64 {
	if variance := (s.SquaredTruth - s.Truth*s.Truth/s.Frames) / s.Frames; variance >= RestDPS*RestDPS {
		return variance
	}
	return math.NaN()
}
