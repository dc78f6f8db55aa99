package report

import (
	"fmt"

	"github.com/ommatid/ommatid/internal/figure"
	"github.com/ommatid/ommatid/photodiode"
)

// light is Sinha et al.'s Fig. 3: the statistics of log intensity and its derivatives.
type light struct {
	log, right, change *distribution
	tauMs              float64
}

func newLight(s *survey) *light {
	var widest float64
	for _, w := range s.walks {
		if w.log.count > 0 {
			widest = max(widest, w.log.sd())
		}
	}
	return &light{newDistribution(0, 5*widest), newDistribution(0, 8*s.right.rms()), newDistribution(0, 8*s.change.rms()), s.settings.TauMs}
}

func (l *light) add(f *frame) {
	if !f.every(3) {
		return
	}
	typical := f.walk.log.mean()
	for pixel, log := range &f.Log {
		if !f.Unusable.Has(pixel) {
			l.log.add(f.quarter, log-typical)
		}
	}
	for site := range photodiode.SiteCount {
		if f.ValidSites.Has(site) {
			l.right.add(f.quarter, f.RightPerDeg[site])
			l.change.add(f.quarter, f.TimePerS[site])
		}
	}
}

func (l *light) section(sum *summary) figure.Section {
	sum.LogIntensity, sum.SpatialDerivative, sum.TimeDerivative = shapeOf(l.log.moments), shapeOf(l.right.moments), shapeOf(l.change.moments)
	row := func(name string, s shape) []string {
		return []string{name, s.SD.String(), s.Skewness.rounded(2), s.ExcessKurtosis.rounded(1)}
	}
	return figure.Section{
		Title: "Light",
		Paragraphs: []string{fmt.Sprintf("Intensity is relative to each input's geometric mean, I₀. The derivatives are those that the estimators use: "+
			"rightward from a site's neighbours, and in time, after smoothing with a tau of %g ms. "+
			"The paper found skewed distributions with roughly exponential tails, which are straight on these axes and have an excess kurtosis near 3.", l.tauMs)},
		Table: [][]string{
			{"Quantity", "S.d.", "Skewness", "Excess kurtosis"},
			row("ln I", sum.LogIntensity), row(rightLabel, sum.SpatialDerivative), row(changeLabel, sum.TimeDerivative),
		},
		Figures: []figure.Figure{{
			Name: "fig3-light", Caption: "Fig. 3 of Sinha et al., over all pixels and sites.",
			Panels: []figure.Panel{
				l.log.panel("Log intensity", "ln (I / I₀)"), l.right.panel("In space", rightLabel), l.change.panel("In time", changeLabel),
			},
		}},
	}
}
