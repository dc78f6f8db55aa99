package sim

import (
	"time"

	"github.com/ommatid/ommatid/gyro"
)

// Walk is a World in which the rig is waved about in a panorama, for ever. Its
// signals depend only on its options and the time. It is not safe for concurrent use.
type Walk struct {
	scene  *panorama
	eye    eye
	path   *path
	rig    *rig
	length time.Duration
}

// New builds a walk, reading the files that the options name.
func New(options Options) (*Walk, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	w := new(Walk)
	hand := drawnHand(options.Seed)
	if options.Motion != "" {
		recorded, err := loadTrace(options.Motion)
		if err != nil {
			return nil, err
		}
		hand, w.length = recorded.rates, recorded.length
	}
	scene, err := options.radiance()
	if err != nil {
		return nil, err
	}
	w.scene = newPanorama(scene)
	w.path = newPath(options.Seed, hand)
	w.rig = newRig(options.Seed, options.filled(options.Seed), w.scene.meanVolts)
	w.eye = newEye(&w.rig.Centre)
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
func (w *Walk) MotionLength() time.Duration { return w.length }
