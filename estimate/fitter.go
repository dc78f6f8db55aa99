package estimate

import (
	"fmt"
	"math"

	"github.com/ommatid/ommatid/photodiode"
)

const (
	// A fit needs this much usable data, with this s.d. of yaw rate.
	minFitS, minFitYawDPS = 4, 5
	// Frames closer together than this add little to a regression but its cost.
	regressionStepS = 0.01
	// maxKept bounds the frames kept for the pooled weights.
	maxKept = 1 << 15
	// Neighbouring sites say nearly the same, so their weights need holding together.
	pooledRidge = 0.1
	// So do neighbouring lags, above all at low frame rates.
	volterraRidge = 0.003
)

// Fitter makes a Model in one pass over any number of walks, in bounded memory.
type Fitter struct {
	settings Settings
	local    LocalStats

	frames, seconds   float64
	sumDPS, sumSquare float64

	sinceRegressionS float64
	correlator       *LeastSquares
	volterra         *LeastSquares
	series           VolterraSeries

	// The pooled weights depend on the finished map, so an even sample of the
	// frames waits for it: one of every keepEvery that are offered.
	kept               []keptFrame
	offered, keepEvery int
}

type keptFrame struct {
	cells  [photodiode.SiteCount]int16 // or notValid
	yawDPS float64
}

const notValid = -1

// NewFitter returns a fitter for features extracted with these settings.
func NewFitter(settings Settings) *Fitter {
	return &Fitter{settings: settings, correlator: NewLeastSquares(1), volterra: NewLeastSquares(ThreePointTerms), keepEvery: 1}
}

// Settings returns those that the features must be extracted with.
func (t *Fitter) Settings() Settings { return t.settings }

// Add takes a frame and its true yaw rate. Sites that are not valid are left out.
func (t *Fitter) Add(f *Features, yawDPS float64) {
	if t.series.Observe(f); f.ValidSites == 0 {
		return
	}
	t.local.Add(f, yawDPS)
	t.frames++
	t.seconds += f.ElapsedS
	t.sumDPS += yawDPS
	t.sumSquare += yawDPS * yawDPS

	if t.sinceRegressionS += f.ElapsedS; t.sinceRegressionS < regressionStepS {
		return
	}
	t.sinceRegressionS = 0
	if product, _, ok := siteMeans(f); ok {
		t.correlator.Add([]float64{product}, yawDPS)
		t.keep(f, yawDPS)
	}
	if terms, ok := t.series.Terms(); ok {
		t.volterra.Add(terms, yawDPS)
	}
}

// Skip takes the place of Add for frames that are left out, so that no kernel spans them.
func (t *Fitter) Skip() { t.series.past.forget() }

// Merge adds the frames of a fitter with the same settings.
func (t *Fitter) Merge(other *Fitter) {
	t.local.Merge(&other.local)
	t.frames, t.seconds = t.frames+other.frames, t.seconds+other.seconds
	t.sumDPS, t.sumSquare = t.sumDPS+other.sumDPS, t.sumSquare+other.sumSquare
	t.correlator.Merge(other.correlator)
	t.volterra.Merge(other.volterra)
	for t.keepEvery < other.keepEvery {
		t.thin()
	}
	for i := 0; i < len(other.kept); i += t.keepEvery / other.keepEvery {
		t.kept = append(t.kept, other.kept[i])
	}
}

// thin drops every other kept frame.
func (t *Fitter) thin() {
	for i := range len(t.kept) / 2 {
		t.kept[i] = t.kept[2*i]
	}
	t.kept, t.keepEvery = t.kept[:len(t.kept)/2], 2*t.keepEvery
}

func (t *Fitter) keep(f *Features, yawDPS float64) {
	if len(t.kept) >= maxKept {
		t.thin()
	}
	if t.offered++; t.offered%t.keepEvery != 0 {
		return
	}
	frame := keptFrame{yawDPS: yawDPS}
	for site := range frame.cells {
		frame.cells[site] = notValid
		if f.ValidSites.Has(site) {
			frame.cells[site] = int16(cell(f, site))
		}
	}
	t.kept = append(t.kept, frame)
}

// Model fits the estimators, or says why the data cannot.
func (t *Fitter) Model() (*Model, error) {
	if t.seconds < minFitS {
		return nil, fmt.Errorf("too little data: %.1f s have both a usable image and a yaw rate, and a fit needs %d s", t.seconds, minFitS)
	}
	mean := t.sumDPS / t.frames
	if sd := math.Sqrt(max(t.sumSquare/t.frames-mean*mean, 0)); sd < minFitYawDPS {
		return nil, fmt.Errorf("no motion: the yaw rate's s.d. is %.1f deg/s, and a fit needs %d", sd, minFitYawDPS)
	}
	if len(t.kept) == 0 {
		return nil, fmt.Errorf("too few working pixels: a fit needs %d that work together with all six of their neighbours", minSites)
	}
	gain, err := t.correlator.Solve(1, 0)
	if err != nil {
		return nil, fmt.Errorf("no motion in the images: %w", err)
	}
	local := t.local.Map()
	weights, err := t.pooledWeights(local)
	if err != nil {
		return nil, fmt.Errorf("pooled: %w", err)
	}
	kernels, err := t.VolterraWeights(ThreePointTerms)
	if err != nil {
		return nil, fmt.Errorf("volterra: %w", err)
	}
	return &Model{
		Settings:           t.settings,
		FittedS:            t.seconds,
		CorrelatorGainDeg2: gain[0],
		PooledWeights:      weights,
		VolterraWeightsDPS: kernels,
		LocalMapDPS:        local[:],
	}, nil
}

// VolterraWeights fits so many terms of the Volterra series, without the rest.
func (t *Fitter) VolterraWeights(terms int) ([]float64, error) {
	return t.volterra.Solve(terms, volterraRidge)
}

// pooledWeights stands the mean of the valid sites in for the others, so that a
// rig with a dead pixel can still be fitted.
func (t *Fitter) pooledWeights(local *LocalMap) ([]float64, error) {
	fit := NewLeastSquares(photodiode.SiteCount)
	var rates [photodiode.SiteCount]float64
	for i := range t.kept {
		frame := &t.kept[i]
		var sum, valid float64
		for site, cell := range frame.cells {
			if cell != notValid {
				rates[site] = local[cell]
				sum, valid = sum+rates[site], valid+1
			}
		}
		for site, cell := range frame.cells {
			if cell == notValid {
				rates[site] = sum / valid
			}
		}
		fit.Add(rates[:], frame.yawDPS)
	}
	return fit.Solve(photodiode.SiteCount, pooledRidge)
}
