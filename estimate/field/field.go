// Package field estimates yaw, pitch and roll rates, each with a standard
// deviation, from all the pixels at once.
//
// The lattice is too coarse to show a scene's gradients, but a moving pixel
// samples its track densely, and its neighbours follow it over nearly the same
// points. So the estimator keeps the last few views (window.go), treats log
// light as a Gaussian process fixed in the world (kernel.go), and predicts each
// new view from them (stencil.go). The errors of that prediction (match.go)
// correct the poses of the views in a Kalman filter (belief.go, motion.go), and
// the newest poses give the rates (readout.go). docs/field.md has the full account.
package field

import (
	"math"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

const (
	// Frames are averaged into one view for up to exposureS, or until the image
	// may have moved by exposureDeg. Rough motion, or a search for lock, gets briefExposureS.
	exposureS      = 2.5e-3
	briefExposureS = 1e-3
	exposureDeg    = 0.5
	// maxGapS is the longest gap that the motion prior can bridge.
	maxGapS = 0.02
	// maxDps is far beyond what the lattice can follow, so a rate past it is a runaway.
	maxDps = 2500
)

// Estimator implements [estimate.Estimator].
type Estimator struct {
	periodS float64

	faults faults
	lamps  lamps
	gains  gains
	level  float64 // of the lighting, in log light

	exposure view    // the frames since the last view, with their mean time after it
	sinceS   float64 // from the last view to the newest frame

	noise   noise
	texture texture
	edge    edge

	window  window
	match   match
	motion  motion
	lock    lock
	readout readout
}

// New returns an estimator for frames that come at rateHz.
func New(rateHz float64) *Estimator {
	e := &Estimator{periodS: 1 / rateHz, gains: newGains(), lock: newLock()}
	e.startOver()
	return e
}

// Update takes the next frame.
func (e *Estimator) Update(f *estimate.Features) estimate.Estimate {
	// Stamps closer than half a period are rounding in a table, not a measurement.
	elapsedS := max(f.ElapsedS, e.periodS/2)
	if elapsedS > max(maxGapS, 2.5*e.periodS) {
		e.startOver()
		e.exposure, e.sinceS, elapsedS = view{}, 0, e.periodS
	}
	e.sinceS += elapsedS

	frame := view{log: f.Log, frames: 1, timeS: e.sinceS}
	frame.missing = e.faults.find(&frame.log, f.Unusable, elapsedS)
	e.lamps.removeRipple(&frame, elapsedS)
	e.exposure.absorb(&frame)
	if e.exposed() {
		e.look(&e.exposure)
		e.sinceS -= e.exposure.timeS
		e.exposure = view{}
	}
	return e.readout.after(e.sinceS)
}

// exposed reports whether another frame would make the exposure too long.
func (e *Estimator) exposed() bool {
	spanS := (e.exposure.frames + 1) * e.periodS
	unsteady := e.motion.rough() || !e.lock.settled()
	return spanS > exposureS || unsteady && spanS > briefExposureS || spanS*e.readout.topSpeed() > exposureDeg
}

// look runs one step of the filter, on a view that is timeS after the last.
func (e *Estimator) look(v *view) {
	w, elapsedS := &e.window, v.timeS
	e.motion.advance(w, elapsedS)
	kernel, seen := e.observe(v)
	seen = seen && e.match.compare(w, &kernel, &e.gains, e.noise.flicker)
	if seen && e.lock.settled() && e.readout.sure() {
		e.motion.allowForJolt(w, &e.match, elapsedS)
	}
	correction, ok := w.correct(&e.match, seen)
	if !ok {
		e.startOver()
		return
	}
	if seen {
		e.learn(correction, &kernel, elapsedS)
	} else {
		e.lock.reset()
	}
	e.edge.follow(w, &e.texture, seen, elapsedS)
	e.readout.read(w, seen, e.edge.unseen(), elapsedS)
	e.motion.adapt(w, correction, &e.readout, elapsedS)

	switch rates := e.readout.Rates; {
	case !(dot(rates[:], rates[:]) < maxDps*maxDps):
		e.startOver()
	case e.lock.lost():
		e.restart(lostBelief(rates))
	}
}

// observe makes a view the window's present one, and returns the kernel that
// suits it. It reports false if the view shows nothing to follow.
func (e *Estimator) observe(v *view) (kernel, bool) {
	present := &e.window.present
	if v.missing.Count() > photodiode.Pixels-minRows {
		present.frames = 0
		return kernel{}, false
	}
	scene := v.log
	addScaled(scene[:], -1, e.gains.log[:])
	fillIn(&scene, v.missing)
	raw := scene
	addScaled(raw[:], 1, e.gains.log[:])

	if e.noise.observe(&raw, v.frames, v.timeS) {
		e.window.forgetPictures()
		e.texture, present.frames = texture{}, 0
		return kernel{}, false
	}
	e.texture.observe(&scene, &raw, v.missing, e.noise.variance/v.frames, &e.gains)

	e.lock.observe(&present.log, &raw, e.level)
	*present = view{log: raw, missing: v.missing, frames: v.frames}
	present.dim(e.level)
	return newKernel(&e.texture, &e.noise, &e.gains, v.frames)
}

// learn updates all that is not a pose from the errors that the correction leaves.
func (e *Estimator) learn(correction []float64, k *kernel, elapsedS float64) {
	w := &e.window
	brightening, meanError := e.match.review(correction)
	e.noise.limit(meanError, w.present.frames)
	e.level += brightening
	w.present.dim(brightening)
	step := w.pose(w.n - 1)
	e.gains.learn(&e.match, math.Hypot(step[gyro.Yaw], step[gyro.Pitch]))
	e.lock.judge(meanError, e.match.typical/k.contrast, math.Sqrt(k.contrast*(k.noise/w.present.frames+lostFloor)), elapsedS)
}

// startOver forgets the scene and the motion, and keeps what is known of the rig.
func (e *Estimator) startOver() {
	e.restart(gyro.Rates{}, startDps)
	e.window.present.frames = 0
	e.noise, e.texture, e.readout = noise{}, texture{}, unknown()
}

// restart empties the window, and believes only that the rates are roughly these.
func (e *Estimator) restart(rates gyro.Rates, sdDps float64) {
	e.motion.restart(&e.window, rates, sdDps, e.periodS)
	e.match.typical = 0
	e.lock.reset()
}
