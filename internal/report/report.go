// Package report analyses walks as Sinha et al. and Fitzgerald et al. do.
//
// It reads the walks twice, in flat memory. The first pass is a survey, which
// finds their scales and fits a model without each quarter of them. The second
// feeds the studies, each of which then writes its sections of the page.
package report

import (
	"fmt"
	"slices"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/figure"
)

// Options are the choices of a report.
type Options struct {
	Settings estimate.Settings
	// FluxesPerS are the photon rates, for one receptor at a walk's typical light, whose noise is added back.
	FluxesPerS []float64
}

const minFluxPerS, maxFluxPerS, maxFluxes = 100, 1e12, 12

// Validate reports a choice out of range.
func (o Options) Validate() error {
	if len(o.FluxesPerS) == 0 || len(o.FluxesPerS) > maxFluxes {
		return fmt.Errorf("choose from 1 to %d fluxes, not %d", maxFluxes, len(o.FluxesPerS))
	}
	for _, flux := range o.FluxesPerS {
		if !(flux >= minFluxPerS && flux <= maxFluxPerS) {
			return fmt.Errorf("a flux of %g photons/s is outside %d to %g", flux, minFluxPerS, maxFluxPerS)
		}
	}
	return o.Settings.Validate()
}

// Analyse reports on the named inputs together.
func Analyse(names []string, open Opener, options Options) (*figure.Page, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	s, err := newSurvey(names, open, options.Settings)
	if err != nil {
		return nil, err
	}
	var (
		ranking   = newRanking(s)
		photons   = newPhotons(s, slices.Compact(slices.Sorted(slices.Values(options.FluxesPerS))))
		smoothing = newSmoothing(s)
		motion    = newMotion(s)
		light     = newLight(s)
		local     = new(mapStats)
		curvature = newCurvature(s)
		pitch     = newPitch(s)
		pooling   = newPooling(s)
		kernels   = &kernels{survey: s}
	)
	err = s.replay(open, slices.Concat(ranking.lanes(), photons.lanes(), []lane{
		smoothing.add, motion.add, light.add, local.addFrame, curvature.add, pitch.add, pooling.add, kernels.add,
	}))
	if err != nil {
		return nil, err
	}

	sum := newSummary(s)
	sections := []figure.Section{
		motion.section(sum),
		light.section(sum),
		mapSection(local, s, sum),
		ranking.section(sum),
		ranking.snrSection(sum),
		smoothing.section(sum),
		curvature.section(sum),
		pitch.section(ranking, sum),
		photons.section(smoothing, sum),
		smoothing.contrastSection(sum),
		asymmetrySection(local, sum),
		pooling.section(sum),
		kernels.section(sum),
		s.section(),
	}
	return sum.page(sections)
}
