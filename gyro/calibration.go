package gyro

import (
	"cmp"
	"fmt"
	"math"
)

// Source says which gyro channel measures one of the rig's axes.
type Source struct {
	Channel  Axis // the channel wired under this axis's name
	Reversed bool
}

// MarshalText writes the source as "+yaw" or "-roll".
func (s Source) MarshalText() ([]byte, error) {
	if s.Reversed {
		return []byte("-" + s.Channel.String()), nil
	}
	return []byte("+" + s.Channel.String()), nil
}

// UnmarshalText reads what MarshalText writes.
func (s *Source) UnmarshalText(text []byte) error {
	for axis := range Axis(Axes) {
		if name := axis.String(); string(text) == "+"+name || string(text) == "-"+name {
			*s = Source{Channel: axis, Reversed: text[0] == '-'}
			return nil
		}
	}
	return fmt.Errorf(`%q is not a signed axis such as "+yaw" or "-roll"`, text)
}

// Mounting gives the source of each of the rig's axes.
type Mounting [Axes]Source

// AsWired is the mounting of a gyro whose channels are what their names say.
var AsWired = Mounting{{Channel: Yaw}, {Channel: Pitch}, {Channel: Roll}}

// MaxLagMs bounds the lag, and with it the delay that scoring needs.
const MaxLagMs = 500

// Calibration is what has been measured about the gyro. A nil field has not
// been measured. Bias and scale are indexed by channel, as wired.
type Calibration struct {
	Mounting *Mounting `json:"mounting,omitempty"`
	BiasDPS  *Rates    `json:"bias_dps,omitempty"`
	// Scale multiplies a channel after its bias is removed.
	Scale *[Axes]float64 `json:"scale,omitempty"`
	// LagMs is positive when the gyro is late, beyond the channels' declared delays.
	LagMs *float64 `json:"lag_ms,omitempty"`

	// These describe each channel at rest, and correct nothing.
	NoiseDensity   *[Axes]float64 `json:"noise_dps_per_root_hz,omitempty"`
	InstabilityDPS *Rates         `json:"instability_dps,omitempty"`
}

// Over returns c, with base filling in what c has not measured.
func (c Calibration) Over(base Calibration) Calibration {
	return Calibration{
		Mounting:       cmp.Or(c.Mounting, base.Mounting),
		BiasDPS:        cmp.Or(c.BiasDPS, base.BiasDPS),
		Scale:          cmp.Or(c.Scale, base.Scale),
		LagMs:          cmp.Or(c.LagMs, base.LagMs),
		NoiseDensity:   cmp.Or(c.NoiseDensity, base.NoiseDensity),
		InstabilityDPS: cmp.Or(c.InstabilityDPS, base.InstabilityDPS),
	}
}

// Validate reports the first value that no rig could have.
func (c Calibration) Validate() error {
	if m := c.Mounting; m != nil && 1<<m[Yaw].Channel|1<<m[Pitch].Channel|1<<m[Roll].Channel != 0b111 {
		return fmt.Errorf("mounting must name each of %v, %v and %v once", Yaw, Pitch, Roll)
	}
	if s := c.Scale; s != nil && min(s[Yaw], s[Pitch], s[Roll]) <= 0 {
		return fmt.Errorf("scale %v is not three positive numbers; signs belong in the mounting", *s)
	}
	if c.LagMs != nil && math.Abs(*c.LagMs) > MaxLagMs {
		return fmt.Errorf("lag_ms %g is beyond the limit of %d", *c.LagMs, MaxLagMs)
	}
	return nil
}

// Corrector applies a Calibration's mounting, bias and scale.
type Corrector struct {
	channel     [Axes]Axis
	bias, scale [Axes]float64
}

// Corrector prepares a valid calibration for use on every frame.
func (c Calibration) Corrector() *Corrector {
	c = c.Over(Calibration{Mounting: &AsWired, BiasDPS: &Rates{}, Scale: &[Axes]float64{1, 1, 1}})
	k := new(Corrector)
	for axis, source := range c.Mounting {
		k.channel[axis], k.bias[axis], k.scale[axis] = source.Channel, c.BiasDPS[source.Channel], c.Scale[source.Channel]
		if source.Reversed {
			k.scale[axis] *= -1
		}
	}
	return k
}

// Correct turns a reading of the channels as wired into one of the rig's axes.
func (k *Corrector) Correct(wired Reading) (rig Reading) {
	for axis, channel := range k.channel {
		if wired.Valid[channel] {
			rig.Rates[axis], rig.Valid[axis] = (wired.Rates[channel]-k.bias[axis])*k.scale[axis], true
		}
	}
	return rig
}
