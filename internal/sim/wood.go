package sim

import (
	"math"
	"math/rand/v2"
)

// The built-in scene is a "dead leaves" model of a wood. Discs whose radii follow
// an inverse-cube law look alike at every scale, which gives the 1/f spectrum of
// natural scenes; that they hide each other gives edges and heavy-tailed gradients.
const (
	leaves, shadows            = 60_000, 30_000
	leastRadiusDeg             = 0.35
	greatestRadiusDeg          = 12.0
	trunks                     = 36
	leafContrast, glintLevel   = 0.5, 0.45 // in log units: the s.d., and the mean of an exponential that skews it
	shadowContrast, skyLevel   = 0.2, 2.0
	zenithSkyShare, trunkLevel = 0.35, -0.3
)

// drawWood returns the built-in scene for a seed.
func drawWood(seed uint64) *radiance {
	random := newRandom(seed, sceneStream)
	scene := new(radiance) // in log units until the end
	for leaf := range leaves {
		d := drawDisc(random)
		level := leafContrast*random.NormFloat64() + glintLevel*random.ExpFloat64()
		if random.Float64() < zenithSkyShare*(1-2*d.y/gridHeight) {
			level = skyLevel + level/4
		}
		d.paint(scene, float32(level), 1)
		if leaf > leaves/2 && leaf%(leaves/2/trunks) == 0 { // late, so that leaves hide them only in part
			paintTrunk(scene, random)
		}
	}
	for range shadows {
		drawDisc(random).paint(scene, float32(shadowContrast*random.NormFloat64()), 0)
	}
	for row := range scene {
		for column, level := range &scene[row] {
			scene[row][column] = float32(math.Exp(float64(level)))
		}
	}
	return scene
}

// disc is a patch of the sphere, in texels.
type disc struct{ x, y, radius float64 }

func drawDisc(random *rand.Rand) disc {
	const smallness = leastRadiusDeg * leastRadiusDeg / (greatestRadiusDeg * greatestRadiusDeg)
	return disc{
		x:      random.Float64() * gridWidth,
		y:      math.Acos(1-2*random.Float64()) * texelsPerRadian,
		radius: leastRadiusDeg / texelDeg / math.Sqrt(smallness+(1-smallness)*random.Float64()),
	}
}

func (d disc) paint(scene *radiance, level, opacity float32) {
	for row := max(0, int(d.y-d.radius+0.5)); row < min(gridHeight, int(d.y+d.radius+0.5)); row++ {
		dy := float64(row) + 0.5 - d.y
		halfWidth := math.Sqrt(max(0, d.radius*d.radius-dy*dy)) / rowWidth(row)
		paintSpan(&scene[row], d.x, halfWidth, level, opacity)
	}
}

// paintTrunk stands a leaning, tapering trunk on the ground. Nearer ones are wider and reach further.
func paintTrunk(scene *radiance, random *rand.Rand) {
	nearness := 1 / (1 + 6*random.Float64())
	x, lean := random.Float64()*gridWidth, 0.08*random.NormFloat64()
	top, foot := gridHeight*(0.35-0.25*nearness), gridHeight*(0.52+0.2*nearness)
	level := float32(trunkLevel + leafContrast*random.NormFloat64())
	for row := int(top); row < int(foot); row++ {
		height := foot - float64(row)
		halfWidth := 4 * nearness / texelDeg * (1 - 0.8*height/(foot-top))
		paintSpan(&scene[row], x+lean*height, halfWidth, level, 1)
	}
}

// paintSpan adds level to part of a row, hiding what was there by opacity. The end texels are covered in part.
func paintSpan(row *[gridWidth]float32, x, halfWidth float64, level, opacity float32) {
	halfWidth = min(halfWidth, gridWidth/2)
	from, to := x-halfWidth+gridWidth, x+halfWidth+gridWidth
	for column := int(from); column <= int(to); column++ {
		cover := float32(1)
		if column == int(from) || column == int(to) {
			cover = float32(min(to, float64(column+1)) - max(from, float64(column)))
		}
		texel := &row[uint(column)%gridWidth]
		*texel += cover * (level - opacity**texel)
	}
}
