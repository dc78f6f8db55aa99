package sim

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/ommatid/ommatid/photodiode"
)

const (
	degree          = math.Pi / 180
	texelsPerRadian = gridWidth / (2 * math.Pi)
)

// eye holds each channel's line of sight in the rig's axes, as a unit vector.
type eye [photodiode.Pixels]r3.Vec

func newEye(centres *[photodiode.Pixels]photodiode.Point) (e eye) {
	for channel, c := range centres {
		e[channel] = r3.Unit(r3.Vec{X: 1, Y: -math.Tan(c.RightDeg * degree), Z: math.Tan(c.UpDeg * degree)})
	}
	return e
}

// look renders the view from a pose. It measures each ray's longitude and
// latitude from the optical axis's, since small angles need no call to Atan2.
func (e *eye) look(volts *[photodiode.Pixels]float64, scene *panorama, p *pose) {
	forward, left, up := p.axes()
	axis := r3.Add(forward, p.sway)
	longitude := math.Atan2(axis.Y, axis.X)
	level := math.Sqrt(axis.X*axis.X + axis.Y*axis.Y)
	x0, y0 := gridWidth/2-longitude*texelsPerRadian, gridHeight/2-math.Atan2(axis.Z, level)*texelsPerRadian

	sin, cos := math.Sincos(longitude)
	turn := func(v r3.Vec) r3.Vec { return r3.Vec{X: cos*v.X + sin*v.Y, Y: cos*v.Y - sin*v.X, Z: v.Z} }
	forward, left, up, sway := turn(forward), turn(left), turn(up), turn(p.sway)

	// In short loops the processor overlaps the pixels' divisions and polynomials.
	var rays [photodiode.Pixels]struct{ x, y, leftward, upward float64 }
	for channel := range e {
		ray, r := &e[channel], &rays[channel]
		r.x = sway.X + ray.X*forward.X + ray.Y*left.X + ray.Z*up.X
		r.y = sway.Y + ray.X*forward.Y + ray.Y*left.Y + ray.Z*up.Y
		z := sway.Z + ray.X*forward.Z + ray.Y*left.Z + ray.Z*up.Z
		out := math.Sqrt(r.x*r.x + r.y*r.y)
		r.leftward, r.upward = r.y/r.x, (z*level-out*axis.Z)/(out*level+z*axis.Z)
	}
	for channel := range rays {
		r := &rays[channel]
		r.leftward, r.upward = smallAtan(r.leftward), smallAtan(r.upward)
	}
	for channel := range rays {
		r := &rays[channel]
		if math.Abs(r.y) >= smallTangent*r.x { // near a pole
			r.leftward = math.Atan2(r.y, r.x)
		}
		x := x0 - r.leftward*texelsPerRadian
		if x < 0 {
			x += gridWidth
		} else if x >= gridWidth {
			x -= gridWidth
		}
		volts[channel] = scene.at(x, y0-r.upward*texelsPerRadian)
	}
}

// smallAtan is the arctangent to within 0.00003 deg, up to smallTangent.
func smallAtan(t float64) float64 {
	s := t * t
	return t * (1 + s*(-1.0/3+s*(1.0/5-s*(1.0/7))))
}

const smallTangent = 0.25
