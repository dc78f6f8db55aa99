package score_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ommatid/ommatid/estimate/score"
	"github.com/ommatid/ommatid/photodiode"
)

func near(t *testing.T, what string, got, want, fraction float64) {
	t.Helper()
	if !(math.Abs(got-want) <= fraction*math.Abs(want)) {
		t.Errorf("%s is %.4g, want %.4g", what, got, want)
	}
}

func TestSumsOfAScaledSine(t *testing.T) {
	var sums score.Sums
	for i := range 1000 {
		truth := 100 * math.Sin(2*math.Pi*float64(i)/100)
		sums.Add(0.75*truth, truth)
	}
	near(t, "gain", sums.Gain(), 0.75, 1e-9)
	near(t, "skill", sums.Skill(), 16, 1e-9)
	near(t, "RMS error", sums.RMSErrorDPS(), 25/math.Sqrt2, 1e-9)
}

// With white truth and white noise, the SNR is the ratio of their powers at every frequency.
func TestSNRIsBlindToGainLagAndLostFrames(t *testing.T) {
	const lagFrames, gain = 8, 0.5
	for _, rateHz := range []float64{200, 1000} {
		random, welch := rand.New(rand.NewPCG(1, 2)), score.NewWelch(rateHz, math.Inf(1))
		var truth [lagFrames + 1]float64
		for seq := range uint64(600 * rateHz) {
			copy(truth[1:], truth[:])
			truth[0] = 100 * random.NormFloat64()
			if seq%9973 != 0 {
				welch.Add(seq, gain*(truth[lagFrames]+50*random.NormFloat64()), truth[0])
			}
		}
		near(t, "SNR", welch.Spectrum().BandSNR(2, 10), 4, 0.07)
		near(t, "lag", welch.Spectrum().LagS(), lagFrames/rateHz, 0.07)
	}
}

func TestAnUnrelatedEstimateHasNoSNREvenFromFewWindows(t *testing.T) {
	random, welch := rand.New(rand.NewPCG(3, 4)), score.NewWelch(1000, 30)
	for seq := range uint64(7000) {
		welch.Add(seq, 100*random.NormFloat64(), 100*random.NormFloat64())
	}
	if snr := welch.Spectrum().BandSNR(0, 50); !(snr < 0.05) { // chance alone would give 0.25
		t.Errorf("SNR is %v", snr)
	}
}

func TestARigAtRestHasNoScore(t *testing.T) {
	random, welch := rand.New(rand.NewPCG(5, 6)), score.NewWelch(1000, 30)
	var sums score.Sums
	for seq := range uint64(20_000) {
		estimate, truth := random.NormFloat64(), 3+0.2*random.NormFloat64()
		welch.Add(seq, estimate, truth)
		sums.Add(estimate, truth)
	}
	for what, got := range map[string]float64{"SNR": welch.Spectrum().BandSNR(0, 2), "skill": sums.Skill(), "gain": sums.Gain()} {
		if !math.IsNaN(got) {
			t.Errorf("%s is %v", what, got)
		}
	}
}

func TestSceneMotionDoesNotReadAsPixelNoise(t *testing.T) {
	const noisy, bad = 7, 9
	random := rand.New(rand.NewPCG(7, 8))
	var noise score.PixelNoise
	image := photodiode.Image{Bad: 1 << bad}
	for seq := range uint64(30_000) {
		turnedDeg := 25 * math.Sin(2*math.Pi*float64(seq)/1000) // up to 157 deg/s
		for i, p := range photodiode.Centres {
			image.Light[i] = 2000 + 300*math.Sin(2*(p.RightDeg+p.UpDeg-turnedDeg)) + random.NormFloat64()
		}
		image.Light[noisy] += 10 * random.NormFloat64()
		noise.Add(seq, &image)
	}
	near(t, "a quiet pixel's SNR", noise.SNR(photodiode.CentrePixel), 2000, 0.25)
	near(t, "a noisy pixel's SNR", noise.SNR(noisy), 200, 0.25)
	if !math.IsNaN(noise.SNR(bad)) {
		t.Errorf("a bad pixel's SNR is %v", noise.SNR(bad))
	}
}
