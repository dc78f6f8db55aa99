package field

import (
	"math"

	"github.com/ommatid/ommatid/photodiode"
)

const (
	// A gradient counts toward the view's grain by what it exceeds grainSDs of its noise.
	grainSDs = 5
	// A site has detail along the grain if its gradient that way, or the change
	// in it, exceeds detailSDs of its noise, and also what an edge could leak:
	// the lattice turns a sharp edge's gradient by up to 30 degrees, and roll by a few.
	detailSDs   = 3
	latticeLeak = 0.6
	rollLeak    = 0.05
	// gainDoubt is the s.d. of a fixed pattern that is never taken for detail.
	gainDoubt = 0.01
)

// gradient is the change of log light in a degree, rightward and upward.
type gradient struct{ x, y float64 }

// texture measures how log light varies over the eye.
type texture struct {
	views      float64
	roughness  float64 // variance of a pixel about the mean of its neighbours
	slope      gradient
	xx, xy, yy float64  // the structure tensor
	normal     gradient // the unit vector across the grain, in which gradients are steepest

	across, along float64 // mean size of the gradients across and along the grain
	detailed      float64 // how many sites have detail along the grain
	settled       [photodiode.SiteCount]gradient
}

// observe takes a view with and without its gains corrected, and the variance of its noise.
func (t *texture) observe(log, raw *image, missing photodiode.Set, noise float64, gains *gains) {
	const sites = photodiode.SiteCount
	var gradients, rawGradients [sites]gradient
	var rough, xx, xy, yy float64
	var slope gradient
	for i := range gradients {
		g, bump := fitPlane(log, &photodiode.Sites[i])
		gradients[i], rough = g, rough+math.Abs(bump)
		rawGradients[i], _ = fitPlane(raw, &photodiode.Sites[i])
		slope = gradient{slope.x + g.x/sites, slope.y + g.y/sites}
		xx, xy, yy = xx+g.x*g.x, xy+g.x*g.y, yy+g.y*g.y
	}
	if t.views++; t.views == 1 {
		t.settled = rawGradients
	}
	rate := max(sceneRate, 1/t.views)
	t.roughness += rate * (square(absToSD*rough/sites) - t.roughness)
	t.slope = gradient{t.slope.x + rate*(slope.x-t.slope.x), t.slope.y + rate*(slope.y-t.slope.y)}
	t.xx, t.xy, t.yy = t.xx+rate*(xx-t.xx), t.xy+rate*(xy-t.xy), t.yy+rate*(yy-t.yy)
	t.normal.y, t.normal.x = math.Sincos(math.Atan2(2*t.xy, t.xx-t.yy) / 2)
	t.observeGrain(&gradients, &rawGradients, missing, noise+minNoise*minNoise, rate, gains)
}

func (t *texture) observeGrain(gradients, raw *[photodiode.SiteCount]gradient, missing photodiode.Set, noise, rate float64, gains *gains) {
	floor := grainSDs * gradientSD(noise+gains.meanVariance)
	// A change is free of the gains, so it shows much fainter detail than a still view can.
	changeFloor := detailSDs * gradientSD(noise)
	stillFloor := changeFloor + detailSDs*gradientSD(gains.doubt+gainDoubt*gainDoubt)
	var sumAcross, sumAlong, detailed float64
	for i, g := range gradients {
		if missing&rings[i] != 0 {
			continue
		}
		settled := &t.settled[i]
		change := gradient{raw[i].x - settled.x, raw[i].y - settled.y}
		*settled = gradient{settled.x + settleRate*change.x, settled.y + settleRate*change.y}
		across, along := t.split(g)
		changeAcross, changeAlong := t.split(change)
		sumAcross, sumAlong = sumAcross+max(across-floor, 0), sumAlong+max(along-floor, 0)
		if along > stillFloor+latticeLeak*across || changeAlong > changeFloor+latticeLeak*changeAcross+rollLeak*across {
			detailed++
		}
	}
	least := floor / 100 // so that a view with no gradients has no grain
	t.across += rate * (sumAcross/photodiode.SiteCount + least - t.across)
	t.along += rate * (sumAlong/photodiode.SiteCount + least - t.along)
	t.detailed += rate * (detailed - t.detailed)
}

// split returns the size of a gradient across and along the grain.
func (t *texture) split(g gradient) (across, along float64) {
	return math.Abs(g.x*t.normal.x + g.y*t.normal.y), math.Abs(g.y*t.normal.x - g.x*t.normal.y)
}

// fitPlane returns the gradient of a site's neighbours, and its pixel's height above their mean.
func fitPlane(log *image, site *photodiode.Site) (g gradient, bump float64) {
	n := &site.Neighbours
	around := log[n[0]] + log[n[1]] + log[n[2]] + log[n[3]] + log[n[4]] + log[n[5]]
	return gradient{site.RightPerDeg(log), site.UpPerDeg(log)}, log[site.Pixel] - around*(1.0/6)
}

// gradientSD returns the s.d. that independent errors of this variance give fitPlane's gradient.
func gradientSD(variance float64) float64 { return math.Sqrt(variance/3) / photodiode.SpacingDeg }
