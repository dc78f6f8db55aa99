package sim

import (
	"time"

	"github.com/ommatid/ommatid/gyro"
)

// Walk is a World in which the rig is waved about in a panorama, for ever. Its
// signals depend only on its options and the time. It is not safe for concurrent use.
type Walk struct {
	options Options
	scene   *panorama
	trace   *trace // nil for drawn motion

	eye  eye
	path *path
	rig  *rig
}

// New builds a walk, reading the files that the options name.
func New(options Options) (w *Walk, err error) {
	if err := options.filled(options.Seed).check(); err != nil {
		return nil, err
	}
	w = &Walk{options: options}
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
	return w.twin(), nil
}

// twin returns the same walk from its start, sharing only what never changes.
func (w *Walk) twin() *Walk {
	seed := w.options.Seed
	hand := drawnHand(seed)
	if w.trace != nil {
		hand = w.trace.rates
	}
	rig := newRig(seed, w.options.filled(seed), w.scene.meanVolts)
	return &Walk{options: w.options, scene: w.scene, trace: w.trace, eye: newEye(&rig.Centre), path: newPath(seed, hand), rig: rig}
}

func (o Options) radiance() (*radiance, error) {
	if o.Scene == "" {
		return drawWood(o.Seed), nil
	}
	return loadHDR(o.Scene)
}

// Sense implements World.
func (w *Walk) Sense(dst *Signals, t time.Duration) {
	now := w.path.at(t)
	w.eye.look(&dst.PhotodiodeVolts, w.scene, &now)
	if w.rig.GyroLag != 0 {
		now.rates = w.Rates(t - w.rig.GyroLag)
	}
	w.rig.respond(dst, now.rates, t)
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
