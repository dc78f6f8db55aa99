package rig

import (
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/clitest"
	"github.com/ommatid/ommatid/internal/sim"
)

// waves is a world in which every channel is a sine of its own phase, so that
// a wrong channel, sign, scale or delay shows.
type waves struct{ calls int }

const waveHz = 7

func (w *waves) Sense(dst *sim.Signals, t time.Duration) {
	w.calls++
	phase := 2 * math.Pi * waveHz * t.Seconds()
	for i := range dst.PhotodiodeVolts {
		dst.PhotodiodeVolts[i] = 2.5 + 2*math.Sin(phase+float64(i))
	}
	for axis := range dst.Gyro {
		dst.Gyro[axis] = 300 * math.Sin(phase+float64(2*axis))
	}
}

// bench is an emulated rig on a virtual clock.
type bench struct {
	*Rig
	t       testing.TB
	cfg     *config.Config
	layout  *daq.Layout
	clock   daq.Clock
	world   *waves
	sampler *daq.Sampler
	began   time.Duration
}

func example(t testing.TB, name string) *config.Config {
	t.Helper()
	cfg, err := config.Load(clitest.Root("config", "examples", name+".toml"))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func eachExample(t *testing.T, test func(*testing.T, *config.Config)) {
	paths, _ := filepath.Glob(clitest.Root("config", "examples", "*.toml"))
	if len(paths) == 0 {
		t.Fatal("no examples")
	}
	for _, path := range paths {
		name := filepath.Base(path[:len(path)-len(".toml")])
		t.Run(name, func(t *testing.T) { test(t, example(t, name)) })
	}
}

func injections(t testing.TB, texts ...string) []Injection {
	t.Helper()
	faults := make([]Injection, len(texts))
	for i, text := range texts {
		if err := faults[i].UnmarshalText([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return faults
}

func newBench(t testing.TB, cfg *config.Config, faults ...string) *bench {
	t.Helper()
	return newBenchOn(t, cfg, new(daq.VirtualClock), faults...)
}

func newBenchOn(t testing.TB, cfg *config.Config, clock daq.Clock, faults ...string) *bench {
	t.Helper()
	b := &bench{t: t, cfg: cfg, layout: cfg.Layout(), clock: clock, world: new(waves)}
	var err error
	if b.Rig, err = Emulate(cfg, b.world, b.clock, injections(t, faults...)...); err != nil {
		t.Fatal(err)
	}
	b.sampler, b.began = daq.NewSampler(b, cfg.Period()), b.clock.Now()
	t.Cleanup(func() {
		if rule := b.board.(*emulation).Violation(); rule != "" {
			t.Errorf("a driver broke a rule: %s", rule)
		}
	})
	return b
}

func (b *bench) elapsed() time.Duration { return b.clock.Now() - b.began }

// verify fails unless every channel not marked bad shows the world as it was
// at the frame's time less the channel's declared delay, to within slack.
func (b *bench) verify(f *daq.Frame, slack time.Duration) {
	b.t.Helper()
	var (
		sample  daq.Sample
		truth   sim.Signals
		truthAt time.Duration
	)
	b.layout.Scale(&sample, f)
	for _, chip := range b.cfg.Chips {
		for _, wire := range chip.Wires {
			if wire.Channel == daq.Unwired || f.Bad.Has(wire.Channel) {
				continue
			}
			channel := b.layout.Channels[wire.Channel]
			if t := f.Trigger - time.Duration(channel.DelayUs*1e3); t != truthAt {
				new(waves).Sense(&truth, t)
				truthAt = t
			}
			var want, amplitude float64
			if gain := chip.RangeV / 5; wire.Channel < daq.FirstGyro {
				want, amplitude = b.cfg.DarkV+gain*(truth.PhotodiodeVolts[wire.Channel]-sim.DarkVolts), 2*gain
			} else {
				want, amplitude = truth.Gyro[wire.Channel-daq.FirstGyro], 300
			}
			slack := slack
			if chip.Spec.FreeRunning { // its sample's age varies by up to one period of 8 kHz
				slack += 63 * time.Microsecond
			}
			tolerance := 1.01*math.Abs(channel.Scale) + amplitude*2*math.Pi*waveHz*slack.Seconds()
			if got := sample.Values[wire.Channel]; math.Abs(got-want) > tolerance {
				b.t.Fatalf("at %v, %s is %v, want %v within %.2g", b.elapsed(), daq.ChannelName(wire.Channel), got, want, tolerance)
			}
		}
	}
}

func TestEveryExampleMeasuresTheWorld(t *testing.T) {
	eachExample(t, func(t *testing.T, cfg *config.Config) {
		if err := cfg.CheckBusTime(); err != nil {
			t.Error(err)
		}
		b := newBench(t, cfg)
		for range 500 {
			f := b.sampler.Next()
			if f.Bad != 0 || f.Faults != [daq.MaxChips]daq.Fault{} || f.Loss != daq.NoLoss {
				t.Fatalf("frame %d: bad %x, faults %v, loss %v", f.Seq, f.Bad, f.Faults, f.Loss)
			}
			b.verify(f, 5*time.Microsecond)
		}
	})
}
