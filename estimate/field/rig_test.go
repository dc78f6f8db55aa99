package field_test

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/estimate/field"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

// scene gives log light at a point of a plane, in degrees rightward and upward.
type scene func(x, y float64) float64

// waves is a sum of gratings with a natural scene's spectrum, blurred as the pixels blur it.
var waves = func() scene {
	random := rand.New(rand.NewPCG(1, 2))
	var gratings [40]struct{ kx, ky, phase, amplitude float64 }
	for i := range gratings {
		g := &gratings[i]
		k := 0.3 * math.Pow(15, random.Float64())
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		g.kx, g.ky, g.phase = k*cos, k*sin, 2*math.Pi*random.Float64()
		g.amplitude = 0.1 * math.Exp(-k*k*photodiode.BlurDeg*photodiode.BlurDeg/2)
	}
	return func(x, y float64) (sum float64) {
		for _, g := range gratings {
			sum += g.amplitude * math.Sin(g.kx*x+g.ky*y+g.phase)
		}
		return sum
	}
}()

func wall(_, _ float64) float64 { return 0 }

func horizon(_, y float64) float64 {
	return math.Log(2.5 + 1.5*math.Erf((y-0.3)/photodiode.BlurDeg/math.Sqrt2))
}

// rig turns an eye before a scene, and runs the estimator on it. It shares
// nothing with the simulator: its signs come straight from the definition of the axes.
type rig struct {
	scene   scene
	rates   gyro.Rates
	noise   float64
	gains   [photodiode.Pixels]float64
	spoil   func(image *photodiode.Image, timeS float64)
	jitterS float64

	periodS, timeS, x, y, roll float64
	seq                        uint64
	random                     *rand.Rand
	extractor                  *estimate.Extractor
	estimator                  *field.Estimator
}

func newRig(rateHz float64, s scene, rates gyro.Rates) *rig {
	r := &rig{
		scene: s, rates: rates, noise: 3e-4, periodS: 1 / rateHz, random: rand.New(rand.NewPCG(3, 4)),
		extractor: estimate.NewExtractor(estimate.DefaultSettings, rateHz), estimator: field.New(rateHz),
	}
	r.mismatch(0.005)
	return r
}

func (r *rig) mismatch(sd float64) {
	for i := range r.gains {
		r.gains[i] = sd * r.random.NormFloat64()
	}
}

// skip moves on by some frames without taking them.
func (r *rig) skip(frames int) {
	for range frames {
		r.seq++
		elapsedS := float64(r.seq)*r.periodS + r.jitterS*r.random.NormFloat64() - r.timeS
		r.timeS += elapsedS
		// Yaw looks left and pitch looks down. Roll lifts the left side, so the eye turns clockwise.
		sin, cos := math.Sincos(r.roll)
		left, down := r.rates[gyro.Yaw]*elapsedS, r.rates[gyro.Pitch]*elapsedS
		r.x, r.y = r.x-left*cos-down*sin, r.y+left*sin-down*cos
		r.roll += r.rates[gyro.Roll] * elapsedS * math.Pi / 180
	}
}

func (r *rig) features() *estimate.Features {
	r.skip(1)
	var image photodiode.Image
	sin, cos := math.Sincos(r.roll)
	for i, c := range photodiode.Centres {
		log := r.scene(r.x+c.RightDeg*cos+c.UpDeg*sin, r.y-c.RightDeg*sin+c.UpDeg*cos)
		image.Light[i] = 1e4 * math.Exp(log+r.gains[i]+r.noise*r.random.NormFloat64())
	}
	if r.spoil != nil {
		r.spoil(&image, r.timeS)
	}
	return r.extractor.Update(r.seq, time.Duration(r.timeS*1e9), &image)
}

// outcome sums up a run, for each axis.
type outcome struct {
	rms, worst      gyro.Rates // errors
	largest         gyro.Rates // size of the estimate
	leastSD, mostSD gyro.Rates
	valid           gyro.Rates // share of frames
}

func (r *rig) run(seconds float64) (o outcome) {
	frames := math.Round(seconds / r.periodS)
	o.leastSD = gyro.Rates{math.Inf(1), math.Inf(1), math.Inf(1)}
	for range int(frames) {
		e := r.estimator.Update(r.features())
		for axis, rate := range e.Rates {
			miss := math.Abs(rate - r.rates[axis])
			o.rms[axis] += miss * miss
			o.worst[axis], o.largest[axis] = max(o.worst[axis], miss), max(o.largest[axis], math.Abs(rate))
			o.leastSD[axis], o.mostSD[axis] = min(o.leastSD[axis], e.SD[axis]), max(o.mostSD[axis], e.SD[axis])
			if e.Valid[axis] {
				o.valid[axis]++
			}
		}
	}
	for axis := range o.rms {
		o.rms[axis], o.valid[axis] = math.Sqrt(o.rms[axis]/frames), o.valid[axis]/frames
	}
	return o
}
