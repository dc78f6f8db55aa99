package rig

import (
	"bytes"
	"math"
	"path/filepath"
	"strings"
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

func TestEmulatorsRunFasterThanRealBusesCould(t *testing.T) {
	for name, rate := range map[string]string{"reference": "20000", "icm42688": "10000", "ads131m08": "16000"} {
		cfg, err := config.Parse(bytes.Replace(example(t, name).Source, []byte("rate_hz = 1000"), []byte("rate_hz = "+rate), 1), ".")
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Open(cfg); err == nil || !strings.Contains(err.Error(), "bus time") {
			t.Errorf("%s at %s Hz on real buses: %v", name, rate, err)
		}
		b := newBench(t, cfg)
		for range 500 {
			f := b.sampler.Next()
			if b.verify(f, 5*time.Microsecond); f.Bad != 0 || f.Loss != daq.NoLoss {
				t.Fatalf("%s at %s Hz: frame %d has bad %x, loss %v", name, rate, f.Seq, f.Bad, f.Loss)
			}
		}
	}
}

func TestChipsThatSampleTogetherSenseTheWorldOnce(t *testing.T) {
	for _, name := range []string{"reference", "ad7606", "ads131m08"} {
		b := newBench(t, example(t, name))
		b.world.calls = 0
		for range 100 {
			b.sampler.Next()
		}
		if b.world.calls != 100 {
			t.Errorf("%s: %d calls in 100 frames", name, b.world.calls)
		}
	}
}

// still is a world that costs nothing to sense.
type still struct{}

func (still) Sense(dst *sim.Signals, _ time.Duration) {
	for i := range dst.PhotodiodeVolts {
		dst.PhotodiodeVolts[i] = 1.2345
	}
}

// BenchmarkScan times the drivers and their emulators together, with no waiting.
func BenchmarkScan(b *testing.B) {
	for _, name := range []string{"reference", "ads131m08", "mixed"} {
		b.Run(name, func(b *testing.B) {
			cfg := example(b, name)
			r, err := Emulate(cfg, still{}, new(daq.VirtualClock))
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for sampler := daq.NewSampler(r, cfg.Period()); b.Loop(); {
				sampler.Next()
			}
		})
	}
}
