package walk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
)

// Witness is what tells a lattice from its mirror images. No walk can: the
// mirror image of a rig, waved in a mirrored world, gives the same data.
type Witness string

// The witnesses, from the most trusted down.
const (
	KnownMounting Witness = "known_mounting" // the gyro's axes were measured or stated before
	Fibres        Witness = "fibres"         // many fibres are where they were thought to be
	GyroNames     Witness = "gyro_names"     // the gyro's channels can be just what their names say
)

// minFibres in their expected places are no accident: a mirror leaves 9 there, and a shuffle about 1.
const minFibres = pixels / 3

// mirrorError reports that no witness was found. More of the same walk would not help.
type mirrorError struct {
	cause     string
	mountings []string
}

func (e *mirrorError) Error() string {
	return fmt.Sprintf("%s, so left cannot be told from right nor up from down; give --mounting as one of %s, which `ommatid calibrate axes` can measure",
		e.cause, strings.Join(e.mountings, "  "))
}

// orient sets the result's wiring and mounting to the mirror image that a witness vouches for.
func (r *Result) orient(found lattice, known calibration.Set) error {
	images := found.images()
	expected := known.Photodiodes.Channel
	if len(expected) == 0 {
		expected = wired.InOrder()
	}
	mounted := func(m *gyro.Mounting) int {
		return slices.IndexFunc(images, func(l lattice) bool { return m != nil && l.mounting == *m })
	}
	byFibres := slices.MaxFunc(images, func(a, b lattice) int { return a.agreement(expected) - b.agreement(expected) })

	byMounting, fibresKnown := mounted(known.Gyro.Mounting), byFibres.agreement(expected) >= minFibres

	var chosen lattice
	switch {
	case byMounting != none && fibresKnown && len(known.Photodiodes.Channel) > 0 && images[byMounting] != byFibres:
		return newMirrorError("either the gyro or the fibre bundle has been turned over since the last calibration", images)
	case byMounting != none:
		chosen, r.OrientedBy = images[byMounting], KnownMounting
	case fibresKnown:
		chosen, r.OrientedBy = byFibres, Fibres
	case known.Gyro.Mounting != nil:
		return newMirrorError("the fibres are shuffled and the gyro is not mounted as was thought", images)
	case mounted(&gyro.AsWired) != none:
		chosen, r.OrientedBy = images[mounted(&gyro.AsWired)], GyroNames
	default:
		return newMirrorError("the fibres are shuffled and the gyro's axes are not what their names say", images)
	}
	r.Channel, r.Mounting = wired.Complete(chosen.channel[:], expected), chosen.mounting
	return nil
}

func newMirrorError(cause string, images []lattice) error {
	e := &mirrorError{cause: cause}
	for _, image := range images {
		e.mountings = append(e.mountings, wired.MountingName(image.mounting))
	}
	return e
}

// Remount returns the wiring that a walk would have found, had it been told another
// mounting. It returns nil unless that is a mirror image of the one it took.
func Remount(channels []int, taken, measured gyro.Mounting) []int {
	for _, image := range (lattice{[pixels]int(channels), taken}).images() {
		if image.mounting == measured {
			return image.channel[:]
		}
	}
	return nil
}

func (l lattice) images() []lattice {
	return []lattice{l, l.mirrored(true, false), l.mirrored(false, true), l.mirrored(true, true)}
}

// mirrored swaps left with right, up with down, or both. Each swap reverses roll.
func (l lattice) mirrored(sideways, upright bool) lattice {
	image := l
	for pixel, channel := range l.channel {
		c := cellOf(pixel)
		if sideways {
			c.column *= -1
		}
		if upright {
			c.height *= -1
		}
		image.channel[c.pixel()] = channel
	}
	for axis, reverse := range [gyro.Axes]bool{gyro.Yaw: sideways, gyro.Pitch: upright, gyro.Roll: sideways != upright} {
		image.mounting[axis].Reversed = l.mounting[axis].Reversed != reverse
	}
	return image
}

func (l lattice) agreement(expected []int) (count int) {
	for pixel, channel := range l.channel {
		if channel == expected[pixel] {
			count++
		}
	}
	return count
}
