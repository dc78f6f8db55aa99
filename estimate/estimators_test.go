package estimate_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

// grating is a sine in log light, drifting to the right and upward.
func grating(wavelengthDeg, rightDPS, upDPS, seconds float64) *photodiode.Image {
	image, speed := new(photodiode.Image), math.Hypot(rightDPS, upDPS)
	for i, p := range photodiode.Centres {
		along := (p.RightDeg*rightDPS+p.UpDeg*upDPS)/speed - speed*seconds
		image.Light[i] = 1000 * math.Exp(0.4*math.Sin(2*math.Pi*along/wavelengthDeg))
	}
	return image
}

// after returns the features once a moving image has run for 200 ms.
func after(rateHz float64, image func(seconds float64) *photodiode.Image) (f *estimate.Features) {
	extractor := estimate.NewExtractor(estimate.DefaultSettings, rateHz)
	for seq := range uint64(rateHz / 5) {
		seconds := float64(seq) / rateHz
		f = extractor.Update(seq, time.Duration(seconds*1e9), image(seconds))
	}
	return f
}

// For ln I = sin k(x - vt), a difference across columns d = 1.299 deg apart sees
// a slope sin(kd)/(kd) of the true one. At a wavelength of 20 deg, kd = 0.4081
// and sin kd = 0.3969, so the gradient model reads 1.0283 v.
func TestGradientReadsADriftingGratingAsWorkedOutByHand(t *testing.T) {
	for _, rateHz := range []float64{500, 1000, 4000} {
		for dps, want := range map[float64]float64{100: 102.83, -50: -51.42} {
			f := after(rateHz, func(s float64) *photodiode.Image { return grating(20, dps, 0, s) })
			if got := (estimate.Gradient{}).Update(f); !got.Valid[gyro.Yaw] || math.Abs(got.Rates[gyro.Yaw]-want) > 0.1 {
				t.Errorf("at %v Hz, an image moving right at %v deg/s reads %+v, not %v", rateHz, dps, got, want)
			}
		}
	}
}

func TestGradientCannotTellYawFromHorizontalStripes(t *testing.T) {
	f := after(1000, func(s float64) *photodiode.Image { return grating(20, 0, 100, s) })
	if got := (estimate.Gradient{}).Update(f); got != (estimate.Estimate{}) {
		t.Errorf("got %+v", got)
	}
}

func TestDerivativesOfAPlaneAreExact(t *testing.T) {
	f := after(1000, func(seconds float64) *photodiode.Image {
		image := new(photodiode.Image)
		for i, p := range photodiode.Centres {
			image.Light[i] = math.Exp(0.2*p.RightDeg - 0.1*p.UpDeg + 7*seconds)
		}
		return image
	})
	for site := range photodiode.SiteCount {
		right, up, perS := f.RightPerDeg[site], f.UpPerDeg(site), f.TimePerS[site]
		if !f.ValidSites.Has(site) || math.Abs(right-0.2) > 1e-6 || math.Abs(up+0.1) > 1e-6 || math.Abs(perS-7) > 1e-4 {
			t.Errorf("site %d: right %v, up %v, time %v", site, right, up, perS)
		}
	}
}

func TestLogIsAccurateInAnyUnit(t *testing.T) {
	random, extractor := rand.New(rand.NewPCG(1, 1)), estimate.NewExtractor(estimate.DefaultSettings, 1000)
	var image photodiode.Image
	for range 100 {
		for i := range image.Light {
			image.Light[i] = math.Exp(80 * (random.Float64() - 0.5))
		}
		for i, got := range extractor.Update(0, 0, &image).Log {
			if math.Abs(got-math.Log(image.Light[i])) > 3e-9 {
				t.Fatalf("ln %v is not %v", image.Light[i], got)
			}
		}
	}
}

func TestBinsHoldWhatLiesBetweenTheirEdges(t *testing.T) {
	for _, b := range []estimate.Binning{estimate.SpaceBinning, estimate.TimeBinning} {
		for bin := range estimate.Bins {
			low, high := b.Edge(bin), b.Edge(bin+1)
			if nudge := (high - low) / 1000; b.Index(low+nudge) != bin || b.Index(high-nudge) != bin {
				t.Errorf("bin %d does not run from %v to %v", bin, low, high)
			}
		}
		if b.Index(-1e300) != 0 || b.Index(math.Inf(1)) != estimate.Bins-1 {
			t.Error("the outermost bins do not take what lies beyond them")
		}
	}
}
