package photodiode

import "fmt"

// Calibration is what has been measured about the photodiodes. A nil field has
// not been measured. All but Channel are indexed by channel, as wired, so they
// stay right whichever order the procedures ran in.
type Calibration struct {
	// Channel gives, for each pixel, the channel that its fibre feeds.
	Channel []int     `json:"channel,omitempty"`
	DarkV   []float64 `json:"dark_v,omitempty"`
	// Gain is a channel's response relative to the others; light is divided by it.
	Gain []float64 `json:"gain,omitempty"`

	// The rest describes the rig, and corrects nothing.
	DarkNoiseV []float64 `json:"dark_noise_v,omitempty"`
	Centre     []Point   `json:"centre,omitempty"`
	BlurDeg    []float64 `json:"blur_deg,omitempty"`
	// DelayMs is the centroid of the impulse response.
	DelayMs []float64 `json:"delay_ms,omitempty"`
	// ContrastNoise is a sample's s.d. over its mean, under the calibration LED.
	ContrastNoise []float64 `json:"contrast_noise,omitempty"`
}

// Over returns c, with base filling in what c has not measured.
func (c Calibration) Over(base Calibration) Calibration {
	return Calibration{
		Channel:       either(c.Channel, base.Channel),
		DarkV:         either(c.DarkV, base.DarkV),
		Gain:          either(c.Gain, base.Gain),
		DarkNoiseV:    either(c.DarkNoiseV, base.DarkNoiseV),
		Centre:        either(c.Centre, base.Centre),
		BlurDeg:       either(c.BlurDeg, base.BlurDeg),
		DelayMs:       either(c.DelayMs, base.DelayMs),
		ContrastNoise: either(c.ContrastNoise, base.ContrastNoise),
	}
}

func either[T int | float64 | Point](preferred, fallback []T) []T {
	if len(preferred) > 0 {
		return preferred
	}
	return fallback
}

// Validate reports the first value that no rig could have.
func (c Calibration) Validate() error {
	for _, field := range []struct {
		key    string
		length int
	}{
		{"channel", len(c.Channel)}, {"dark_v", len(c.DarkV)}, {"gain", len(c.Gain)},
		{"dark_noise_v", len(c.DarkNoiseV)}, {"centre", len(c.Centre)}, {"blur_deg", len(c.BlurDeg)},
		{"delay_ms", len(c.DelayMs)}, {"contrast_noise", len(c.ContrastNoise)},
	} {
		if field.length != 0 && field.length != Pixels {
			return fmt.Errorf("%s has %d values, not %d", field.key, field.length, Pixels)
		}
	}
	var used Set
	for pixel, channel := range c.Channel {
		if channel < 0 || channel >= Pixels || used.Has(channel) {
			return fmt.Errorf("channel: pixel %d names channel %d, which is taken or out of range", pixel, channel)
		}
		used |= 1 << channel
	}
	for channel, gain := range c.Gain {
		if gain <= 0 {
			return fmt.Errorf("gain: channel %d has %g, which is not positive", channel, gain)
		}
	}
	return nil
}

// Corrector applies a Calibration.
type Corrector struct {
	channel     [Pixels]uint8
	dark, scale [Pixels]float64
}

// Corrector prepares a valid calibration for use on every frame.
func (c Calibration) Corrector() *Corrector {
	k := new(Corrector)
	for pixel := range Pixels {
		channel := pixel
		if len(c.Channel) > 0 {
			channel = c.Channel[pixel]
		}
		k.channel[pixel], k.scale[pixel] = uint8(channel), 1
		if len(c.DarkV) > 0 {
			k.dark[pixel] = c.DarkV[channel]
		}
		if len(c.Gain) > 0 {
			k.scale[pixel] = 1 / c.Gain[channel]
		}
	}
	return k
}

// Correct turns the channels' voltages, and the set of bad channels, into an image.
func (k *Corrector) Correct(dst *Image, volts *[Pixels]float64, bad Set) {
	for pixel := range Pixels {
		dst.Light[pixel] = (volts[k.channel[pixel]] - k.dark[pixel]) * k.scale[pixel]
	}
	dst.Bad = 0
	if bad&AllPixels == 0 {
		return
	}
	for pixel, channel := range k.channel {
		dst.Bad |= bad >> channel & 1 << pixel
	}
}
