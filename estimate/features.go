package estimate

import (
	"fmt"
	"math"
	"time"

	"github.com/ommatid/ommatid/photodiode"
)

// Settings are the choices that shape the features. A model holds those it was fitted with.
type Settings struct {
	// TauMs is the time constant of the causal exponential smoothing.
	TauMs float64 `json:"tau_ms"`
}

// DefaultSettings has the time constant that Sinha et al. found best.
var DefaultSettings = Settings{TauMs: 10}

// Validate reports a setting out of range.
func (s Settings) Validate() error {
	if !(s.TauMs >= 0.1 && s.TauMs <= 1000) {
		return fmt.Errorf("tau of %g ms is outside 0.1 to 1000", s.TauMs)
	}
	return nil
}

// Features is what estimators see of one frame.
type Features struct {
	// ElapsedS is the measured time since the frame before, and 0 for the first.
	ElapsedS float64
	// Gap is true for the first frame, and for one that follows lost frames.
	Gap bool

	// Log is the natural log of each pixel's light, unsmoothed. It is
	// meaningless for the Unusable pixels: those that are bad or have no light.
	Log      [photodiode.Pixels]float64
	Unusable photodiode.Set
	// Restarted pixels have no usable history, so their filters begin again.
	Restarted photodiode.Set
	// Smooth is the smoothed log light, half a frame ago like the derivatives.
	Smooth [photodiode.Pixels]float64
	// ChangePerS is the time derivative of Smooth.
	ChangePerS [photodiode.Pixels]float64

	// The derivatives of Smooth at each site: rightward and in time.
	RightPerDeg, TimePerS [photodiode.SiteCount]float64
	// ValidSites are those whose seven pixels have been usable for the whole
	// warm-up. It is empty in darkness and before a flat field.
	ValidSites photodiode.Set
}

// UpPerDeg returns the upward derivative of Smooth at a site. No estimator needs it at every frame.
func (f *Features) UpPerDeg(site int) float64 { return photodiode.Sites[site].UpPerDeg(&f.Smooth) }

const (
	// warmUpTaus is how long a restarted filter needs to forget its start.
	warmUpTaus = 3
	// Light outside 2^-300 to 2^300 is no measurement. As bits, one comparison
	// also finds zero, negative numbers and NaN.
	minLightBits, maxLightBits = (1023 - 300) << 52, (1023 + 300) << 52
)

// Extractor computes the features of a stream of images.
type Extractor struct {
	features Features
	periodS  float64
	weight   float64 // of the newest frame in the smoothing
	warmUp   int32   // frames

	started  bool
	seq      uint64
	trigger  time.Duration
	smoothed [photodiode.Pixels]float64
	cold     photodiode.Set // pixels still warming up
	waiting  [photodiode.Pixels]int32
	view     viewMonitor
}

// NewExtractor returns an extractor for frames that come at rateHz.
func NewExtractor(settings Settings, rateHz float64) *Extractor {
	tauFrames := settings.TauMs / 1000 * rateHz
	return &Extractor{
		periodS: 1 / rateHz,
		weight:  -math.Expm1(-1 / tauFrames),
		warmUp:  int32(math.Ceil(warmUpTaus * tauFrames)),
	}
}

// Update takes the next image. The result is reused by the next call.
func (e *Extractor) Update(seq uint64, trigger time.Duration, image *photodiode.Image) *Features {
	f := &e.features
	f.Gap = !e.started || seq != e.seq+1
	if e.started {
		f.ElapsedS = float64(trigger-e.trigger) * 1e-9
	}
	e.started, e.seq, e.trigger = true, seq, trigger

	// A pixel's filter restarts on the frame after its last unusable one too.
	restart := f.Unusable
	e.takeLogs(image)
	restart |= f.Unusable
	if f.Gap {
		restart = photodiode.AllPixels
	}
	if !e.view.update(&f.Log, f.Unusable, restart) {
		restart = photodiode.AllPixels
	}
	f.Restarted = restart
	e.warm(restart)
	e.differentiate()
	return f
}

// Follow takes the place of Update for an extractor that filters another's Log
// again, with its own settings.
func (e *Extractor) Follow(other *Features) *Features {
	f := &e.features
	f.ElapsedS, f.Gap = other.ElapsedS, other.Gap
	f.Log, f.Unusable, f.Restarted = other.Log, other.Unusable, other.Restarted
	e.warm(f.Restarted)
	e.differentiate()
	return f
}

func (e *Extractor) takeLogs(image *photodiode.Image) {
	f := &e.features
	unusable := image.Bad
	for i := range photodiode.Pixels {
		if light := math.Float64bits(image.Light[i]); light-minLightBits < maxLightBits-minLightBits {
			f.Log[i] = fastLog(light)
		} else {
			unusable |= 1 << i
		}
	}
	f.Unusable = unusable
}

// sitePixels holds the seven pixels of each site.
var sitePixels = func() (sets [photodiode.SiteCount]photodiode.Set) {
	for s, site := range photodiode.Sites {
		sets[s] = 1 << site.Pixel
		for _, neighbour := range site.Neighbours {
			sets[s] |= 1 << neighbour
		}
	}
	return sets
}()

// allSites is the set of every site.
const allSites photodiode.Set = 1<<photodiode.SiteCount - 1

// warm restarts the given pixels' filters, and works out which sites are ready.
func (e *Extractor) warm(restart photodiode.Set) {
	f := &e.features
	f.ValidSites = allSites
	if e.cold |= restart; e.cold == 0 {
		return
	}
	for i := range photodiode.Pixels {
		if restart.Has(i) {
			e.smoothed[i], e.waiting[i] = f.Log[i], e.warmUp
		} else if e.waiting[i] = max(e.waiting[i]-1, 0); e.waiting[i] == 0 {
			e.cold &^= 1 << i
		}
	}
	for s, pixels := range sitePixels {
		if pixels&e.cold != 0 {
			f.ValidSites &^= 1 << s
		}
	}
}

// differentiate smooths each pixel, then fits a plane to each site's neighbours.
func (e *Extractor) differentiate() {
	f := &e.features
	// Stamps closer than half a period are rounding in a table, not a measurement.
	perS, weight := 1/max(f.ElapsedS, e.periodS/2), e.weight
	for i := range photodiode.Pixels {
		before := e.smoothed[i]
		step := weight * (f.Log[i] - before)
		e.smoothed[i], f.Smooth[i], f.ChangePerS[i] = before+step, before+step/2, step*perS
	}
	for s := range photodiode.Sites {
		site := &photodiode.Sites[s]
		f.RightPerDeg[s] = site.RightPerDeg(&f.Smooth)
		f.TimePerS[s] = f.ChangePerS[site.Pixel]
	}
}
