package rig

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/emulator"
	"github.com/ommatid/ommatid/internal/sim"
)

// sensors wires a world to the inputs of emulated chips, as a config says.
type sensors struct {
	config *config.Config
	world  sim.World
	start  time.Duration

	faults     []sensorFault
	faultsFrom time.Duration
	noise      *rand.Rand

	// Chips that sample together ask about the same instants, and sensing is
	// the dearest part of a frame, so the last few answers are kept.
	recent [4]instant
	oldest int
}

type instant struct {
	at time.Duration
	sim.Signals
}

// sensorFault is an Injection that acts before the converters.
type sensorFault struct {
	Injection
	channel int
}

func newSensors(cfg *config.Config, world sim.World, start time.Duration) *sensors {
	s := &sensors{config: cfg, world: world, start: start, faultsFrom: math.MaxInt64, noise: rand.New(rand.NewPCG(1, 1))}
	for i := range s.recent {
		s.recent[i].at = math.MinInt64
	}
	return s
}

func (s *sensors) sense(t time.Duration) *sim.Signals {
	for i := range s.recent {
		if s.recent[i].at == t {
			return &s.recent[i].Signals
		}
	}
	fresh := &s.recent[s.oldest]
	s.oldest, fresh.at = (s.oldest+1)%len(s.recent), t
	s.world.Sense(&fresh.Signals, max(0, t-s.start))
	for _, fault := range s.faults {
		if t >= s.faultsFrom && fault.activeAt(t-s.faultsFrom) {
			fault.spoil(&fresh.Signals, t, s.noise)
		}
	}
	return &fresh.Signals
}

func (f *sensorFault) spoil(signals *sim.Signals, t time.Duration, noise *rand.Rand) {
	const (
		beyondAnyRange    = 1e4
		darkNoiseV        = sim.ReadNoiseVolts * 3 // with no amplifier to smooth the step, less would pass for a frozen chip
		shakeDPS, shakeHz = 20, 3
		rippleHz          = 100 // a lamp on 50 Hz mains
		rippleDepth       = 0.2
	)
	volts := &signals.PhotodiodeVolts
	switch {
	case f.kind == "clip" && f.channel >= daq.FirstGyro:
		signals.Gyro[f.channel-daq.FirstGyro] = beyondAnyRange
	case f.kind == "clip":
		volts[f.channel] = beyondAnyRange
	case f.kind == "dead":
		volts[f.channel] = sim.DarkVolts + darkNoiseV*noise.NormFloat64()
	case f.kind == "cap":
		for i := range volts {
			volts[i] = sim.DarkVolts + darkNoiseV*noise.NormFloat64()
		}
	case f.kind == "shake":
		signals.Gyro[gyro.Yaw] += shakeDPS * math.Sin(2*math.Pi*shakeHz*t.Seconds())
	case f.kind == "flicker":
		ripple := rippleDepth * math.Sin(2*math.Pi*rippleHz*t.Seconds())
		for i := range volts {
			volts[i] += ripple * (volts[i] - sim.DarkVolts)
		}
	}
}

// inputs returns the signals on a chip's pins. The amplifiers are taken to be
// built for the chip's range, with the config's dark offset.
func (s *sensors) inputs(chip *config.Chip) emulator.Inputs {
	gain, analog := chip.RangeV/sim.FullScaleVolts, s.config.AnalogGyro
	if chip.Type.IsGyro() {
		analog = config.AnalogGyro{VoltsPerDPS: 1} // its inputs are deg/s
	}
	gyroDelay := time.Duration(analog.DelayMs * float64(time.Millisecond))
	return func(dst *[8]float64, t time.Duration) {
		var light *sim.Signals
		for input, wire := range chip.Wires {
			sign := 1.0
			if wire.Reversed {
				sign = -1
			}
			switch {
			case wire.Channel >= daq.FirstGyro:
				dst[input] = analog.ZeroV + sign*analog.VoltsPerDPS*s.sense(t - gyroDelay).Gyro[wire.Channel-daq.FirstGyro]
				light = nil // its place among the recent may have been taken
			case wire.Channel != daq.Unwired:
				if light == nil {
					light = s.sense(t)
				}
				dst[input] = sign * (s.config.DarkV + gain*(light.PhotodiodeVolts[wire.Channel]-sim.DarkVolts))
			}
		}
	}
}
