package sim

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

// Options choose a walk. The zero value is the built-in scene, drawn motion and
// a well-matched rig in daylight. The tags make it a group of command-line flags.
type Options struct {
	Scene  string `json:"scene,omitempty" placeholder:"FILE.hdr" help:"Equirectangular Radiance panorama (default: a procedural wood)."`
	Motion string `json:"motion,omitempty" placeholder:"FILE.csv" help:"Table of t_s, yaw_dps, pitch_dps and roll_dps (default: drawn at random)."`
	Seed   uint64 `json:"seed,omitempty" placeholder:"N" help:"Seed of the scene, motion, rig and noise."`
	Flaws  `embed:""`
}

// Flaws are the ways in which a simulated rig falls short. The seed decides the particulars.
type Flaws struct {
	Rough          bool           `json:"rough,omitempty" help:"A rig straight from the box: shuffled, remounted, late, and badly matched in every way."`
	Photons        float64        `json:"photons,omitempty" placeholder:"N" help:"Photons a pixel counts in each sample at the scene's mean light (default: 1e7; dusk is about 2000)."`
	Flicker        float64        `json:"flicker,omitempty" placeholder:"DEPTH" help:"Depth of 100 Hz lamp ripple, 0 to 1."`
	GainSpread     *float64       `json:"gain_spread,omitempty" placeholder:"SD" help:"S.d. of the channels' log gains (default: 0.005)."`
	DarkSpreadV    *float64       `json:"dark_spread_v,omitempty" name:"dark-spread" placeholder:"VOLTS" help:"S.d. of the channels' dark offsets (default: 0.00002)."`
	CentreErrorDeg *float64       `json:"centre_error_deg,omitempty" name:"centre-error" placeholder:"DEG" help:"S.d. of the pixels' offsets from the lattice."`
	DeadPixels     int            `json:"dead_pixels,omitempty" placeholder:"N" help:"Number of pixels that see no light."`
	Shuffle        bool           `json:"shuffle,omitempty" help:"Plug the fibres into the channels at random."`
	Remount        bool           `json:"remount,omitempty" help:"Mount the gyro in any of its 24 ways."`
	GyroBiasDPS    *float64       `json:"gyro_bias_dps,omitempty" name:"gyro-bias" placeholder:"DPS" help:"S.d. of the gyro axes' biases (default: 0.05)."`
	GyroLag        *time.Duration `json:"gyro_lag_ns,omitempty" placeholder:"DURATION" help:"How late the gyro is."`
}

// filled returns the flaws with a default for each that is not given.
func (f Flaws) filled(seed uint64) Flaws {
	base := Flaws{GainSpread: new(0.005), DarkSpreadV: new(2e-5), GyroBiasDPS: new(0.05), CentreErrorDeg: new(0.0), GyroLag: new(time.Duration)}
	if f.Rough {
		lag := time.Duration(newRandom(seed, lagStream).Int64N(int64(40 * time.Millisecond)))
		base = Flaws{GainSpread: new(0.1), DarkSpreadV: new(0.005), GyroBiasDPS: new(1.0), CentreErrorDeg: new(0.05), GyroLag: &lag}
		f.Shuffle, f.Remount = true, true
	}
	f.Photons = cmp.Or(f.Photons, 1e7)
	f.GainSpread = cmp.Or(f.GainSpread, base.GainSpread)
	f.DarkSpreadV = cmp.Or(f.DarkSpreadV, base.DarkSpreadV)
	f.CentreErrorDeg = cmp.Or(f.CentreErrorDeg, base.CentreErrorDeg)
	f.GyroBiasDPS = cmp.Or(f.GyroBiasDPS, base.GyroBiasDPS)
	f.GyroLag = cmp.Or(f.GyroLag, base.GyroLag)
	return f
}

// minPhotons keeps shot noise close to the Gaussian that stands for it.
const minPhotons = 100

// check is for flaws that have been filled.
func (f Flaws) check() error {
	for _, limit := range []struct {
		name             string
		value, low, high float64
	}{
		{"photons", f.Photons, minPhotons, 1e15},
		{"flicker", f.Flicker, 0, 1},
		{"gain spread", *f.GainSpread, 0, 1},
		{"dark spread", *f.DarkSpreadV, 0, DarkVolts / 5},
		{"centre error", *f.CentreErrorDeg, 0, photodiode.SpacingDeg / 3},
		{"dead pixels", float64(f.DeadPixels), 0, photodiode.Pixels},
		{"gyro bias", *f.GyroBiasDPS, 0, 100},
		{"gyro lag in ms", f.GyroLag.Seconds() * 1000, 0, gyro.MaxLagMs},
	} {
		if inside := limit.value >= limit.low && limit.value <= limit.high; !inside {
			return fmt.Errorf("%s is %g, and must be from %g to %g", limit.name, limit.value, limit.low, limit.high)
		}
	}
	return nil
}

// Each use of randomness has its own stream, so that changing one option leaves the rest of a walk as it was.
const (
	sceneStream = iota + 1
	motionStream
	swayStream
	rigStream
	noiseStream
	lagStream
)
