package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/ommatid/ommatid/estimate/score"
)

// number is a result. It is NaN, and null in JSON, if the data do not define it.
type number float64

func (n number) defined() bool { return !math.IsNaN(float64(n)) && !math.IsInf(float64(n), 0) }

// MarshalJSON gives six digits.
func (n number) MarshalJSON() ([]byte, error) {
	if !n.defined() {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(n), 'g', 6, 64), nil
}

// String gives three digits.
func (n number) String() string { return n.rounded(n.decimals(3)) }

// decimals returns the number of decimals that show so many digits.
func (n number) decimals(digits int) int {
	if n == 0 || !n.defined() {
		return 0
	}
	return min(max(digits-1-int(math.Floor(math.Log10(math.Abs(float64(n))))), 0), 5)
}

func (n number) rounded(decimals int) string {
	if !n.defined() {
		return "n/a"
	}
	scale := math.Pow10(decimals)
	return strings.Replace(strconv.FormatFloat(math.Round(float64(n)*scale)/scale+0, 'f', decimals, 64), "-", "−", 1)
}

// measured is a result from all the data, and its standard deviation across the quarters.
type measured struct{ value, sd float64 }

func (m measured) String() string {
	value, sd := number(m.value), number(m.sd)
	if !value.defined() || !sd.defined() {
		return value.String()
	}
	decimals := max(min(value.decimals(3), sd.decimals(2)), sd.decimals(1))
	return value.rounded(decimals) + "\u00a0±\u00a0" + sd.rounded(decimals)
}

// distinct reports whether the value differs from zero at the 5% level, by Student's t for four quarters.
func (m measured) distinct() bool { return math.Abs(m.value) > 3.18*m.sd/math.Sqrt(quarters) }

// part is a set of quarters.
type part uint

const whole part = 1<<quarters - 1

func (p part) has(quarter int) bool { return p>>quarter&1 != 0 }
func only(quarter int) part         { return 1 << quarter }
func without(quarter int) part      { return whole &^ only(quarter) }

// measure applies a statistic to the whole, and to each quarter that defines it.
func measure(statistic func(part) float64) measured {
	var values []float64
	for q := range quarters {
		values = append(values, statistic(only(q)))
	}
	m := measured{statistic(whole), math.NaN()}
	if values = slices.DeleteFunc(values, func(v float64) bool { return !number(v).defined() }); len(values) > 1 {
		m.sd = stat.StdDev(values, nil)
	}
	return m
}

// scores holds an estimator's held-out errors in each quarter.
type scores [quarters]score.Sums

func (s *scores) of(p part) (sums score.Sums) {
	for q := range s {
		if p.has(q) {
			sums = sums.Plus(s[q])
		}
	}
	return sums
}

func (s *scores) skill() measured { return measure(func(p part) float64 { return s.of(p).Skill() }) }

// percentBelow returns how much lower the mean square error is than a baseline's on the same frames.
func (s *scores) percentBelow(baseline *scores) measured {
	return measure(func(p part) float64 { return 100 * (1 - s.of(p).SquaredError/baseline.of(p).SquaredError) })
}

// classOf returns the number of edges that x has reached.
func classOf(x float64, edges []float64) (class int) {
	for _, edge := range edges {
		if x >= edge {
			class++
		}
	}
	return class
}
