// Package photodiode describes the eye: a hexagonal lattice of 61 pixels, and
// the calibration that turns their voltages into light.
package photodiode

import "math"

// The lattice has nine vertical columns of 5 to 9 pixels. Pixels are numbered
// down each column, and columns left to right as seen looking out.
const (
	Pixels      = 61
	CentrePixel = 30
	SpacingDeg  = 1.5
	BlurDeg     = 0.5 // the s.d. of a pixel's Gaussian point spread

	// SiteCount pixels have all six neighbours.
	SiteCount  = 37
	CentreSite = 18
)

// Point is a direction, as its angles from the optical axis.
type Point struct {
	RightDeg float64 `json:"right_deg"`
	UpDeg    float64 `json:"up_deg"`
}

// DistanceDeg returns the distance between two directions.
func (p Point) DistanceDeg(q Point) float64 {
	return math.Hypot(p.RightDeg-q.RightDeg, p.UpDeg-q.UpDeg)
}

// Site is a pixel and its six neighbours.
type Site struct {
	Pixel int
	// Neighbours run clockwise from the top, and are indexed by the constants below.
	Neighbours [6]int
}

// Indices into Site.Neighbours.
const (
	Above = iota
	UpperRight
	LowerRight
	Below
	LowerLeft
	UpperLeft
)

// RightPerDeg returns the rightward slope of the plane through the values of a site's neighbours.
func (s *Site) RightPerDeg(values *[Pixels]float64) float64 {
	const sqrt3 = 1.7320508075688772
	n := &s.Neighbours
	return ((values[n[UpperRight]] - values[n[LowerLeft]]) + (values[n[LowerRight]] - values[n[UpperLeft]])) * (sqrt3 / 6 / SpacingDeg)
}

// UpPerDeg returns the upward slope of the same plane.
func (s *Site) UpPerDeg(values *[Pixels]float64) float64 {
	n := &s.Neighbours
	return (2*(values[n[Above]]-values[n[Below]]) + (values[n[UpperRight]] - values[n[LowerLeft]]) - (values[n[LowerRight]] - values[n[UpperLeft]])) * (1.0 / 6 / SpacingDeg)
}

// Centres holds where each pixel looks.
var Centres = func() (centres [Pixels]Point) {
	pixel := 0
	for column := -4; column <= 4; column++ {
		height := 9 - max(column, -column)
		for row := range height {
			centres[pixel] = Point{
				RightDeg: float64(column) * SpacingDeg * math.Sqrt(3) / 2,
				UpDeg:    (float64(height-1)/2 - float64(row)) * SpacingDeg,
			}
			pixel++
		}
	}
	return centres
}()

// Sites holds the inner pixels, in pixel order.
var Sites = func() [SiteCount]Site {
	var sites []Site
	for pixel, centre := range Centres {
		site, found := Site{Pixel: pixel}, 0
		for other, p := range Centres {
			if math.Abs(centre.DistanceDeg(p)-SpacingDeg) < 1e-6 {
				bearing := math.Atan2(p.RightDeg-centre.RightDeg, p.UpDeg-centre.UpDeg)
				site.Neighbours[(int(math.Round(bearing*3/math.Pi))+6)%6] = other
				found++
			}
		}
		if found == 6 {
			sites = append(sites, site)
		}
	}
	return [SiteCount]Site(sites)
}()
