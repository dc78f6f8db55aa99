package check

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/rig"
	"github.com/ommatid/ommatid/photodiode"
)

// bench returns options for a rig at rest on a virtual clock.
func bench(t *testing.T, cfg *config.Config, clock daq.Clock, faults ...string) Options {
	t.Helper()
	injections := make([]rig.Injection, len(faults))
	for i, text := range faults {
		if err := injections[i].UnmarshalText([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	world, err := wall()
	if err != nil {
		t.Fatal(err)
	}
	r, err := rig.Emulate(cfg, world, clock, injections...)
	if err != nil {
		t.Fatal(err)
	}
	return Options{Config: cfg, Emulated: r, GoRealTime: func() error { return nil }, Duration: time.Second}
}

var wall = sync.OnceValues(Wall)

// expect runs a check, and requires the named test alone to fail, if there is one, with this text.
func expect(t *testing.T, o Options, failing, detail string) {
	t.Helper()
	report, err := Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range report.Results {
		if (r.Status == Fail) != (r.Name == failing) || r.Name == failing && !strings.Contains(r.Detail, detail) {
			t.Errorf("want %q to fail with %q; got %+v", failing, detail, r)
		}
		if (r.Status == Fail || r.Status == Warn) != (r.Remedy != "") {
			t.Errorf("remedy: %+v", r)
		}
	}
	if report.Go != (failing == "") {
		t.Errorf("go is %v", report.Go)
	}
}

func TestEveryExampleIsGo(t *testing.T) {
	paths, _ := filepath.Glob("../../config/examples/*.toml")
	if len(paths) == 0 {
		t.Fatal("no examples")
	}
	for _, path := range paths {
		cfg, err := config.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, bench(t, cfg, new(daq.VirtualClock)), "", "")
	}
}

func TestEachFaultFailsItsOwnTest(t *testing.T) {
	for fault, want := range map[string][2]string{
		"unplug:adc3":         {"chips", "adc3 (ad7606b on /dev/spidev0.3) was unplugged in 1000 of 1000"},
		"unplug:adc7":         {"chips", "adc7"},
		"crc:adc1@500ms+2ms":  {"chips", "corrupt in 2 of"},
		"reset:adc0@100ms":    {"chips", "reset"},
		"repeat:adc5@200ms":   {"chips", "stale"},
		"slow:adc0":           {"bus time", "622 us"},
		"cap":                 {"light", "0.0%"},
		"dead:pd17":           {"pixels", "dead: pd17"},
		"clip:pd40@0s+50ms":   {"pixels", "clipped: pd40"},
		"flicker":             {"flicker", "at 100 Hz"},
		"shake":               {"gyro", "s.d. of 14"},
		"clip:gyro_roll@0.5s": {"gyro", "gyro_roll is clipped"},
	} {
		t.Run(fault, func(t *testing.T) {
			expect(t, bench(t, config.Reference(), new(daq.VirtualClock), fault), want[0], want[1])
		})
	}
}

func TestScanLongerThanTheFrameFails(t *testing.T) {
	cfg, err := config.Parse([]byte(strings.Replace(string(config.Reference().Source), "rate_hz = 1000", "rate_hz = 4000", 1)), ".")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, bench(t, cfg, new(daq.VirtualClock)), "bus time", "of the frame's 250")
}

func TestWrongGyroZeroFails(t *testing.T) {
	o := bench(t, config.Reference(), new(daq.VirtualClock))
	o.Config = config.Reference()
	o.Config.AnalogGyro.ZeroV = 1.65
	expect(t, o, "gyro", "off zero")
}

// sleepyClock oversleeps by 3 ms, every 50 ms.
type sleepyClock struct{ daq.VirtualClock }

func (c *sleepyClock) WaitUntil(t time.Duration) {
	if t/(50*time.Millisecond) != c.Now()/(50*time.Millisecond) {
		t += 3 * time.Millisecond
	}
	c.VirtualClock.WaitUntil(t)
}

func TestMissedFramesFailARealRigAndWarnASimulatedOne(t *testing.T) {
	o := bench(t, config.Reference(), new(sleepyClock))
	s := newSurvey(o, o.Config.Nominal())
	if err := s.take(t.Context(), o.Emulated); err != nil {
		t.Fatal(err)
	}
	simulated := s.judgeTiming()
	s.simulated = false
	if onRig := s.judgeTiming(); simulated.Status != Warn || onRig.Status != Fail {
		t.Errorf("simulated: %+v; real: %+v", simulated, onRig)
	}
}

func TestInterruptEndsTheCheck(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, bench(t, config.Reference(), new(daq.VirtualClock))); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestToneIsMeasuredBetweenBins(t *testing.T) {
	series := make([]float64, 3000)
	for i := range series {
		seconds := float64(i) / 1000
		series[i] = 0.03*math.Sin(2*math.Pi*119.87*seconds) + math.Sin(2*math.Pi*2*seconds)
	}
	if hz, amplitude := strongestTone(series, 1000, 40); math.Abs(hz-119.87) > 0.5 || math.Abs(amplitude/0.03-1) > 0.01 {
		t.Errorf("%v at %v Hz", amplitude, hz)
	}
}

func TestCalibrationAge(t *testing.T) {
	now, day := time.Now(), 24*time.Hour
	cfg := config.Reference()
	cfg.Calibration = filepath.Join(t.TempDir(), "calibration.json")
	if _, r := judgeCalibration(cfg, false, now); r.Status != Fail {
		t.Errorf("a missing file: %+v", r)
	}
	for _, c := range []struct {
		set  calibration.Set
		want Status
	}{
		{calibration.Set{Measured: now.Add(-29 * day)}, Pass},
		{calibration.Set{Measured: now.Add(-31 * day)}, Warn},
		{calibration.Set{Measured: now.Add(400 * day)}, Warn},
		{calibration.Set{Measured: now, Photodiodes: photodiode.Calibration{Channel: rand.Perm(photodiode.Pixels)}}, Warn},
		{calibration.Set{Measured: now, Simulated: true}, Fail},
	} {
		if err := c.set.Save(cfg.Calibration); err != nil {
			t.Fatal(err)
		}
		if _, r := judgeCalibration(cfg, false, now); r.Status != c.want {
			t.Errorf("%+v: %+v", c.set, r)
		}
	}
}

func TestDisk(t *testing.T) {
	cfg := config.Reference()
	state := t.TempDir()
	cfg.Record.Dir = filepath.Join(state, "recordings")
	disk := judgeDisk(cfg)
	if left, _ := os.ReadDir(state); len(left) > 0 || !strings.Contains(disk.speed.Detail, "/s with syncs") {
		t.Errorf("%+v left %v", disk, left)
	}
	for free, want := range map[uint64]Status{100e6: Fail, 500e6: Warn, 2e9: Pass} {
		if r := judgeSpace(free, frameBytes*1000); r.Status != want {
			t.Errorf("%d bytes: %+v", free, r)
		}
	}
}

func TestMissingDataDiskFailsAndIsNotWrittenTo(t *testing.T) {
	cfg := config.Reference()
	cfg.Record = config.Record{Dir: "/no-such-ommatid-disk/walks", RequireMount: true}
	disk := judgeDisk(cfg)
	if _, err := os.Stat(filepath.Dir(cfg.Record.Dir)); disk.mount.Status != Fail || err == nil {
		t.Errorf("%+v; stat gave %v", disk, err)
	}
}
