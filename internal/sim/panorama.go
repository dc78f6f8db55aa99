package sim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/ommatid/ommatid/photodiode"
)

// Scenes are held on a grid of longitude and latitude. Its texels are 0.35 deg:
// the optics pass 2e-4 of the contrast at its Nyquist frequency, so a finer one would show no more.
const (
	gridWidth  = 1024
	gridHeight = gridWidth / 2
	texelDeg   = 360.0 / gridWidth
)

// radiance is a sharp scene: rows from zenith to nadir, each running rightward.
type radiance [gridHeight][gridWidth]float32

// rowWidth returns the width of a row's texels, as a fraction of their height.
func rowWidth(row int) float64 { return math.Sin((float64(row) + 0.5) * math.Pi / gridHeight) }

// margin is the border of repeated texels that lets the spline read past the grid's edges.
const (
	margin = 2
	stride = gridWidth + 2*margin
)

// panorama is a scene as the pixels see it: blurred by their optics, and in volts.
type panorama struct {
	texels    [(gridHeight + 2*margin) * stride]float32
	meanVolts float64
}

// newPanorama blurs and exposes a scene, which it overwrites.
func newPanorama(scene *radiance) *panorama {
	// The cubic B-spline that reads the grid adds a variance of 1/3 texel squared.
	sd := func(width float64) float64 {
		texels := photodiode.BlurDeg / texelDeg / width
		return math.Sqrt(texels*texels - 1.0/3)
	}
	for row := range scene {
		blurAround(&scene[row], gaussian(min(sd(rowWidth(row)), gridWidth/10)))
	}
	p := new(panorama)
	kernel := gaussian(sd(1))
	for row := -margin; row < gridHeight+margin; row++ {
		padded := p.texels[(row+margin)*stride:][:stride]
		for i, weight := range kernel {
			addScaled(padded[margin:], weight, scene[min(max(row+i-len(kernel)/2, 0), gridHeight-1)][:])
		}
		copy(padded, padded[gridWidth:][:margin])
		copy(padded[margin+gridWidth:], padded[margin:])
	}
	p.expose()
	return p
}

// gaussian returns a kernel of unit sum, wide enough that even the sun's blur has no visible rim.
func gaussian(sd float64) []float32 {
	reach := int(math.Ceil(4.9 * sd))
	kernel := make([]float32, 2*reach+1)
	for i := range kernel {
		x := float64(i-reach) / sd
		kernel[i] = float32(math.Exp(-x*x/2) / (sd * math.Sqrt(2*math.Pi)))
	}
	return kernel
}

func blurAround(row *[gridWidth]float32, kernel []float32) {
	reach := len(kernel) / 2
	wrapped := slices.Concat(row[gridWidth-reach:], row[:], row[:reach])
	clear(row[:])
	for i, weight := range kernel {
		addScaled(row[:], weight, wrapped[i:][:gridWidth])
	}
}

func addScaled(dst []float32, weight float32, src []float32) {
	blas32.Axpy(weight, blas32.Vector{N: len(src), Inc: 1, Data: src}, blas32.Vector{N: len(src), Inc: 1, Data: dst})
}

// expose sets the amplifiers' gain as a user would: the highlights near the horizon
// just fit, unless that would leave the typical view with too few counts.
func (p *panorama) expose() {
	const (
		highlightQuantile, highlightVolts = 0.998, 0.9 * FullScaleVolts
		leastMedianVolts                  = 0.01 * FullScaleVolts
	)
	var levels []float64
	for i := len(p.texels) / 4; i < len(p.texels)*3/4; i += 13 {
		levels = append(levels, float64(p.texels[i]))
	}
	slices.Sort(levels)
	gain := 1.0 // for a black scene
	if highlight := levels[int(highlightQuantile*float64(len(levels)))]; highlight > 0 {
		gain = highlightVolts / highlight
	}
	if median := levels[len(levels)/2]; median > 0 {
		gain = max(gain, leastMedianVolts/median)
	}
	for _, level := range levels {
		p.meanVolts += min(level*gain, FullScaleVolts) / float64(len(levels))
	}
	for i, level := range &p.texels {
		p.texels[i] = float32(min(float64(level)*gain, 1e30))
	}
}

// at returns the light at a position in texels, from 0 to gridWidth and to gridHeight.
// A cubic B-spline has smooth gradients and, unlike an interpolating cubic, never rings below zero.
func (p *panorama) at(x, y float64) float64 {
	x, y = x+(margin-1.5), y+(margin-1.5)
	column, row := int(x), int(y)
	a, b, c, d := splineWeights(float32(x - float64(column)))
	e, f, g, h := splineWeights(float32(y - float64(row)))
	t := (*[3*stride + 4]float32)(p.texels[row*stride+column:])
	return float64(e*(a*t[0]+b*t[1]+(c*t[2]+d*t[3]))+
		f*(a*t[stride]+b*t[stride+1]+(c*t[stride+2]+d*t[stride+3]))+
		g*(a*t[2*stride]+b*t[2*stride+1]+(c*t[2*stride+2]+d*t[2*stride+3]))+
		h*(a*t[3*stride]+b*t[3*stride+1]+(c*t[3*stride+2]+d*t[3*stride+3]))) * (1.0 / 36)
}

// splineWeights returns six times the weights of four texels, for a point t of the way from the second to the third.
func splineWeights(t float32) (a, b, c, d float32) {
	s := 1 - t
	a, d = s*s*s, t*t*t
	return a, 6*s - 2*a + d, 6*t - 2*d + a, d
}
