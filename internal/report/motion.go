package report

import (
	"fmt"
	"math"

	"github.com/ommatid/ommatid/internal/figure"
)

// motion is Sinha et al.'s Fig. 2: the statistics of the yaw rate.
type motion struct {
	meanDPS      float64
	yaw          *distribution
	correlation  *autocorrelation
	ticksPerStep uint64
	stepMs       float64
}

func newMotion(s *survey) *motion {
	ticks := max(1, math.Round(s.slowestHz/1000)) // steps of about 1 ms reach 4 s
	return &motion{
		meanDPS: s.yaw.mean(), yaw: newDistribution(s.yaw.mean(), 5*s.yaw.sd()),
		correlation: newAutocorrelation(), ticksPerStep: uint64(ticks), stepMs: 1000 * ticks / s.slowestHz,
	}
}

func (m *motion) add(f *frame) {
	if !math.IsNaN(f.yawDPS) {
		m.yaw.add(f.quarter, f.yawDPS)
		m.correlation.add(f.tick/m.ticksPerStep, f.quarter, f.yawDPS-m.meanDPS)
	}
}

// stepsToFall returns the lag at which a correlation first falls to 1/e.
func stepsToFall(correlation []float64) float64 {
	before := 0
	for lag, c := range correlation {
		if c <= 1/math.E {
			return float64(lag) - float64(lag-before)*(1/math.E-c)/(correlation[before]-c)
		} else if !math.IsNaN(c) {
			before = lag
		}
	}
	return math.NaN()
}

func (m *motion) section(sum *summary) figure.Section {
	curves := map[part][]float64{}
	timeMs := measure(func(p part) float64 {
		curves[p] = m.correlation.normalised(p)
		return stepsToFall(curves[p]) * m.stepMs
	})
	sum.YawSDDPS, sum.YawCorrelationTimeMs = number(m.yaw.sd()), number(timeMs.value)
	sum.YawExcessKurtosis = number(m.yaw.excessKurtosis())

	shown, falls := lagSteps, fmt.Sprintf("stays above 1/e for all of %.0f ms", lagSteps*m.stepMs)
	if !math.IsNaN(timeMs.value) {
		shown, falls = min(shown, 10+int(6*timeMs.value/m.stepMs)), fmt.Sprintf("falls to 1/e in %v ms", timeMs)
	}
	curve := figure.Series{Name: "data"}
	for lag := 0; lag < shown; lag += 1 + shown/120 {
		c := measure(func(p part) float64 { return curves[p][lag] })
		curve.AddSD(float64(lag)*m.stepMs, c.value, c.sd)
	}
	return figure.Section{
		Title: "Motion",
		Paragraphs: []string{fmt.Sprintf("The yaw rate has a standard deviation of %v deg/s and an excess kurtosis of %v, where a Gaussian has 0. "+
			"Its autocorrelation %s. The paper's walk had about 100 deg/s and 100 ms.", sum.YawSDDPS, sum.YawExcessKurtosis.rounded(2), falls)},
		Figures: []figure.Figure{{
			Name: "fig2-yaw", Caption: "Fig. 2 of Sinha et al. The Gaussian has the data's mean and variance.",
			Panels: []figure.Panel{m.yaw.panel("Distribution", yawLabel), {
				Title: "Autocorrelation", X: figure.Axis{Label: "Lag (ms)"}, Y: figure.Axis{Label: "Normalised autocorrelation"},
				Series: []figure.Series{curve, level("1/e", 1/math.E, curve.X)},
			}},
		}},
	}
}
