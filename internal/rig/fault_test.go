package rig

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/emulator"
)

func channelsOf(chip config.Chip) (mask daq.Mask) {
	for _, wire := range chip.Wires {
		mask |= 1 << wire.Channel
	}
	return mask
}

// incident is what the frames showed of a fault of one chip.
type incident struct {
	states             []daq.Fault
	flagged, recovered time.Duration
	// collateral counts frames in which another chip's channels were bad.
	collateral int
}

// watch runs the rig, and fails if a frame is lost, another chip is blamed, or a wrong value is not marked.
func (b *bench) watch(target int, length time.Duration) (in incident) {
	b.t.Helper()
	own, state := channelsOf(b.cfg.Chips[target]), daq.Healthy
	for b.elapsed() < length {
		f := b.sampler.Next()
		if f.Loss != daq.NoLoss {
			b.t.Fatalf("frames were lost at %v", b.elapsed())
		}
		for i, fault := range f.Faults {
			if i != target && fault != daq.Healthy {
				b.t.Fatalf("at %v, %s is %v", b.elapsed(), b.cfg.Chips[i].Name, fault)
			}
		}
		if f.Faults[target] != state {
			if state = f.Faults[target]; state == daq.Healthy {
				in.recovered = b.elapsed()
			} else {
				in.flagged = b.elapsed()
			}
			in.states = append(in.states, state)
		}
		if state != daq.Healthy && f.Bad&own != own {
			b.t.Fatalf("at %v the chip is %v, but its channels are not all bad", b.elapsed(), state)
		}
		for channel, count := range f.Counts {
			if b.layout.Channels[channel].Clipped(count) && state != daq.Healthy {
				b.t.Fatalf("at %v, %s passes for clipped", b.elapsed(), daq.ChannelName(channel))
			}
		}
		if f.Bad&^own != 0 {
			in.collateral++
		}
		if b.cfg.Chips[target].Spec.FreeRunning && state == daq.Healthy && in.flagged == 0 {
			f.Bad |= own // three axes may repeat by chance, so the first few repeats pass
		}
		b.verify(f, 300*time.Microsecond) // a dead I2C chip frees the bus early, and no more
	}
	return in
}

func TestEveryChipRecoversFromEveryFault(t *testing.T) {
	type outcomes map[string]daq.Fault
	spi := func(more outcomes) outcomes {
		more["unplug"], more["unplug-low"], more["nack"], more["repeat"] = daq.Unplugged, daq.Unplugged, daq.BusError, daq.Stale
		return more
	}
	i2c := outcomes{"unplug": daq.BusError, "nack": daq.BusError, "reset": daq.Reset, "repeat": daq.Stale}
	for _, c := range []struct {
		example, chip string
		want          outcomes
	}{
		{"reference", "adc3", spi(outcomes{"reset": daq.Reset, "crc": daq.Corrupt})},
		{"ad7606", "adc7", spi(outcomes{"reset": daq.Unplugged})}, // it reads zero until it is reset
		{"ads131m08", "adc0", spi(outcomes{"reset": daq.Reset, "crc": daq.Corrupt})},
		{"ads131m08", "adc5", spi(outcomes{"reset": daq.Reset, "crc": daq.Corrupt})},
		{"mixed", "adc6", spi(outcomes{})},
		{"icm42688", "gyro", spi(outcomes{"reset": daq.Reset})},
		{"mpu6050", "gyro", i2c},
		{"ads7138", "gyro", i2c},
	} {
		for kind, want := range c.want {
			for _, length := range []time.Duration{20 * time.Millisecond, 450 * time.Millisecond} {
				fault := fmt.Sprintf("%s:%s@100ms+%v", kind, c.chip, length)
				t.Run(c.example+"/"+fault, func(t *testing.T) {
					b := newBench(t, example(t, c.example), fault)
					in := b.watch(slices.Index(b.layout.Chips, c.chip), length+500*time.Millisecond)
					if !slices.Equal(in.states, []daq.Fault{want, daq.Healthy}) {
						t.Fatalf("states %v, want one spell of %v", in.states, want)
					}
					if late := in.flagged - 100*time.Millisecond; late < 0 || late > 4*time.Millisecond {
						t.Errorf("flagged %v after it began", late)
					}
					// An ADS131M08 rejoins the others only by restarting all their filters.
					if allowed := map[bool]int{true: 4}[c.example == "ads131m08"]; in.collateral > allowed {
						t.Errorf("healthy channels were bad in %d frames", in.collateral)
					}
				})
			}
		}
	}
}

func TestAD7606BThatNeedsAResetGetsOneAndOnlyOne(t *testing.T) {
	for _, fault := range []string{"power:adc3@100ms+20ms", "power:adc3@100ms+450ms"} {
		b := newBench(t, example(t, "reference"), fault)
		var f *daq.Frame
		states, spoiled := []daq.Fault{daq.Healthy}, 0
		for b.elapsed() < 1500*time.Millisecond {
			f = b.sampler.Next()
			b.verify(f, 5*time.Microsecond)
			if states = slices.Compact(append(states, f.Faults[0])); f.Bad.Has(0) {
				spoiled++
			}
		}
		if f.Bad != 0 || f.Seq >= 1500 || spoiled > 30 || !slices.Equal(states, []daq.Fault{daq.Healthy, daq.Reset, daq.Healthy}) {
			t.Errorf("%s: frame %d has bad %x; a neighbour was %v, and bad in %d frames", fault, f.Seq, f.Bad, states, spoiled)
		}
	}
}

func TestAD7606BPluggedInDuringASetupCostsTheOthersNothing(t *testing.T) {
	for length := 95 * time.Millisecond; length < 115*time.Millisecond; length += time.Millisecond {
		b := newBench(t, example(t, "reference"), fmt.Sprint("unplug:adc3@10ms+", length))
		if in := b.watch(3, length+300*time.Millisecond); in.collateral > 0 || !slices.Equal(in.states, []daq.Fault{daq.Unplugged, daq.Healthy}) {
			t.Errorf("unplugged for %v: states %v, and healthy channels bad in %d frames", length, in.states, in.collateral)
		}
	}
}

func TestChipMissingAtStartIsNamedAndOthersWork(t *testing.T) {
	eachExample(t, func(t *testing.T, cfg *config.Config) {
		b := newBench(t, cfg, "unplug:adc2")
		if err := b.Missing(); err == nil || !strings.Contains(err.Error(), "adc2") || strings.Contains(err.Error(), "adc1") {
			t.Errorf("Missing() = %v", err)
		}
		if in := b.watch(slices.Index(b.layout.Chips, "adc2"), 300*time.Millisecond); in.collateral > 0 || len(in.states) != 1 {
			t.Errorf("%+v", in)
		}
	})
}

func TestSlowBusIsFlaggedAndItsDataKept(t *testing.T) {
	eachExample(t, func(t *testing.T, cfg *config.Config) {
		b := newBench(t, cfg, "slow:"+cfg.Chips[0].Name+"@100ms+200ms")
		for b.elapsed() < 400*time.Millisecond {
			f := b.sampler.Next()
			for i, chip := range cfg.Chips {
				want := daq.Healthy
				if f.Seq == 200 && chip.Port.SharesBus(cfg.Chips[0].Port) {
					want = daq.SlowBus
				}
				if (f.Seq < 98 || f.Seq == 200 || f.Seq > 350) && f.Faults[i] != want || f.Bad != 0 {
					t.Fatalf("frame %d: %s is %v, want %v; bad %x", f.Seq, chip.Name, f.Faults[i], want, f.Bad)
				}
			}
		}
	})
}

func TestClippingMarksOnlyItsChannel(t *testing.T) {
	eachExample(t, func(t *testing.T, cfg *config.Config) {
		b := newBench(t, cfg, "clip:pd12@50ms+100ms", "clip:gyro_pitch@50ms+100ms")
		for b.elapsed() < 200*time.Millisecond {
			f := b.sampler.Next()
			want, sure := map[uint64]daq.Mask{40: 0, 100: 1<<12 | 1<<62, 160: 0}[f.Seq]
			if sure && f.Bad != want || f.Faults != [daq.MaxChips]daq.Fault{} {
				t.Fatalf("frame %d: bad %x, faults %v", f.Seq, f.Bad, f.Faults)
			}
		}
	})
}

func TestLensCapIsNoFault(t *testing.T) {
	eachExample(t, func(t *testing.T, cfg *config.Config) {
		for b := newBench(t, cfg, "cap@100ms"); b.elapsed() < 1500*time.Millisecond; {
			if f := b.sampler.Next(); f.Bad != 0 || f.Faults != [daq.MaxChips]daq.Fault{} {
				t.Fatalf("frame %d: bad %x, faults %v", f.Seq, f.Bad, f.Faults)
			}
		}
	})
}

func TestScanAllocatesNothingEvenInTrouble(t *testing.T) {
	eachExample(t, func(t *testing.T, cfg *config.Config) {
		first := cfg.Chips[0].Name
		// The count is the whole process's, so each run gets a fresh rig, and a stray
		// allocation by the runtime averages out where one by the scan would not.
		const runs = 4
		var fresh []*bench
		for range 1 + runs { // AllocsPerRun calls once before it counts
			fresh = append(fresh, newBench(t, cfg, "unplug:"+first+"@10ms+150ms", "nack:adc1@10ms+150ms", "reset:adc2@10ms",
				"repeat:adc3@10ms+150ms", "slow:adc4@10ms+150ms", "clip:pd60@10ms", "flicker"))
		}
		allocations := testing.AllocsPerRun(runs, func() {
			for b := fresh[0]; b.elapsed() < time.Second; {
				b.sampler.Next()
			}
			fresh = fresh[1:]
		})
		if allocations != 0 {
			t.Errorf("%v allocations", allocations)
		}
	})
}

// stallingClock is a host that is preempted now and then, at any point.
type stallingClock struct {
	daq.VirtualClock
	random *rand.Rand
}

func (c *stallingClock) Now() time.Duration {
	now := c.VirtualClock.Now()
	if c.random != nil && c.random.IntN(1000) == 0 {
		c.WaitUntil(now + time.Duration(c.random.ExpFloat64()*float64(1500*time.Microsecond)))
	}
	return now
}

func TestChipClockKeepsHostJitterOutOfSamplesAndTimes(t *testing.T) {
	clock := new(stallingClock)
	b := newBenchOn(t, example(t, "ads131m08"), clock)
	clock.random = rand.New(rand.NewPCG(1, 2))
	first := *b.sampler.Next()
	good, gaps, latest := 0, 0, time.Duration(0)
	var f *daq.Frame
	for range 10_000 {
		if f = b.sampler.Next(); f.Faults != [daq.MaxChips]daq.Fault{} {
			t.Fatalf("frame %d: faults %v", f.Seq, f.Faults)
		}
		b.verify(f, 2*time.Microsecond)
		if f.Bad == 0 {
			good, latest = good+1, max(latest, f.Lateness)
		}
		if f.Loss != daq.NoLoss {
			gaps++
		}
	}
	if good < 8000 || gaps < 100 || latest < 500*time.Microsecond {
		t.Errorf("%d good frames, %d gaps, at most %v late", good, gaps, latest)
	}
	period := (f.Trigger - first.Trigger).Seconds() / float64(f.Seq-first.Seq)
	if fast := 1e-3/period - 1; math.Abs(fast-emulator.CrystalError) > 1e-6 {
		t.Errorf("the times show a clock %.1f ppm fast, want %.1f", fast*1e6, emulator.CrystalError*1e6)
	}
}

func TestBrokenDataReadyLineIsAFault(t *testing.T) {
	cfg := example(t, "ads131m08")
	for _, level := range []gpio.Level{gpio.Low, gpio.High} {
		b := newBench(t, cfg)
		pin := b.board.(*emulation).Board.Pin(cfg.Pins.DRDY)
		pin.Cut(level)
		var f *daq.Frame
		for b.elapsed() < 50*time.Millisecond {
			f = b.sampler.Next()
			b.verify(f, 30*time.Microsecond)
		}
		if f.Faults != [daq.MaxChips]daq.Fault{daq.Stale} {
			t.Errorf("DRDY stuck %v: faults %v", level, f.Faults)
		}
	}
}
