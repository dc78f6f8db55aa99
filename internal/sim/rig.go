package sim

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

const (
	// ReadNoiseVolts is the s.d. of an amplifier's output in the dark.
	ReadNoiseVolts = 1e-4
	// GyroNoiseDPS is the s.d. of one gyro sample at rest.
	GyroNoiseDPS = 0.1

	// saturationVolts is where the amplifiers clip: past the converters' range,
	// so that clipping shows as a count on the rail.
	saturationVolts = 1.05 * FullScaleVolts
	flickerHz       = 100
)

// Truth is how a simulated rig really is: what calibration should find.
type Truth struct {
	// Channel gives, for each pixel, the channel that its fibre feeds.
	Channel [photodiode.Pixels]int
	// These are indexed by channel, as wired. A dead channel has no gain.
	Gain, DarkV [photodiode.Pixels]float64
	Centre      [photodiode.Pixels]photodiode.Point
	// ResponseMs is each amplifier's time constant. It shows only on the Bench's LED.
	ResponseMs  [photodiode.Pixels]float64
	GyroBiasDPS gyro.Rates

	Mounting gyro.Mounting
	GyroLag  time.Duration
}

// rig is the sensors: it turns light and rotation into signals.
type rig struct {
	Truth
	flicker     float64
	photonVolts float64 // the output for one photon in a sample
	seed        uint64
}

// noise is a source of random numbers, for one goroutine.
type noise struct {
	source rand.PCG
	random rand.Rand
}

// at returns numbers that depend only on a seed and a time.
func (n *noise) at(seed uint64, t time.Duration) *rand.Rand {
	n.source.Seed(scramble(seed+noiseStream), scramble(uint64(t)))
	n.random = *rand.New(&n.source)
	return &n.random
}

// newRig returns a rig that counts flaws.Photons in a sample when its output is meanVolts.
func newRig(seed uint64, flaws Flaws, meanVolts float64) *rig {
	return &rig{
		Truth:       drawTruth(seed, flaws),
		flicker:     flaws.Flicker,
		photonVolts: meanVolts / flaws.Photons,
		seed:        seed,
	}
}

// drawTruth makes the same draws whatever the flaws, so that each flaw is independent of the others.
func drawTruth(seed uint64, flaws Flaws) Truth {
	random := newRandom(seed, rigStream)
	truth := Truth{Mounting: gyro.AsWired, GyroLag: *flaws.GyroLag}
	shuffled, deathOrder := random.Perm(photodiode.Pixels), random.Perm(photodiode.Pixels)
	for pixel, nominal := range photodiode.Centres {
		channel := pixel
		if flaws.Shuffle {
			channel = shuffled[pixel]
		}
		truth.Channel[pixel] = channel
		truth.Gain[channel] = math.Exp(random.NormFloat64() * (*flaws.GainSpread))
		truth.DarkV[channel] = DarkVolts + random.NormFloat64()*(*flaws.DarkSpreadV)
		truth.Centre[channel] = photodiode.Point{
			RightDeg: nominal.RightDeg + random.NormFloat64()*(*flaws.CentreErrorDeg),
			UpDeg:    nominal.UpDeg + random.NormFloat64()*(*flaws.CentreErrorDeg),
		}
	}
	for _, channel := range deathOrder[:flaws.DeadPixels] {
		truth.Gain[channel] = 0
	}
	for axis := range truth.GyroBiasDPS {
		truth.GyroBiasDPS[axis] = random.NormFloat64() * (*flaws.GyroBiasDPS)
	}
	for channel := range truth.ResponseMs {
		truth.ResponseMs[channel] = 0.6 + 0.4*random.Float64()
	}
	if flaws.Remount {
		mountings := Mountings()
		truth.Mounting = mountings[random.IntN(len(mountings))]
	}
	return truth
}

// Mountings returns the 24 ways to bolt a gyro squarely to the rig.
func Mountings() []gyro.Mounting {
	var all []gyro.Mounting
	for first := range gyro.Axis(gyro.Axes) {
		for step := gyro.Axis(1); step < gyro.Axes; step++ {
			for signs := range 4 {
				a, b := signs&1 != 0, signs&2 != 0
				all = append(all, gyro.Mounting{
					{Channel: first, Reversed: a},
					{Channel: (first + step) % gyro.Axes, Reversed: b},
					// The third sign keeps the axes right-handed.
					{Channel: (first + 2*step) % gyro.Axes, Reversed: a != b != (step == 2)},
				})
			}
		}
	}
	return all
}

// respond turns dst.PhotodiodeVolts from what perfect amplifiers would give into
// what these do, and measures rates.
func (r *rig) respond(dst *Signals, rates gyro.Rates, t time.Duration, n *noise) {
	random := n.at(r.seed, t)
	lamp := 1.0
	if r.flicker > 0 {
		lamp += r.flicker * math.Sin(2*math.Pi*flickerHz*t.Seconds())
	}
	for channel, ideal := range &dst.PhotodiodeVolts {
		volts := ideal * lamp * r.Gain[channel]
		volts += r.DarkV[channel] + random.NormFloat64()*math.Sqrt(volts*r.photonVolts+ReadNoiseVolts*ReadNoiseVolts)
		if volts > saturationVolts {
			volts = saturationVolts
		}
		dst.PhotodiodeVolts[channel] = volts
	}
	for axis, source := range r.Mounting {
		if source.Reversed {
			rates[axis] *= -1
		}
		dst.Gyro[source.Channel] = rates[axis] + r.GyroBiasDPS[source.Channel] + random.NormFloat64()*GyroNoiseDPS
	}
}

func newRandom(seed, stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(scramble(seed), scramble(stream)))
}

// scramble is SplitMix64's output function. PCG streams with nearby seeds are correlated without it.
func scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
