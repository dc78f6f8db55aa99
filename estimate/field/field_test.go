package field_test

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/estimate/field"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/property"
	"github.com/ommatid/ommatid/photodiode"
)

const yaw, pitch, roll = gyro.Yaw, gyro.Pitch, gyro.Roll

var turning = gyro.Rates{150, -60, 0}

// wantLock requires valid yaw and pitch at every frame of the next 100 ms, with a small error.
func wantLock(t *testing.T, r *rig) {
	t.Helper()
	o := r.run(0.1)
	allowed := 5 + 0.03*math.Hypot(r.rates[yaw], r.rates[pitch])
	for _, axis := range []gyro.Axis{yaw, pitch} {
		if o.valid[axis] < 1 || o.rms[axis] > allowed || o.worst[axis] > 4*allowed {
			t.Errorf("%v at %g deg/s: %+.1f", axis, r.rates[axis], o)
		}
	}
}

// wantUnknown requires the axes to be not valid, at the prior's s.d. and near zero, for the next 500 ms.
func wantUnknown(t *testing.T, r *rig, axes ...gyro.Axis) {
	t.Helper()
	prior := field.New(1000).Update(&estimate.Features{Gap: true}).SD
	o := r.run(0.5)
	for _, axis := range axes {
		if o.valid[axis] > 0 || o.leastSD[axis] < 0.9*prior[axis] || o.mostSD[axis] > 1.1*prior[axis] || o.largest[axis] > 10 {
			t.Errorf("%v, whose prior s.d. is %.0f: %+.1f", axis, prior[axis], o)
		}
	}
}

func TestLocksWithin50msAtAnySpeedAndBearing(t *testing.T) {
	for _, speed := range []float64{10, 100, 400, 900} {
		for bearing := 0.0; bearing < 360; bearing += 45 {
			sin, cos := math.Sincos(bearing * math.Pi / 180)
			r := newRig(1000, waves, gyro.Rates{speed * cos, speed * sin, 0})
			r.run(0.05)
			wantLock(t, r)
		}
	}
}

func TestFollowsRoll(t *testing.T) {
	for _, rates := range []gyro.Rates{{0, 0, 100}, {100, 30, -200}} {
		r := newRig(1000, waves, rates)
		r.run(0.2)
		if o := r.run(0.5); o.rms[roll] > math.Abs(rates[roll])/3 {
			t.Errorf("at %v: %+.1f", rates, o)
		}
	}
}

func TestOtherFrameRates(t *testing.T) {
	for _, rateHz := range []float64{100, 250, 2000, 10000} {
		t.Run(fmt.Sprint(rateHz), func(t *testing.T) {
			r := newRig(rateHz, waves, gyro.Rates{50, -20, 0})
			r.run(0.2)
			wantLock(t, r)
		})
	}
}

func TestFollowsJoltsWithin20ms(t *testing.T) {
	r := newRig(1000, waves, gyro.Rates{})
	r.run(0.2)
	for _, r.rates = range []gyro.Rates{{300, 0, 0}, {-200, 150, 0}, {}, {20, -400, 0}, {60, 0, 0}} {
		r.run(0.02)
		wantLock(t, r)
	}
}

func TestRegainsLockWithin50ms(t *testing.T) {
	darkness := func(r *rig) {
		r.spoil = func(image *photodiode.Image, _ float64) {
			for i := range image.Light {
				image.Light[i] = float64(1 + r.random.IntN(3))
			}
		}
	}
	noLight := func(r *rig) { r.spoil = func(image *photodiode.Image, _ float64) { *image = photodiode.Image{} } }
	blank := func(r *rig) { r.scene = wall }
	for _, frames := range []int{3, 15, 300} {
		for name, blind := range map[string]func(*rig){"a gap": nil, "darkness": darkness, "no light": noLight, "a wall": blank} {
			t.Run(fmt.Sprintf("%s of %d ms", name, frames), func(t *testing.T) {
				r := newRig(1000, waves, turning)
				r.run(0.2)
				r.rates = gyro.Rates{-300, 100, 0}
				if blind == nil {
					r.skip(frames)
				} else if blind(r); r.run(float64(frames) / 1000).largest[yaw] > 1.5*turning[yaw] {
					t.Error("a spike while blind")
				}
				r.scene, r.spoil = waves, nil
				r.run(0.05)
				wantLock(t, r)
			})
		}
	}
}

func TestUnknownDiffersFromStill(t *testing.T) {
	for _, flaws := range []struct{ noise, gains float64 }{{0, 0}, {3e-4, 0.005}, {3e-4, 0.03}, {0.02, 0.005}} {
		for _, walked := range []bool{false, true} {
			t.Run(fmt.Sprintf("%+v, walked %t", flaws, walked), func(t *testing.T) {
				facing := func(s scene, rates gyro.Rates) *rig {
					r := newRig(1000, waves, turning)
					r.noise = flaws.noise
					if r.mismatch(flaws.gains); walked {
						r.run(1)
					}
					r.scene, r.rates, r.y = s, rates, 0
					r.run(0.5)
					return r
				}
				wantUnknown(t, facing(wall, turning), yaw, pitch, roll)

				r := facing(horizon, gyro.Rates{100, 3, 0})
				wantUnknown(t, r, yaw)
				if o := r.run(0.2); o.valid[pitch] < 1 || o.rms[pitch] > 5 {
					t.Errorf("pitch across an edge: %+.1f", o)
				}

				o := facing(waves, gyro.Rates{}).run(0.5)
				if allowed := 2 + 400*flaws.noise; o.valid[yaw] < 1 || o.rms[yaw] > allowed/2 || o.mostSD[yaw] > allowed {
					t.Errorf("at rest: %+.1f", o)
				}
			})
		}
	}
}

func TestAFaintEdgeOrASmoothShadeHidesYawToo(t *testing.T) {
	faint := func(x, y float64) float64 { return horizon(x, y) / 7 }
	shade := func(_, y float64) float64 { return y / 50 }
	for _, s := range []scene{faint, shade} {
		for _, noise := range []float64{3e-4, 0.02} {
			r := newRig(1000, s, gyro.Rates{100, 1, 0})
			r.noise = noise
			r.run(0.5)
			wantUnknown(t, r, yaw)
		}
	}
}

func TestALongRestDoesNotTurnTheSceneIntoGains(t *testing.T) {
	r := newRig(250, waves, gyro.Rates{})
	r.run(30)
	r.rates = gyro.Rates{60, 20, 0}
	r.run(0.05)
	wantLock(t, r)
}

func TestLearnsGrossGainsWithinASecondAndKeepsThemAtRest(t *testing.T) {
	for name, spoil := range map[string]func(*rig){
		"a spread of 30%": func(r *rig) { r.mismatch(0.3) },
		"weak pixels":     func(r *rig) { r.gains[22], r.gains[39] = -1.5, -1 },
		"vignetting": func(r *rig) {
			for i, c := range photodiode.Centres {
				r.gains[i] -= (c.RightDeg*c.RightDeg + c.UpDeg*c.UpDeg) / 50
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(500, waves, turning)
			spoil(r)
			// At one steady velocity, a slope in the gains looks like a change of lighting.
			for bearing := range 100 {
				sin, cos := math.Sincos(float64(bearing) / 10)
				r.rates = gyro.Rates{150 * cos, 150 * sin, 0}
				r.run(0.01)
			}
			wantLock(t, r)
			r.rates = gyro.Rates{}
			r.run(20)
			r.rates = gyro.Rates{-60, 20, 0}
			r.run(0.05)
			wantLock(t, r)
		})
	}
}

func TestTracksThroughFlaws(t *testing.T) {
	light := func(level func(timeS float64) float64) func(*rig) {
		return func(r *rig) {
			r.spoil = func(image *photodiode.Image, timeS float64) {
				for i := range image.Light {
					image.Light[i] *= level(timeS)
				}
			}
		}
	}
	pixels := func(value func(*rig) float64) func(*rig) {
		return func(r *rig) {
			r.spoil = func(image *photodiode.Image, _ float64) {
				image.Light[30], image.Light[31], image.Light[5] = value(r), value(r), value(r)
			}
		}
	}
	for name, spoil := range map[string]func(*rig){
		"dusk":             func(r *rig) { r.noise = 0.01 },
		"mismatched gains": func(r *rig) { r.mismatch(0.05) },
		"jitter":           func(r *rig) { r.jitterS = 50e-6 },
		"mains ripple":     light(func(s float64) float64 { return 1 + 0.3*math.Sin(2*math.Pi*120.1*s) }),
		"other flicker":    light(func(s float64) float64 { return 1 + 0.1*math.Sin(2*math.Pi*37*s) }),
		"lamps switched":   light(func(s float64) float64 { return 1 + 9*math.Mod(math.Floor(s/0.07), 2) }),
		"dead pixels":      pixels(func(r *rig) float64 { return float64(1 + r.random.IntN(3)) }),
		"stuck pixels":     pixels(func(*rig) float64 { return 65535 }),
		"noisy pixels":     pixels(func(r *rig) float64 { return 1e4 * math.Exp(0.5*r.random.NormFloat64()) }),
		"unlit pixels":     pixels(func(*rig) float64 { return 0 }),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(1000, waves, turning)
			spoil(r)
			r.run(0.3)
			for range 3 {
				wantLock(t, r)
				r.skip(1)
			}
		})
	}
}

func TestTheUnitOfLightDoesNotMatter(t *testing.T) {
	counts, watts := newRig(1000, waves, turning), newRig(1000, waves, turning)
	watts.spoil = func(image *photodiode.Image, _ float64) {
		for i := range image.Light {
			image.Light[i] *= 1e-15
		}
	}
	if a, b := counts.run(0.2), watts.run(0.2); math.Abs(a.rms[yaw]-b.rms[yaw]) > 0.01 {
		t.Errorf("%+v in counts, and %+v in watts", a, b)
	}
}

func TestAnyInputGivesBoundedOutputAndIsRecoveredFrom(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		r := newRig(1000, waves, turning)
		for range 3 {
			bad := photodiode.Set(rapid.Uint64().Draw(t, "bad")) & photodiode.AllPixels
			wild := photodiode.Set(rapid.Uint64().Draw(t, "wild"))
			size := rapid.SampledFrom([]float64{0, 1e-3, 1, 100}).Draw(t, "size")
			r.spoil = func(image *photodiode.Image, _ float64) {
				image.Bad = bad
				for i := range image.Light {
					if wild.Has(i) {
						image.Light[i] = math.Exp(size * r.random.NormFloat64())
					}
				}
			}
			r.skip(rapid.IntRange(0, 30).Draw(t, "lost"))
			o := r.run(0.02)
			for axis := range gyro.Axes {
				if !(o.largest[axis] < 3000 && o.leastSD[axis] > 0 && o.mostSD[axis] < 200) {
					t.Fatalf("%+v", o)
				}
			}
		}
		r.spoil = nil
		r.run(0.2)
		if o := r.run(0.02); !(o.rms[yaw] < 20) {
			t.Fatalf("afterwards: %+v", o)
		}
	})
}

func recordFeatures(frames int) []estimate.Features {
	r := newRig(1000, waves, turning)
	r.spoil = func(image *photodiode.Image, _ float64) { image.Light[12] = 0 }
	features := make([]estimate.Features, frames)
	for i := range features {
		features[i] = *r.features()
	}
	return features
}

func TestUpdateAllocatesNothing(t *testing.T) {
	features, e := recordFeatures(200), field.New(1000)
	if allocations := testing.AllocsPerRun(4, func() {
		for i := range features {
			e.Update(&features[i])
		}
	}); allocations > 0 {
		t.Errorf("%g allocations", allocations)
	}
}

func BenchmarkUpdate(b *testing.B) {
	features, e := recordFeatures(2000), field.New(1000)
	for i := 0; b.Loop(); i++ {
		e.Update(&features[i%len(features)])
	}
}

func TestNoiseAloneIsNeverValid(t *testing.T) {
	r := newRig(1000, waves, turning)
	r.run(0.5)
	r.spoil = func(image *photodiode.Image, _ float64) {
		for i := range image.Light {
			image.Light[i] = float64(1 + r.random.IntN(3))
		}
	}
	r.scene = wall
	r.run(0.01)
	if o := r.run(30); o.valid != (gyro.Rates{}) {
		t.Errorf("%+v", o)
	}
}
