package sim

import (
	"time"

	"github.com/ommatid/ommatid/gyro"
)

// Walk is a World in which the rig is waved about in a panorama, for ever. Its
// signals depend only on its options and the time. It is not safe for concurrent use.
type Walk struct {
	scene *panorama
	trace *trace // nil for drawn motion

	eye   eye
	path  *path
	rig   *rig
	noise noise
}

// New builds a walk, reading the files that the options name.
func New(options Options) (w *Walk, err error) {
	flaws := options.filled(options.Seed)
	if err := flaws.check(); err != nil {
		return nil, err
	}
	w = new(Walk)
	if options.Motion != "" {
		if w.trace, err = loadTrace(options.Motion); err != nil {
			return nil, err
		}
	}
	scene, err := options.radiance()
	if err != nil {
		return nil, err
	}
	w.scene = newPanorama(scene)
	w.rig = newRig(options.Seed, flaws, w.scene.meanVolts)
	w.eye = newEye(&w.rig.Centre)
	hand := drawnHand(options.Seed)
	if w.trace != nil {
		hand = w.trace.rates
	}
	w.path = newPath(options.Seed, hand)
	return w, nil
}

func (o Options) radiance() (*radiance, error) {
	if o.Scene == "" {
		return drawWood(o.Seed), nil
	}
	return loadHDR(o.Scene)
}

// Sense implements World.
func (w *Walk) Sense(dst *Signals, t time.Duration) {
	now := w.move(t)
	w.render(dst, &now, t, &w.noise)
}

// move returns the pose at t, with the rates that the gyro then shows.
func (w *Walk) move(t time.Duration) pose {
	now := w.path.at(t)
	if w.rig.GyroLag != 0 {
		now.rates = w.Rates(t - w.rig.GyroLag)
	}
	return now
}

// render is the costly part of Sense. It changes nothing in the walk, so many goroutines may call it.
func (w *Walk) render(dst *Signals, now *pose, t time.Duration, n *noise) {
	w.eye.look(&dst.PhotodiodeVolts, w.scene, now)
	w.rig.respond(dst, now.rates, t, n)
}

// Rates returns the rig's true rates at a time no more than a second before the latest one sensed.
func (w *Walk) Rates(t time.Duration) gyro.Rates { return w.path.at(t).rates }

// Truth returns how the rig really is.
func (w *Walk) Truth() Truth { return w.rig.Truth }

// MotionLength is the length of the motion file, and zero for drawn motion.
func (w *Walk) MotionLength() time.Duration {
	if w.trace == nil {
		return 0
	}
	return w.trace.length
}

// Damage describes what was skipped in the motion file, in a sentence for each place.
func (w *Walk) Damage() []string {
	if w.trace == nil {
		return nil
	}
	return w.trace.damage
}
