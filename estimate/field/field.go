// Package field estimates yaw, pitch and roll rates, each with a standard
// deviation, from all the pixels at once.
//
// The lattice is too coarse to show a scene's gradients, but a moving pixel
// samples its track densely, and its neighbours follow it over nearly the same
// points. So the estimator keeps the last few views, treats log light as a
// Gaussian process fixed in the world, and predicts each new frame from them. The
// errors of that prediction correct the poses of the views, in a Kalman filter
// whose newest poses give the rates. docs/field.md has the full account.
package field

import (
	"math"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

var (
	poolS       = 0.0025
	poolDeg     = 0.5
	poolDoubt   = 2.0
	lead        = 1.0
	sdGrow      = 100.0
	lostRatio   = 0.7
	lostNoise   = 0.5
	lostRate    = 0.2
	lostKeep    = 0.0
	settle      = 10.0
	parallaxDps = 5.0
	scaleError  = 0.01
	passes      = 1.0
	relinDeg    = 0.1
	validShare  = 0.4
)

const (
	maxGapS = 0.02
	maxDps  = 2500
)

// Estimator implements [estimate.Estimator].
type Estimator struct {
	periodS   float64
	faults    faults
	gains     gains
	scene     scene
	window    window
	match     match
	posterior cholesky

	pool         view
	lamps        lamps
	lastLog      image
	unusable     photodiode.Set
	started      int
	sinceS       float64
	acceleration gyro.Rates
	level        float64
	agitation    float64
	error, step  float64
	tracked      int
	speed        float64
	last         estimate.Estimate
	along        float64
}

// New returns an estimator for frames that come at rateHz.
func New(rateHz float64) *Estimator {
	e := &Estimator{periodS: 1 / rateHz, gains: newGains()}
	e.restart(gyro.Rates{})
	return e
}

func (e *Estimator) restart(rates gyro.Rates) {
	e.window.restart(rates, e.periodS)
	e.match.typical, e.error, e.step, e.tracked, e.agitation = 0, 0, 0, 0, 1
}

// Update takes the next frame.
func (e *Estimator) Update(f *estimate.Features) estimate.Estimate {
	elapsedS := max(f.ElapsedS, e.periodS/2)
	if elapsedS > max(maxGapS, 2.5*e.periodS) {
		e.restart(gyro.Rates{})
		elapsedS = e.periodS
		e.pool, e.sinceS = view{}, 0
	}
	var change float64
	good := photodiode.AllPixels &^ (f.Unusable | e.unusable | e.faults.suspect)
	for i := range members(good) {
		change += f.Log[i] - e.lastLog[i]
	}
	e.lastLog, e.unusable = f.Log, f.Unusable
	if e.started++; e.started == 1 {
		change = 0
	}
	ripple := e.lamps.ripple(change/float64(max(good.Count(), 1)), elapsedS)
	e.sinceS += elapsedS
	p := &e.pool
	p.frames++
	share := 1 / p.frames
	for i, x := range f.Log {
		p.log[i] += share * (x - ripple - p.log[i])
	}
	p.missing |= e.faults.find(&f.Log, f.Unusable, elapsedS)
	p.ageS += share * (e.sinceS - p.ageS)
	spanS := (p.frames + 0.99) * e.periodS
	if spanS > poolS || spanS*(math.Hypot(e.last.Rates[0], e.last.Rates[1])+poolDoubt*e.last.SD[0]) > poolDeg {
		e.last = e.look(p, p.ageS)
		e.sinceS -= p.ageS
		*p = view{}
	}
	out := e.last
	for axis := range axes {
		out.Rates[axis] += e.sinceS * e.acceleration[axis] * lead
		out.SD[axis] *= 1 + e.sinceS*sdGrow
	}
	return out
}

func (e *Estimator) look(f *view, elapsedS float64) estimate.Estimate {
	w := &e.window
	e.acceleration = gyro.Rates{}
	w.advance(elapsedS, e.agitation)

	missing := f.missing
	w.present.frames = 0
	var k kernel
	seen := missing.Count() <= photodiode.Pixels-minPixels
	var step float64
	if seen {
		var log image
		for i, x := range f.log {
			log[i] = x - e.gains.log[i]
		}
		fillIn(&log, missing)
		for i, x := range log {
			next := x + e.gains.log[i] - e.level
			step += math.Abs(next-w.present.log[i]) / photodiode.Pixels
			w.present.log[i] = next
		}
		w.present.missing, w.present.frames = missing, f.frames
		raw := w.present.log
		for i := range raw {
			raw[i] += e.level
		}
		e.scene.observeNoise(&raw, f.frames, elapsedS)
		e.scene.observeTexture(&log, e.gains.meanVariance)
		k, seen = e.scene.kernel(e.gains.meanVariance)
	}

	size := axes * w.n
	prior := w.poses
	var correction vector
	for pass := 0; ; pass++ {
		seen = seen && e.match.compare(w, &k, &e.gains, e.scene.flicker)
		for i := range size {
			copy(e.posterior.l[i][:i+1], w.info[i][:])
			if seen {
				addScaled(e.posterior.l[i][:i+1], 1, e.match.normal[i][:])
			}
		}
		if !e.posterior.factor(size) {
			e.restart(gyro.Rates{})
			return estimate.Estimate{SD: gyro.Rates{priorDps, priorDps, priorDps * rollShare}}
		}
		if !seen {
			break
		}
		correction = e.match.normal[size]
		if pass > 0 {
			for i := range size {
				for j := range size {
					correction[i] -= *w.at(i, j) * (w.poses[j] - prior[j])
				}
			}
		}
		e.posterior.solveOne(&correction)
		addScaled(w.poses[:size], 1, correction[:])
		if pass+1 >= int(passes) || square(correction[size-3])+square(correction[size-2]) < relinDeg*relinDeg {
			break
		}
	}
	rate, acceleration := w.rateWeights()
	lost := false
	if seen {
		for i := range size {
			addScaled(w.info[i][:i+1], 1, e.match.normal[i][:])
		}
		meanError := e.match.review(correction[:size])
		e.gains.learn(&e.match)
		e.level += e.match.common
		for i := range w.present.log {
			w.present.log[i] -= e.match.common
		}
		e.error += lostRate * (meanError - e.error)
		e.step += lostRate * (step - e.step)
		e.tracked++
		lost = e.tracked > int(settle) && e.error > lostRatio*e.step+lostNoise*math.Sqrt(e.scene.noise/f.frames)
	}
	var out estimate.Estimate
	out.Rates = w.weigh(rate)
	speed := math.Sqrt(square(out.Rates[0]) + square(out.Rates[1]))
	e.speed = max(speed, e.speed*(1-min(elapsedS/0.3, 1)))
	for axis := range axes {
		var x [2 * axes]float64
		x[axis], x[axes+axis] = rate[0], rate[1]
		variance := 0.0
		for i := range x {
			row := e.posterior.l[size-len(x)+i][size-len(x):]
			x[i] = (x[i] - dot(x[:i], row)) * row[i]
			variance += x[i] * x[i]
		}
		out.Valid[axis] = variance < square(validShare*priorDps*axisShare(axis))
		out.SD[axis] = math.Sqrt(variance + square(min(parallaxDps, e.speed)) + square(scaleError*speed))
	}
	a := w.weigh(acceleration)
	e.acceleration = a
	doubt := (square(out.SD[0]) + square(out.SD[1])) / square(priorDps)
	jolt := (square(acceleration[0]*correction[size-6]+acceleration[1]*correction[size-3]) + square(acceleration[0]*correction[size-5]+acceleration[1]*correction[size-2])) / 2 / elapsedS / (4 * square(priorDps) / (smoothS * smoothS * smoothS))
	target := calm + min(doubt, 1-calm) + agileK*(square(a[0])+square(a[1]))*square(smoothS/priorDps) + agileJ*jolt
	e.agitation += min(elapsedS/agileS, 1) * (min(target, 100) - e.agitation)
	e.along = e.scene.along / e.scene.across
	if lost || !(speed+math.Abs(out.Rates[2]) < maxDps) {
		keep := gyro.Rates{lostKeep * out.Rates[0], lostKeep * out.Rates[1]}
		if !lost || speed > 1000 {
			keep = gyro.Rates{}
			out = estimate.Estimate{SD: gyro.Rates{priorDps, priorDps, priorDps * rollShare}}
		}
		e.restart(keep)
		w.present.frames = f.frames
		e.acceleration = gyro.Rates{}
	}
	return out
}
