package walk_test

import (
	"cmp"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/calibrate/walk"
	"github.com/ommatid/ommatid/internal/sim"
	"github.com/ommatid/ommatid/photodiode"
)

// take is a walk held in memory, for a test to spoil.
type take struct {
	layout  daq.Layout
	known   calibration.Set
	samples []daq.Sample
	truth   sim.Truth
}

func (t *take) Layout() *daq.Layout          { return &t.layout }
func (t *take) Calibration() calibration.Set { return t.known }

func (t *take) Read(dst []daq.Sample) (int, error) {
	n := copy(dst, t.samples)
	if t.samples = t.samples[n:]; n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

func record(t testing.TB, world sim.World, rateHz float64, seconds int) *take {
	t.Helper()
	stream := sim.NewStream(world, rateHz, time.Duration(seconds)*time.Second)
	k := &take{layout: *stream.Layout(), known: stream.Calibration(), samples: make([]daq.Sample, seconds*int(rateHz))}
	if _, err := stream.Read(k.samples); err != nil {
		t.Fatal(err)
	}
	return k
}

func newWalk(t testing.TB, seed uint64, flaws sim.Flaws) *sim.Walk {
	t.Helper()
	world, err := sim.New(sim.Options{Seed: seed, Flaws: flaws})
	if err != nil {
		t.Fatal(err)
	}
	return world
}

func wave(t testing.TB, seed uint64, flaws sim.Flaws, rateHz float64, seconds int) *take {
	t.Helper()
	world := newWalk(t, seed, flaws)
	k := record(t, world, rateHz, seconds)
	k.truth = world.Truth()
	return k
}

// changed returns a copy of a take, with an edit made to each sample.
func (t *take) changed(edit func(*daq.Sample)) *take {
	copied := *t
	copied.samples = slices.Clone(t.samples)
	for i := range copied.samples {
		edit(&copied.samples[i])
	}
	return &copied
}

// remounted takes a gyro that is as wired, and mounts it another way.
func (t *take) remounted(mounting gyro.Mounting) *take {
	k := t.changed(func(s *daq.Sample) {
		for axis, rate := range gyro.Rates(s.Values[daq.FirstGyro:]) {
			if mounting[axis].Reversed {
				rate = -rate
			}
			s.Values[daq.FirstGyro+mounting[axis].Channel] = rate
		}
	})
	k.truth.Mounting = mounting
	return k
}

func recovers(t *testing.T, k *take, witness walk.Witness) *walk.Result {
	t.Helper()
	result, err := walk.Measure(t.Context(), k)
	if err != nil {
		t.Fatal(err)
	}
	var logErrors []float64
	for pixel, channel := range k.truth.Channel {
		if dead := k.truth.Gain[channel] == 0; dead != slices.Contains(result.Dead, channel) {
			t.Errorf("channel %d: dead is %t, but the dead are %v", channel, dead, result.Dead)
		} else if !dead {
			logErrors = append(logErrors, math.Log(result.Gain[channel]/k.truth.Gain[channel]))
			if result.Channel[pixel] != channel {
				t.Errorf("pixel %d is on channel %d, not %d", pixel, channel, result.Channel[pixel])
			}
		}
	}
	floats.AddConst(-stat.Mean(logErrors, nil), logErrors)
	if worst := floats.Norm(logErrors, math.Inf(1)); worst > 0.01 {
		t.Errorf("a gain is %.2f%% out", 100*worst)
	}
	if want := k.truth.GyroLag.Seconds() * 1000; math.Abs(result.LagMs-want) > 1 {
		t.Errorf("lag %.2f ms, want %.2f", result.LagMs, want)
	}
	if result.Mounting != k.truth.Mounting || result.OrientedBy != witness {
		t.Errorf("mounting %v by %s, want %v by %s", result.Mounting, result.OrientedBy, k.truth.Mounting, witness)
	}
	return result
}

func refuses(t *testing.T, k *take, cause string) {
	t.Helper()
	if _, err := walk.Measure(t.Context(), k); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want a refusal for %q", err, cause)
	}
}

func TestItRecoversAShuffledRig(t *testing.T) {
	for name, c := range map[string]struct {
		sim.Flaws
		rateHz float64
	}{
		"no lag":         {sim.Flaws{}, 1000},
		"40 ms":          {sim.Flaws{GyroLag: new(40 * time.Millisecond), CentreErrorDeg: new(0.05), GyroBiasDPS: new(2.0)}, 1000},
		"dead pixels":    {sim.Flaws{GyroLag: new(7400 * time.Microsecond), DeadPixels: 4}, 1000},
		"dusk, at 500Hz": {sim.Flaws{GyroLag: new(23 * time.Millisecond), Photons: 2000}, 500},
		"lamp, at 2 kHz": {sim.Flaws{GyroLag: new(15 * time.Millisecond), Flicker: 0.1}, 2000},
	} {
		t.Run(name, func(t *testing.T) {
			c.Shuffle, c.GainSpread = true, new(0.2)
			recovers(t, wave(t, uint64(*cmp.Or(c.GyroLag, new(time.Duration))), c.Flaws, c.rateHz, 40), walk.GyroNames)
		})
	}
}

func TestTheFibresShowEveryMounting(t *testing.T) {
	k := wave(t, 1, sim.Flaws{GainSpread: new(0.1), GyroLag: new(12 * time.Millisecond)}, 500, 20)
	leftHanded := []gyro.Mounting{
		{{Channel: gyro.Yaw}, {Channel: gyro.Pitch}, {Channel: gyro.Roll, Reversed: true}},
		{{Channel: gyro.Pitch}, {Channel: gyro.Yaw}, {Channel: gyro.Roll}},
	}
	for _, mounting := range append(sim.Mountings(), leftHanded...) {
		recovers(t, k.remounted(mounting), walk.Fibres)
	}
}

func TestMirrorImagesNeedAWitness(t *testing.T) {
	mounting := sim.Mountings()[13]
	k := wave(t, 2, sim.Flaws{Shuffle: true}, 500, 20)
	refuses(t, k.remounted(mounting), "left cannot be told from right")

	told := k.remounted(mounting)
	told.known.Gyro.Mounting = &mounting
	result := recovers(t, told, walk.KnownMounting)

	upsideDown := mounting
	upsideDown[gyro.Yaw].Reversed, upsideDown[gyro.Pitch].Reversed = !mounting[gyro.Yaw].Reversed, !mounting[gyro.Pitch].Reversed
	stale := k.remounted(upsideDown)
	stale.known.Gyro.Mounting, stale.known.Photodiodes.Channel = &mounting, result.Channel
	refuses(t, stale, "turned over")
}

func TestItGoesOnToTheStretchThatDecides(t *testing.T) {
	k := wave(t, 3, sim.Flaws{Shuffle: true, GyroLag: new(5 * time.Millisecond)}, 500, 30)
	random := rand.New(rand.NewPCG(1, 1))
	k.samples = slices.DeleteFunc(k.samples, func(daq.Sample) bool { return random.IntN(20) == 0 })
	const anHour = 3600 * 500
	late := k.changed(func(s *daq.Sample) { s.Seq += anHour })
	late.samples = append(k.samples[:1000], late.samples...)
	if result := recovers(t, late, walk.GyroNames); math.Abs(result.FromS-3600) > 0.1 {
		t.Errorf("it used the frames from %g s", result.FromS)
	}
}

// swing turns the rig smoothly before a pattern that is fixed in the world.
func swing(t *testing.T, yawDeg, pitchDeg float64, pattern func(rightDeg, upDeg float64) float64) *take {
	t.Helper()
	angles := func(s float64) (yaw, pitch float64) {
		return yawDeg * (math.Sin(3.1*s) + 0.3*math.Sin(11.3*s) + 0.1*math.Sin(1.7*s*s)), pitchDeg * (math.Sin(4.3*s) + 0.3*math.Sin(13.7*s))
	}
	bench := sim.NewBench(newWalk(t, 0, sim.Flaws{Shuffle: true}))
	bench.Present(func(light *[photodiode.Pixels]float64, at time.Duration) gyro.Rates {
		yaw, pitch := angles(at.Seconds())
		for pixel, centre := range photodiode.Centres {
			light[pixel] = pattern(centre.RightDeg-yaw, centre.UpDeg-pitch)
		}
		const h = 1e-6
		nextYaw, nextPitch := angles(at.Seconds() + h)
		return gyro.Rates{gyro.Yaw: (nextYaw - yaw) / h, gyro.Pitch: (nextPitch - pitch) / h}
	})
	return record(t, bench, 500, 15)
}

func TestItRefusesWhatCannotDecide(t *testing.T) {
	stripes := func(right, _ float64) float64 { return 2 + math.Sin(right) + 0.5*math.Sin(2.3*right) }
	plaid := func(right, up float64) float64 { return stripes(right+up/3, 0) * stripes(0.8*up, 0) / 4 }
	t.Run("rest", func(t *testing.T) { refuses(t, swing(t, 0, 0, plaid), "too little motion") })
	t.Run("yaw only", func(t *testing.T) { refuses(t, swing(t, 20, 0, plaid), "one axis") })
	t.Run("pitch only", func(t *testing.T) { refuses(t, swing(t, 0, 20, plaid), "one axis") })
	t.Run("stripes", func(t *testing.T) { refuses(t, swing(t, 20, 15, stripes), "edges run one way") })
	t.Run("blank", func(t *testing.T) {
		refuses(t, swing(t, 20, 15, func(_, _ float64) float64 { return 1 }), "blank")
	})
	t.Run("one edge", func(t *testing.T) {
		refuses(t, swing(t, 20, 5, func(_, up float64) float64 { return 2 + math.Erf(up) }), "edges run one way")
	})

	good := wave(t, 4, sim.Flaws{Shuffle: true}, 500, 20)
	random := rand.New(rand.NewPCG(1, 1))
	for cause, edit := range map[string]func(*daq.Sample){
		"all three gyro axes": func(s *daq.Sample) { s.Bad |= 1 << daq.FirstGyro },
		"never change":        func(s *daq.Sample) { clear(s.Values[:30]) },
		"what pd20 saw":       func(s *daq.Sample) { s.Values[20] = 1 + random.Float64() },
		"dark offsets":        func(s *daq.Sample) { s.Values[20] += 0.02 },
	} {
		t.Run(cause, func(t *testing.T) { refuses(t, good.changed(edit), cause) })
	}
	t.Run("short", func(t *testing.T) {
		short := *good
		short.samples = good.samples[:2500]
		refuses(t, &short, "too short")
	})
}

func BenchmarkAMinute(b *testing.B) {
	k := wave(b, 1, sim.Flaws{Shuffle: true}, 1000, 60)
	for b.Loop() {
		again := *k
		if _, err := walk.Measure(b.Context(), &again); err != nil {
			b.Fatal(err)
		}
	}
}
