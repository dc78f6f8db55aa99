package calibrate

import (
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/calibrate/raster"
	"github.com/ommatid/ommatid/internal/sim"
	"github.com/ommatid/ommatid/photodiode"
)

// handler is a Guide that may do something other than what it is asked.
type handler struct {
	session *Session
	instead sim.Stimulus
	// stall makes the sampler miss ticks now and then.
	stall *rand.Rand
}

func (h *handler) Ask(context.Context, string) error {
	if h.instead != nil {
		h.session.bench.Present(h.instead)
	}
	return nil
}

func (h *handler) Progress(_, _ time.Duration) {
	if h.stall != nil && h.stall.IntN(100) == 0 {
		h.session.clock.WaitUntil(h.session.clock.Now() + 3*time.Millisecond)
	}
}

// demo returns a session on a rough rig with two dead pixels, and the truth that it is not told.
func demo(t *testing.T, seed uint64) (*Session, *handler, sim.Truth) {
	t.Helper()
	walk, err := sim.New(sim.Options{Seed: seed, Flaws: sim.Flaws{Rough: true, DeadPixels: 2}})
	if err != nil {
		t.Fatal(err)
	}
	h := new(handler)
	if h.session, err = Demo(config.Reference(), walk, h); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.session.Close() })
	return h.session, h, walk.Truth()
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.5g, want %.5g ± %g", what, got, want, tolerance)
	}
}

func checkGains(t *testing.T, gains []float64, dead []int, truth sim.Truth, tolerance float64) {
	t.Helper()
	var logErrors []float64
	for channel, want := range truth.Gain {
		if (want == 0) != slices.Contains(dead, channel) {
			t.Errorf("channel %d has gain %g, and the dead are %v", channel, want, dead)
		} else if want > 0 {
			logErrors = append(logErrors, math.Log(gains[channel]/want))
		}
	}
	floats.AddConst(-stat.Mean(logErrors, nil), logErrors)
	near(t, "the worst gain's error", floats.Norm(logErrors, math.Inf(1)), 0, tolerance)
}

func TestDarkFlatAndLED(t *testing.T) {
	s, h, truth := demo(t, 1)
	dark := must(s.Dark(t.Context()))(t)
	for channel, want := range truth.DarkV {
		near(t, "dark offset", dark.DarkV[channel], want, 2e-5)
		near(t, "dark noise, with quantisation", dark.NoiseV[channel], 1.15*sim.ReadNoiseVolts, 0.15*sim.ReadNoiseVolts)
	}
	s.Known = dark.Set()

	flat := must(s.Flat(t.Context()))(t)
	checkGains(t, flat.Gain, flat.Dead, truth, 0.001)

	for _, h.stall = range []*rand.Rand{nil, rand.New(rand.NewPCG(1, 1))} {
		led := must(s.LED(t.Context(), "GPIO12"))(t)
		checkGains(t, led.Gain, led.Dead, truth, 0.002)
		for _, channel := range led.live() {
			near(t, "delay", led.DelayMs[channel], truth.ResponseMs[channel], 0.15)
			// The noise is white, so its power per Hz is its variance over the band.
			power := led.ContrastNoise[channel] * led.ContrastNoise[channel] / (led.rateHz / 2)
			near(t, "noise spectrum", stat.Mean(led.spectra[channel], nil)/power, 1, 0.1)
		}
	}
}

func TestStillFindsTheBiasAndTheWhiteNoise(t *testing.T) {
	s, _, truth := demo(t, 2)
	still := must(s.Still(t.Context(), 20*time.Second))(t)
	for axis := range gyro.Axes {
		near(t, "bias", still.BiasDPS[axis], truth.GyroBiasDPS[axis], 0.005)
		near(t, "noise density", still.NoiseDensity[axis]/(sim.GyroNoiseDPS/math.Sqrt(500)), 1, 0.25)
		near(t, "Allan deviation over 16 samples", still.AllanDPS[axis][4]/(sim.GyroNoiseDPS/4), 1, 0.12)
	}
}

func TestTheAllanDeviationOfARamp(t *testing.T) {
	var a allan
	for i := range 64 {
		a.add(float64(i))
	}
	// Means of n samples step by n, and the deviation is a step over root 2.
	if got, want := a.deviations(), []float64{1 / math.Sqrt2, 2 / math.Sqrt2, 4 / math.Sqrt2, 8 / math.Sqrt2}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAxesFindsAll24Mountings(t *testing.T) {
	found := map[gyro.Mounting]bool{}
	scene := tinyScene(t)
	for seed := uint64(0); len(found) < 24; seed++ {
		walk := must(sim.New(sim.Options{Scene: scene, Seed: seed, Flaws: sim.Flaws{Remount: true, GyroBiasDPS: new(10.0)}}))(t)
		if want := walk.Truth().Mounting; !found[want] {
			s := must(Demo(config.Reference(), walk, new(handler)))(t)
			if got := must(s.Axes(t.Context()))(t).Mounting; got != want {
				t.Errorf("seed %d: got %v, want %v", seed, got, want)
			}
			found[want] = true
		}
	}
}

func TestAxesPutsAMirroredMapRight(t *testing.T) {
	upsideDown := gyro.Mounting{{Channel: gyro.Yaw, Reversed: true}, {Channel: gyro.Pitch, Reversed: true}, {Channel: gyro.Roll}}
	assumed := calibration.Set{Photodiodes: photodiode.Calibration{Channel: rand.Perm(pixels)}}
	halfTurned := slices.Clone(assumed.Photodiodes.Channel)
	slices.Reverse(halfTurned)
	a := Axes{Mounting: upsideDown}
	if a.reconcile(assumed); !slices.Equal(a.Set().Over(assumed).Photodiodes.Channel, halfTurned) || a.Warning != "" {
		t.Errorf("after an assumed mounting: %+v", a)
	}

	measured := assumed
	measured.Gyro.Mounting, a = &gyro.AsWired, Axes{Mounting: upsideDown}
	if a.reconcile(measured); a.Channel != nil || a.Warning == "" {
		t.Errorf("after a measured mounting: %+v", a)
	}
}

// tinyScene is quicker to load than the built-in one.
func tinyScene(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "grey.hdr")
	if err := os.WriteFile(path, []byte("#?RADIANCE\n\n-Y 4 +X 8\n"+strings.Repeat("\x80", 4*8*4)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRasterFindsEachPixel(t *testing.T) {
	s, h, truth := demo(t, 3)
	h.stall = rand.New(rand.NewPCG(1, 1))
	r := must(s.Raster(t.Context(), "page.html"))(t)
	for pixel, channel := range truth.Channel {
		if dead := truth.Gain[channel] == 0; dead != slices.Contains(r.Dead, channel) {
			t.Errorf("channel %d: dead is %t, but the dead are %v", channel, dead, r.Dead)
		} else if !dead {
			near(t, "channel", float64(r.Channel[pixel]), float64(channel), 0)
			near(t, "error of a centre", r.Centre[channel].DistanceDeg(truth.Centre[channel]), 0, 0.05)
			near(t, "blur", r.BlurDeg[channel], photodiode.BlurDeg, 0.005)
		}
	}
}

func TestRasterRefusesAWrongDistance(t *testing.T) {
	s, h, _ := demo(t, 3)
	film := demoFilm()
	h.instead = s.bench.Screen(func(t time.Duration) sim.Picture {
		p := film(t)
		p.Dot.RightDeg, p.Dot.UpDeg = 0.85*p.Dot.RightDeg, 0.85*p.Dot.UpDeg
		return p
	})
	if _, err := s.Raster(t.Context(), "page.html"); err == nil || !strings.Contains(err.Error(), "lengths given") {
		t.Errorf("got %v", err)
	}
}

func TestMistakesAreRefused(t *testing.T) {
	s, h, _ := demo(t, 4)
	ctx := t.Context()
	s.Known = must(s.Dark(ctx))(t).Set()
	stimulus := func(volts func(channel int, seconds float64) float64, yawDPS float64) sim.Stimulus {
		return func(light *[pixels]float64, t time.Duration) gyro.Rates {
			for channel := range light {
				light[channel] = volts(channel, t.Seconds())
			}
			return gyro.Rates{gyro.Yaw: yawDPS}
		}
	}
	steady := func(volts float64) func(int, float64) float64 { return func(int, float64) float64 { return volts } }
	drifting := func(channel int, seconds float64) float64 { return 2 + math.Sin(float64(channel)+3*seconds)/2 }
	dark := func() error { _, err := s.Dark(ctx); return err }
	flat := func() error { _, err := s.Flat(ctx); return err }
	still := func() error { _, err := s.Still(ctx, 6*time.Second); return err }
	axes := func() error { _, err := s.Axes(ctx); return err }
	led := func() error { _, err := s.LED(ctx, "GPIO12"); return err }
	screen := func() error { _, err := raster.Measure(ctx, s.capture(time.Second)); return err }

	for _, c := range []struct {
		procedure func() error
		instead   sim.Stimulus
		cause     string
	}{
		{dark, stimulus(steady(0.5), 0), "light is getting in"},
		{dark, stimulus(func(c int, s float64) float64 { return drifting(c, s) / 200 }, 0), "light is getting in"},
		{flat, sim.Cap, "too dark"},
		{flat, stimulus(steady(6), 0), "clipped"},
		{flat, stimulus(drifting, 0), "not even"},
		{still, sim.Turn(gyro.Pitch), "the rig moved"},
		{still, stimulus(steady(0), 40), "a steady"},
		{still, stimulus(drifting, 5), "the view keeps changing"},
		{axes, sim.Cap, "turned only"},
		{axes, sim.Turn(gyro.Yaw), "same axis"},
		{led, sim.Diffuser, "does not follow the LED"},
		{screen, sim.Cap, "two white flashes"},
	} {
		h.instead = c.instead
		if err := c.procedure(); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want a refusal for %q", err, c.cause)
		}
	}
	h.instead = stimulus(func(channel int, seconds float64) float64 {
		return drifting(channel, 0) * (1 + 0.2*math.Sin(2*math.Pi*100*seconds))
	}, 0)
	if err := still(); err != nil {
		t.Errorf("at rest under a flickering lamp: %v", err)
	}
}

func TestTheTerminalWaitsForEnter(t *testing.T) {
	var screen strings.Builder
	terminal := NewTerminal(strings.NewReader("\n"), &screen)
	if err := terminal.Ask(t.Context(), "Cap the lens."); err != nil || !strings.Contains(screen.String(), "Cap the lens.") {
		t.Errorf("got %v after %q", err, screen.String())
	}
	if err := terminal.Ask(t.Context(), "Again."); err == nil {
		t.Error("it went on though nobody answered")
	}
	silent, keyboard := io.Pipe()
	defer keyboard.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if err := NewTerminal(silent, io.Discard).Ask(ctx, "Wait."); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after an interrupt", err)
	}
}
