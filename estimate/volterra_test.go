package estimate_test

import (
	"math"
	"testing"
	"time"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

// sway turns the eye to and fro before bright stripes, and visits each frame with its yaw rate.
func sway(rateHz, seconds float64, edit func(seq uint64, image *photodiode.Image), visit func(*estimate.Features, float64)) {
	extractor := estimate.NewExtractor(estimate.DefaultSettings, rateHz)
	for seq := range uint64(seconds * rateHz) {
		s := float64(seq) / rateHz
		var image photodiode.Image
		for i, p := range photodiode.Centres {
			x := p.RightDeg - 20*math.Sin(5*s)
			image.Light[i] = math.Exp(0.3*math.Sin(0.6*x) + 0.15*math.Cos(1.2*x))
		}
		edit(seq, &image)
		visit(extractor.Update(seq, time.Duration(s*1e9), &image), 100*math.Cos(5*s))
	}
}

func asItIs(uint64, *photodiode.Image) {}

func lastTerms(t *testing.T, edit func(uint64, *photodiode.Image)) []float64 {
	t.Helper()
	var series estimate.VolterraSeries
	sway(1000, 0.1, edit, func(f *estimate.Features, _ float64) { series.Observe(f) })
	terms, ok := series.Terms()
	if !ok {
		t.Fatal("no terms")
	}
	return terms
}

func TestVolterraTermsHaveThePapersSymmetries(t *testing.T) {
	plain := lastTerms(t, asItIs)
	negative := lastTerms(t, func(_ uint64, image *photodiode.Image) {
		for i, light := range image.Light {
			image.Light[i] = 50 / light
		}
	})
	mirrored := lastTerms(t, func(_ uint64, image *photodiode.Image) {
		for i := range photodiode.Pixels / 2 { // half a turn, which mirrors upright stripes
			image.Light[i], image.Light[photodiode.Pixels-1-i] = image.Light[photodiode.Pixels-1-i], image.Light[i]
		}
	})
	for i, term := range plain {
		inNegative := term
		if i >= estimate.SecondNeighbourTerms {
			inNegative = -term
		}
		if math.Abs(term) < 1e-5 || math.Abs(negative[i]-inNegative) > 1e-7 || math.Abs(mirrored[i]+term) > 1e-7 {
			t.Errorf("term %d is %g, %g in the negative and %g in a mirror", i, term, negative[i], mirrored[i])
		}
	}
}

func swayModel(t testing.TB) *estimate.Model {
	t.Helper()
	fitter := estimate.NewFitter(estimate.DefaultSettings)
	sway(1000, 6, asItIs, fitter.Add)
	model, err := fitter.Model()
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestVolterraServesAtOtherRatesAndWithBadPixels(t *testing.T) {
	model := swayModel(t)
	for _, rateHz := range []float64{500, 1000, 8000} {
		volterra := model.Volterra()
		var frames, squaredError float64
		sway(rateHz, 1.3, func(seq uint64, image *photodiode.Image) {
			if image.Light[0] = math.NaN(); seq%500 == 0 {
				image.Light[photodiode.CentrePixel], image.Bad = 1e9, 1<<photodiode.CentrePixel
			}
		}, func(f *estimate.Features, yawDPS float64) {
			if e := volterra.Update(f); e.Valid[gyro.Yaw] {
				miss := e.Rates[gyro.Yaw] - yawDPS
				frames, squaredError = frames+1, squaredError+miss*miss
			}
		})
		if rms := math.Sqrt(squaredError / frames); frames < 1.2*rateHz || rms > 12 {
			t.Errorf("at %v Hz: %v valid frames, with an error of %.1f deg/s", rateHz, frames, rms)
		}
	}
}

func TestVolterraNeverReachesAcrossAGap(t *testing.T) {
	volterra := swayModel(t).Volterra()
	f := *after(1000, func(s float64) *photodiode.Image { return grating(12, 100, 0, s) })
	for frame := range 60 {
		f.Gap = frame%30 == 0
		if valid := volterra.Update(&f).Valid[gyro.Yaw]; valid && frame%30 < 18 || !valid && frame%30 > 19 {
			t.Errorf("%d ms after a gap, valid is %t", frame%30, valid)
		}
	}
	if allocations := testing.AllocsPerRun(10, func() { volterra.Update(&f) }); allocations > 0 {
		t.Errorf("%v allocations a frame", allocations)
	}
}

func TestMergedFittersGiveTheModelOfAllTheirFrames(t *testing.T) {
	first, second, whole := estimate.NewFitter(estimate.DefaultSettings), estimate.NewFitter(estimate.DefaultSettings), swayModel(t)
	frame := 0
	sway(1000, 6, asItIs, func(f *estimate.Features, yawDPS float64) {
		if frame++; frame <= 2000 {
			first.Add(f, yawDPS)
		} else {
			second.Add(f, yawDPS)
		}
	})
	first.Merge(second)
	merged, err := first.Model()
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range whole.LocalMapDPS {
		if math.Abs(merged.LocalMapDPS[i]-want) > 1e-6 {
			t.Fatalf("cell %d is %v, not %v", i, merged.LocalMapDPS[i], want)
		}
	}
	if ratio := merged.CorrelatorGainDeg2 / whole.CorrelatorGainDeg2; math.Abs(ratio-1) > 0.01 {
		t.Errorf("the correlator's gain is off by a factor of %v", ratio)
	}
}

func BenchmarkVolterra(b *testing.B) {
	volterra := swayModel(b).Volterra()
	f := after(1000, func(s float64) *photodiode.Image { return grating(20, 100, 0, s) })
	for b.Loop() {
		volterra.Update(f)
	}
}
