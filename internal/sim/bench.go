package sim

import (
	"math"
	"time"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

// Stimulus is what a rig meets on the bench. At time t since it began, it sets the light
// on each channel, in the volts of a perfect amplifier, and returns the rig's rates.
type Stimulus func(light *[photodiode.Pixels]float64, t time.Duration) gyro.Rates

// Bench is a World in which a walk's rig can also be held up to other stimuli.
type Bench struct {
	walk          *Walk
	stimulus      Stimulus
	began, latest time.Duration
}

// NewBench returns a bench on which the rig starts out on its walk.
func NewBench(walk *Walk) *Bench { return &Bench{walk: walk} }

// Present begins a stimulus now, or the walk if it is nil.
func (b *Bench) Present(stimulus Stimulus) { b.stimulus, b.began = stimulus, b.latest }

// Sense implements World.
func (b *Bench) Sense(dst *Signals, t time.Duration) {
	b.latest = max(b.latest, t)
	if b.stimulus == nil {
		b.walk.Sense(dst, t)
		return
	}
	b.walk.rig.respond(dst, b.stimulus(&dst.PhotodiodeVolts, t-b.began), t, &b.walk.noise)
}

// benchVolts is the light of a diffuser, and of the LED through it.
const benchVolts = FullScaleVolts / 2

// Cap is the lens cap, on a rig at rest.
func Cap(light *[photodiode.Pixels]float64, _ time.Duration) gyro.Rates {
	clear(light[:])
	return gyro.Rates{}
}

// Diffuser is an even field, whose brightness wavers as the rig is turned.
func Diffuser(light *[photodiode.Pixels]float64, t time.Duration) gyro.Rates {
	level := benchVolts * (1 + 0.05*math.Sin(2*t.Seconds()))
	for channel := range light {
		light[channel] = level
	}
	return gyro.Rates{gyro.Roll: 20}
}

// Turn is a hand that waits, and then turns the capped rig by about 45 deg, a little askew.
func Turn(axis gyro.Axis) Stimulus {
	return func(light *[photodiode.Pixels]float64, t time.Duration) (rates gyro.Rates) {
		clear(light[:])
		dps := 60 * math.Exp(-math.Pow((t.Seconds()-1.5)/0.42, 2))
		rates[axis], rates[(axis+1)%gyro.Axes], rates[(axis+2)%gyro.Axes] = dps, 0.2*dps, -0.1*dps
		return rates
	}
}

// LED is a lamp behind the diffuser, seen through the amplifiers' time constants.
// A change of lit is taken to have come just after the previous sample.
func (b *Bench) LED(lit func() bool) Stimulus {
	var level [photodiode.Pixels]float64
	var previous time.Duration
	return func(light *[photodiode.Pixels]float64, t time.Duration) gyro.Rates {
		if elapsedMs := (t - previous).Seconds() * 1000; elapsedMs > 0 {
			target := 0.0
			if lit() {
				target = benchVolts
			}
			for channel, responseMs := range &b.walk.rig.ResponseMs {
				level[channel] = target + (level[channel]-target)*math.Exp(-elapsedMs/responseMs)
			}
			previous = t
		}
		*light = level
		return gyro.Rates{}
	}
}

// Picture is what a screen shows: black, a white dot on black, or all white.
type Picture struct {
	Dot    photodiode.Point
	DotDeg float64 // the dot's diameter, or 0 for no dot
	White  bool
}

// Screen shows the rig a film. Like a real one it is not quite black, refreshes
// at 60 Hz by a clock of its own, is too bright when white, and is aimed by eye.
func (b *Bench) Screen(film func(t time.Duration) Picture) Stimulus {
	const (
		whiteVolts, blackVolts = 8.0, 0.01
		refresh                = time.Second / 60
		clockError             = 1.0003
	)
	aim := photodiode.Point{RightDeg: 0.3, UpDeg: -0.2}
	var shown Picture
	var seen [photodiode.Pixels]float64
	return func(light *[photodiode.Pixels]float64, t time.Duration) gyro.Rates {
		if p := film(time.Duration(float64(t) * clockError).Truncate(refresh)); p != shown || seen[0] == 0 {
			shown = p
			for channel, centre := range &b.walk.rig.Centre {
				centre.RightDeg, centre.UpDeg = centre.RightDeg+aim.RightDeg, centre.UpDeg+aim.UpDeg
				seen[channel] = blackVolts + whiteVolts*p.whiteness(centre)
			}
		}
		*light = seen
		return gyro.Rates{}
	}
}

// whiteness returns the part of a pixel's point spread that falls on white.
func (p Picture) whiteness(centre photodiode.Point) (part float64) {
	if p.White {
		return 1
	}
	// Six points at 1/sqrt(2) of a disc's radius integrate a smooth function over it.
	const points, variance = 6, photodiode.BlurDeg * photodiode.BlurDeg
	radius := p.DotDeg / 2
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / points)
		right := p.Dot.RightDeg + radius/math.Sqrt2*cos - centre.RightDeg
		up := p.Dot.UpDeg + radius/math.Sqrt2*sin - centre.UpDeg
		part += math.Exp(-(right*right+up*up)/(2*variance)) * radius * radius / (2 * variance * points)
	}
	return part
}
