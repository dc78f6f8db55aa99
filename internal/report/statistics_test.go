package report

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/photodiode"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g within %g", what, got, want, tolerance)
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func TestAutocorrelationMatchesDirectSumsAcrossGapsAndQuarters(t *testing.T) {
	random, a := seeded(), newAutocorrelation()
	values, quarterOf := map[int]float64{}, func(step int) int { return step / 4500 % quarters }
	var x float64
	for step := range 40_000 {
		x = 0.99*x + random.NormFloat64()
		if random.Float64() > 0.1 && (step < 9000 || step > 9300) && (step < 20_000 || step > 30_000) {
			values[step] = x
			a.add(uint64(step+ticksBetweenWalks), quarterOf(step), x)
		}
	}
	for _, p := range []part{whole, only(2)} {
		meanProduct := func(lag int) float64 {
			var products moments
			for step, later := range values {
				if earlier, ok := values[step-lag]; ok && p.has(quarterOf(step)) {
					products.add(earlier * later)
				}
			}
			return products.mean()
		}
		got := a.normalised(p)
		for _, lag := range []int{1, 100, 700, lagSteps - 1} {
			near(t, "the correlation", got[lag], meanProduct(lag)/meanProduct(0), 1e-9)
		}
	}
}

func TestMomentsOfAnExponentialVariable(t *testing.T) {
	var m moments
	const n = 200_000
	for i := range n {
		m.add(5 - 3*math.Log((float64(i)+0.5)/n))
	}
	near(t, "the s.d.", m.sd(), 3, 0.01)
	near(t, "the skewness", m.skewness(), 2, 0.01)
	near(t, "the excess kurtosis", m.excessKurtosis(), 6, 0.1)
}

func TestBlocksAreLongBalancedAndSampledEvenly(t *testing.T) {
	b := newBlocks(0.1)
	var totalS, sampledS [quarters]float64
	var lateS, changes, previous float64
	for tenth := range 18_000 {
		quarter, sampled := b.advance(0.1)
		if totalS[quarter] += 0.1; sampled {
			sampledS[quarter] += 0.1
			lateS += 0.1 * float64(tenth/9000)
		}
		if float64(quarter) != previous {
			changes, previous = changes+1, float64(quarter)
		}
	}
	for q := range quarters {
		near(t, "a quarter's length", totalS[q], 450, maxBlockS)
		near(t, "its sample", sampledS[q], 45, 2*maxBlockS)
	}
	near(t, "the second half's sample", lateS, 90, 2*maxBlockS)
	near(t, "the time between changes of quarter", 1800/changes, maxBlockS, 1)
}

const noisyFrames = 2000

// noisyGradients draws features whose true gradient has an s.d. of 0.2 per degree, and is seen with noise.
func noisyGradients(visit func(f *frame)) {
	random, f := seeded(), new(frame)
	f.ValidSites = 1<<photodiode.SiteCount - 1
	for f.index = range noisyFrames {
		f.quarter, f.yawDPS, f.shiftedDPS = f.index/100%quarters, 30*random.NormFloat64(), 30*random.NormFloat64()
		for site := range photodiode.SiteCount {
			g := 0.2 * random.NormFloat64()
			f.RightPerDeg[site], f.TimePerS[site] = g+0.1*random.NormFloat64(), -f.yawDPS*g
		}
		visit(f)
	}
}

func TestScoresFromCellsMatchScoresFromFrames(t *testing.T) {
	m := new(mapStats)
	noisyGradients(m.addFrame)
	var maps [quarters]*estimate.LocalMap
	for q := range maps {
		maps[q] = m.of(without(q)).Map()
	}
	var direct, doubled scores
	noisyGradients(func(f *frame) {
		for site := range photodiode.SiteCount {
			direct[f.quarter].Add(maps[f.quarter].At(&f.Features, site), f.yawDPS)
			doubled[f.quarter].Add(2*maps[f.quarter].At(&f.Features, site), f.yawDPS)
		}
	})
	near(t, "the skill", m.heldOut().skill().value, direct.skill().value, 1e-9)
	near(t, "its s.d.", m.heldOut().skill().sd, direct.skill().sd, 1e-9)

	rescaled, gain := direct.rescaled()
	halved, halfGain := doubled.rescaled()
	near(t, "the gain of doubled estimates", halfGain, gain/2, 1e-9)
	near(t, "their skill with it", halved.skill().value, rescaled.skill().value, 1e-9)
}

// mapOf returns the statistics of a map that is given as a formula, with each cell as full as any other.
func mapOf(dps func(g, t float64) float64) *mapStats {
	m := new(mapStats)
	for q := range quarters {
		for i := range m.cells[q] {
			m.cells[q][i].Count = 1000
			m.cells[q][i].SumDPS = 1000 * dps(centre(estimate.SpaceBinning, i/bins), centre(estimate.TimeBinning, i%bins))
		}
	}
	return m
}

func TestCrossoverIsRecovered(t *testing.T) {
	for _, g0 := range []float64{0.03, 0.4} {
		m := mapOf(func(g, t float64) float64 { return -0.7 * t * g / (g*g + g0*g0) })
		near(t, "the crossover", m.crossoverPerDeg().value, g0, g0/100)
	}
	if got := mapOf(func(g, t float64) float64 { return -t * g }).crossoverPerDeg().value; !math.IsNaN(got) {
		t.Errorf("a pure correlator crosses over at %v", got)
	}
}

func TestAsymmetryIgnoresAPreferenceForOneDirection(t *testing.T) {
	sum := new(summary)
	asymmetrySection(mapOf(func(g, t float64) float64 { return 40 - g*t*(1+math.Copysign(0.05, t)) }), sum)
	near(t, "the asymmetry", float64(sum.LightDarkAsymmetryPercent), 10, 1e-6)
}

func TestBoxHoldsItsShareOfTheData(t *testing.T) {
	m := new(mapStats)
	noisyGradients(m.addFrame)
	perDeg, perS := box(m.of(whole), 0.9)
	var inside float64
	noisyGradients(func(f *frame) {
		for site := range photodiode.SiteCount {
			if math.Abs(f.RightPerDeg[site]) < perDeg && math.Abs(f.TimePerS[site]) < perS {
				inside++
			}
		}
	})
	near(t, "the share", inside/noisyFrames/photodiode.SiteCount, 0.9, 0.01)
}

func TestPeakTauIsTheVertexInLogTau(t *testing.T) {
	for _, want := range []float64{3, 8.2, 40} {
		var skills []float64
		for _, tauMs := range tausMs {
			skills = append(skills, 2-math.Pow(math.Log(tauMs/want), 2))
		}
		near(t, "the best tau", peakTauMs(skills), want, 1e-9)
	}
}

func TestCurvatureOfAQuadraticIsExact(t *testing.T) {
	var f estimate.Features
	for i, p := range photodiode.Centres {
		x, y := p.RightDeg, p.UpDeg
		f.Smooth[i] = 0.3*x*x/2 - 0.8*y*y + 0.5*x*y + x - 2*y
	}
	for site := range photodiode.SiteCount {
		near(t, "the second derivative", curvaturePerDeg2(&f, site), 0.3, 1e-12)
	}
}

// A sign that agrees with yaw's 70% of the time carries 1 - H(0.7) = 0.119 bits.
func TestExtrapolationRemovesSamplingBias(t *testing.T) {
	for agreement, want := range map[float64]float64{0.5: 0, 0.7: 0.119} {
		random, counts := seeded(), new(jointCounts)
		for i := range 150_000 {
			yaw := random.IntN(yawClasses)
			class := 3*(yaw/4) + random.IntN(3)
			if random.Float64() > agreement {
				class = curvatureClasses - 1 - class
			}
			counts[i%quarters][random.IntN(200)][class][yaw]++
		}
		_, bits := counts.extrapolate()
		near(t, "the information", bits[0], want, 0.01)
		if bits[1] < want+0.025 {
			t.Errorf("the raw information, %v bits, has no bias to remove", bits[1])
		}
	}
}

func TestPhotonNoiseIsPoissonOnBothSidesOfTheApproximation(t *testing.T) {
	random, logs := seeded(), make([]float64, 50_000)
	for _, mean := range []float64{9.9, 10.1, 1000} {
		for i := range logs {
			logs[i] = logCount(mean, math.Log(mean), random)
		}
		logMean, variance := stat.MeanVariance(logs, nil)
		near(t, "the mean log count", logMean, math.Log(mean), 0.006)
		near(t, "its variance, times the mean", variance*mean, 1, 0.08)
	}
}

func TestUnityFrequency(t *testing.T) {
	for want, snr := range map[float64][]float64{
		2.5: {2, 1.5, 0.5, 0.1, 0},
		3.5: {3, 0.9, 1.5, 0.5, 0}, // one noisy band does not end it
		0:   {0.9, 0.5, 0.2, 0.1, 0},
	} {
		near(t, "the unity frequency", snrCurve{[]float64{1, 2, 3, 4, 5}, snr}.unityHz(), want, 1e-12)
	}
}

func TestGapsThatLeaveNoWholeWindowStillGiveAnSNR(t *testing.T) {
	random, c := seeded(), newCoherence(&survey{slowestHz: 250})
	for tick := range uint64(100_000) {
		if truth := 100 * random.NormFloat64(); tick%300 < 250 {
			c.add(tick+ticksBetweenWalks, truth+50*random.NormFloat64(), truth)
		}
	}
	if near(t, "the SNR", c.spectrum().BandSNR(1, 20), 4, 0.3); !c.isPatched() {
		t.Error("it does not say that it was patched")
	}
}

func TestLostFramesDoNotLowerTheSNR(t *testing.T) {
	random, clean, holed := seeded(), newCoherence(&survey{slowestHz: 1000}), newCoherence(&survey{slowestHz: 1000})
	var truth, noise float64
	var warmUp int
	for tick := range uint64(600_000) {
		truth, noise = 0.99*truth+14*random.NormFloat64(), 0.9*noise+60*random.NormFloat64()
		clean.add(tick+ticksBetweenWalks, truth+noise, truth)
		if warmUp--; random.Float64() < 0.01 {
			warmUp = 31
		} else if warmUp <= 0 {
			holed.add(tick+ticksBetweenWalks, truth+noise, truth)
		}
	}
	want := clean.curve().peak()
	if bridged := newSNRCurve(holed.spectrum(), 1).peak(); bridged > 0.8*want {
		t.Errorf("the holes lower the SNR only from %v to %v, which tests nothing", want, bridged)
	}
	near(t, "the peak SNR", holed.curve().peak(), want, 0.1*want)
}
