package field

import (
	"math"

	"github.com/ommatid/ommatid/photodiode"
)

var (
	sceneRate  = 0.15
	noiseK     = 1.5
	noiseSub   = 1.5
	gainSub    = 0.5
	gainK      = 3.0
	gainMin    = 0.001
	misfit     = 1e-3
	grainDeg2  = 2.2
	trendK     = 0.1
	anisoMix   = 0.4
	anisoGate  = 0.003
	aliasing   = 0.1
	tangentK   = 1.0
	slopeShare = 0.7
	flickerK   = 2.0
	maxNoise   = 20.0
)

const (
	minNoise = 1e-4
	// absToSD turns a Gaussian's mean absolute value into its s.d.
	absToSD = 1.2533
)

// scene holds running statistics of what the eye sees, in log light.
type scene struct {
	recent  [3]image
	settled image
	frames  int
	ages    [2]float64
	counts  [3]float64
	pooled  float64

	noise     float64 // variance of a pixel's noise
	flicker   float64 // variance of the jumps common to all pixels
	change    float64 // variance of pixels about their settled values
	roughness float64 // variance of a pixel about the mean of its neighbours
	slope     [2]float64
	tensor    [3]float64
	across    float64
	along     float64
	normal    [2]float64
	seen      float64
}

func (s *scene) observeNoise(log *image, frames, elapsedS float64) {
	// Extrapolate the last three by a parabola.
	t0, t1, t2 := elapsedS, elapsedS+s.ages[0], elapsedS+s.ages[0]+s.ages[1]
	w0, w1, w2 := t1*t2/((t1-t0)*(t2-t0)), t0*t2/((t0-t1)*(t2-t1)), t0*t1/((t0-t2)*(t1-t2))
	gain := 1/frames + w0*w0/s.counts[0] + w1*w1/s.counts[1] + w2*w2/s.counts[2]
	s.ages, s.counts = [2]float64{elapsedS, s.ages[0]}, [3]float64{frames, s.counts[0], s.counts[1]}
	s.pooled = frames
	var jerks, drifts image
	var common, drift float64
	for i, x := range log {
		jerks[i] = x - w0*s.recent[0][i] - w1*s.recent[1][i] - w2*s.recent[2][i]
		drifts[i] = x - s.settled[i]
		common, drift = common+jerks[i], drift+drifts[i]
	}
	s.recent[2], s.recent[1], s.recent[0] = s.recent[1], s.recent[0], *log
	if s.frames++; s.frames <= len(s.recent) {
		s.settled = *log
		return
	}
	common, drift = common/photodiode.Pixels, drift/photodiode.Pixels
	var spread, power, change float64
	for i, jerk := range jerks {
		spread += math.Abs(jerk - common)
		power += square(jerk - common)
		change += math.Abs(drifts[i] - drift)
		s.settled[i] += 0.02 * drifts[i]
	}
	rate := max(sceneRate, 1/float64(s.frames-len(s.recent)))
	s.noise += rate * (square(absToSD*spread/photodiode.Pixels)/gain + minNoise*minNoise - s.noise)
	s.change += rate * (square(absToSD*change/photodiode.Pixels) - s.change)
	excess := common*common - 3*power/(photodiode.Pixels*photodiode.Pixels)
	s.flicker = max(s.flicker+0.05*(excess-s.flicker), excess/10)
}

func (s *scene) observeTexture(log *image, gainVariance float64) {
	const sqrt3 = 1.7320508075688772
	var gradients [photodiode.SiteCount][2]float64
	var rough, sx, sy, xx, xy, yy float64
	for i := range photodiode.Sites {
		site := &photodiode.Sites[i]
		n := &site.Neighbours
		a, b, c, d, e, f := log[n[0]], log[n[1]], log[n[2]], log[n[3]], log[n[4]], log[n[5]]
		x, y := (b-e+c-f)*(sqrt3/6/photodiode.SpacingDeg), (2*(a-d)+b-e-c+f)*(1.0/6/photodiode.SpacingDeg)
		gradients[i] = [2]float64{x, y}
		rough += math.Abs(log[site.Pixel] - (a+b+c+d+e+f)*(1.0/6))
		sx, sy, xx, xy, yy = sx+x, sy+y, xx+x*x, xy+x*y, yy+y*y
	}
	s.seen++
	rate := max(sceneRate, 1/s.seen)
	const sites = photodiode.SiteCount
	s.roughness += rate * (square(absToSD*rough/sites) - s.roughness)
	s.slope = [2]float64{sx / sites, sy / sites}
	for i, x := range [3]float64{xx, xy, yy} {
		s.tensor[i] += rate * (x - s.tensor[i])
	}
	sin, cos := math.Sincos(math.Atan2(2*s.tensor[1], s.tensor[0]-s.tensor[2]) / 2)
	s.normal = [2]float64{cos, sin}
	floor := tangentK * math.Sqrt((s.noise/s.pooled+gainVariance)/3) / photodiode.SpacingDeg
	var across, along float64
	for _, g := range gradients {
		steep := math.Abs(g[0]*cos + g[1]*sin)
		across += max(steep-floor, 0)
		along += max(math.Abs(g[1]*cos-g[0]*sin)-floor-aliasing*steep, 0)
	}
	s.across += rate * (across/sites + 0.01*floor - s.across)
	s.along += rate * (along/sites + 0.01*floor - s.along)
}

// kernel is the covariance of log light between two samples, over the contrast.
type kernel struct {
	contrast    float64
	xx, xy, yy  float64 // the metric
	slope       [2]float64
	noise, gain float64
}

// kernel returns the covariance that suits the view, and false if the view is blank.
func (s *scene) kernel(gainVariance float64) (kernel, bool) {
	texture := s.roughness + slopeShare*(square(s.slope[0])+square(s.slope[1])) - noiseSub*s.noise/s.pooled
	contrast := max(texture-gainSub*gainVariance, min(texture, s.change-2*s.noise/s.pooled))
	if !(contrast*maxNoise > s.noise/s.pooled) || s.frames <= len(s.recent) {
		return kernel{}, false
	}
	ratio := min(s.along/s.across, 1)
	along := (anisoMix + (1-anisoMix)*ratio) * ratio / (ratio + anisoGate)
	x, y := s.normal[0], s.normal[1]
	trend := math.Sqrt(trendK / contrast)
	return kernel{
		contrast: contrast,
		xx:       (x*x + along*y*y) / grainDeg2, xy: (1 - along) * x * y / grainDeg2, yy: (y*y + along*x*x) / grainDeg2,
		slope: [2]float64{trend * s.slope[0], trend * s.slope[1]},
		noise: noiseK * s.noise / contrast,
		gain:  (gainMin*gainMin + gainK*gainVariance) / contrast,
	}, true
}
