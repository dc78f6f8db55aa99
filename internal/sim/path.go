package sim

import (
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/ommatid/ommatid/gyro"
)

const (
	// step is the spacing of the poses on a path. Rates change linearly between them.
	step = time.Millisecond
	// history is how many poses a path keeps: more than the longest gyro lag.
	history = 1024

	// levellingPerS is how fast the hand undoes a tilt.
	levellingPerS = 1.5
	// parallaxDPS is the r.m.s. image speed, in each direction, that the rig's own translation adds.
	parallaxDPS = 5.0
	// swayReturnPerS pulls the rig back toward the middle of the scene.
	swayReturnPerS = 1.0
	// Parallax is at its full size once the rates, averaged over 1/vigourPerS, add up to wavingDPS.
	vigourPerS, wavingDPS = 2.0, 30.0
)

// pose is where the rig is and how it turns.
type pose struct {
	attitude quat.Number // turns the rig's axes into the world's
	rates    gyro.Rates
	sway     r3.Vec // displacement, as a fraction of the scene's distance
}

// axes returns the rig's axes in the world.
func (p *pose) axes() (forward, left, up r3.Vec) {
	w, x, y, z := p.attitude.Real, p.attitude.Imag, p.attitude.Jmag, p.attitude.Kmag
	return r3.Vec{X: 1 - 2*(y*y+z*z), Y: 2 * (x*y + w*z), Z: 2 * (x*z - w*y)},
		r3.Vec{X: 2 * (x*y - w*z), Y: 1 - 2*(x*x+z*z), Z: 2 * (y*z + w*x)},
		r3.Vec{X: 2 * (x*z + w*y), Y: 2 * (y*z - w*x), Z: 1 - 2*(x*x+y*y)}
}

// toward returns the pose a fraction of a step later, given the rates and sway at the step's end.
func (p *pose) toward(next *pose, fraction float64) pose {
	between := pose{sway: r3.Add(p.sway, r3.Scale(fraction, r3.Sub(next.sway, p.sway)))}
	var half gyro.Rates // half the angle turned, in radians
	for axis, rate := range p.rates {
		between.rates[axis] = rate + fraction*(next.rates[axis]-rate)
		half[axis] = (rate + between.rates[axis]) / 4 * degree * fraction * step.Seconds()
	}
	// tan(a)/a, to second order, makes the turn exact once it is normalised.
	k := 1 + (half[0]*half[0]+half[1]*half[1]+half[2]*half[2])/3
	q := quat.Mul(p.attitude, quat.Number{Real: 1, Imag: k * half[gyro.Roll], Jmag: k * half[gyro.Pitch], Kmag: k * half[gyro.Yaw]})
	between.attitude = quat.Scale(1/math.Sqrt(q.Real*q.Real+q.Imag*q.Imag+q.Jmag*q.Jmag+q.Kmag*q.Kmag), q)
	return between
}

// hand gives the rates that the walker intends. It is asked once for each step, in order.
type hand func(t time.Duration) gyro.Rates

// path integrates a hand's motion as far as it is asked for.
type path struct {
	hand  hand
	drift *wander
	poses [history]pose
	// vigourDPS is the rig's speed of late. A hand that does not turn it does not carry it about either.
	vigourDPS float64
	current   int64 // the number of the newest pose
}

func newPath(seed uint64, h hand) *path {
	random := newRandom(seed, swayStream)
	sin, cos := math.Sincos(random.Float64() * math.Pi)
	p := &path{hand: h, drift: newWander(random, 250*time.Millisecond, 60*time.Millisecond)}
	p.poses[0] = pose{attitude: quat.Number{Real: cos, Kmag: sin}, rates: h(0)}
	return p
}

// at returns the pose at t, or the oldest one kept if t is before that.
func (p *path) at(t time.Duration) pose {
	t = max(t, 0, time.Duration(p.current-history+1)*step)
	n := int64(t / step)
	for p.current <= n {
		p.advance()
	}
	if t%step == 0 {
		return p.poses[n%history]
	}
	return p.poses[n%history].toward(&p.poses[(n+1)%history], float64(t%step)/float64(step))
}

func (p *path) advance() {
	last := &p.poses[p.current%history]
	p.current++
	next := pose{rates: p.hand(time.Duration(p.current) * step)}

	// The pull toward level is part of the true rates, so the gyro sees it.
	forward, left, _ := last.axes()
	next.rates[gyro.Pitch] += levellingPerS * forward.Z / degree
	next.rates[gyro.Roll] -= levellingPerS * left.Z / degree

	drift := p.drift.next()
	velocity := r3.Sub(r3.Scale(parallaxDPS*degree, r3.Vec{X: drift[0], Y: drift[1], Z: drift[2]}), r3.Scale(swayReturnPerS, last.sway))
	p.vigourDPS += step.Seconds() * vigourPerS * (math.Abs(next.rates[0]) + math.Abs(next.rates[1]) + math.Abs(next.rates[2]) - p.vigourDPS)
	next.sway = r3.Add(last.sway, r3.Scale(step.Seconds()*min(1, p.vigourDPS/wavingDPS), velocity))
	p.poses[p.current%history] = last.toward(&next, 1)
}

// drawnHand waves the rig as Sinha et al. did: Gaussian yaw rates with an s.d. of 100 deg/s, whose
// autocorrelation falls to 1/e in 100 ms. Pitch and roll are in the proportions of recorded hands.
func drawnHand(seed uint64) hand {
	w := newWander(newRandom(seed, motionStream), 71*time.Millisecond, 25*time.Millisecond)
	return func(time.Duration) gyro.Rates {
		unit := w.next()
		return gyro.Rates{gyro.Yaw: 100 * unit[0], gyro.Pitch: 55 * unit[1], gyro.Roll: 40 * unit[2]}
	}
}

// wander is three smooth Gaussian processes of unit variance: white noise through two low-pass stages.
type wander struct {
	random             *rand.Rand
	keep, kick, follow float64
	rough, smooth      [3]float64
}

func newWander(random *rand.Rand, memory, smoothing time.Duration) *wander {
	keep := math.Exp(-step.Seconds() / memory.Seconds())
	return &wander{
		random: random,
		keep:   keep,
		kick:   math.Sqrt((1 - keep*keep) * (1 + smoothing.Seconds()/memory.Seconds())),
		follow: 1 - math.Exp(-step.Seconds()/smoothing.Seconds()),
	}
}

func (w *wander) next() [3]float64 {
	for i := range w.rough {
		w.rough[i] = w.keep*w.rough[i] + w.kick*w.random.NormFloat64()
		w.smooth[i] += w.follow * (w.rough[i] - w.smooth[i])
	}
	return w.smooth
}
