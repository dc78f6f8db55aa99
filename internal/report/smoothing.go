package report

import (
	"fmt"
	"math"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/figure"
)

const contrastClasses = 4

// contrast is the s.d. of log light across the eye.
func contrast(f *estimate.Features) float64 {
	var m moments
	for pixel, log := range &f.Log {
		if !f.Unusable.Has(pixel) {
			m.add(log)
		}
	}
	return m.sd()
}

// smoothing sweeps tau on the light as it was recorded, keeping frames of different contrast apart.
type smoothing struct {
	survey    *survey
	excerpt   excerpt
	bank      filterBank
	logEdges  []float64
	contrasts [contrastClasses]moments
	sweeps    [contrastClasses]sweep
}

func newSmoothing(s *survey) *smoothing {
	return &smoothing{survey: s, logEdges: s.contrast.gaussianEdges(contrastClasses)}
}

func (s *smoothing) add(f *frame) {
	if !f.sampled {
		return
	}
	c := contrast(&f.Features)
	class := classOf(math.Log(c), s.logEdges)
	if f.usable() {
		s.contrasts[class].add(c)
	}
	s.bank.add(&s.sweeps[class], f, s.excerpt.of(f))
}

// all returns the sweep over every contrast.
func (s *smoothing) all() *sweep {
	all := new(sweep)
	for class := range s.sweeps {
		for i := range all {
			all[i].merge(&s.sweeps[class][i])
		}
	}
	return all
}

func (s *smoothing) section(sum *summary) figure.Section {
	scores := s.all().heldOut()
	tauMs, skill := scores.best()
	sum.BestTauMs = number(tauMs.value)
	finding := fmt.Sprintf("The best tau is %v ms, with a skill of %v.", tauMs, skill)
	if tauMs.value == tausMs[0] || tauMs.value == tausMs[len(tausMs)-1] {
		finding += " That is the end of the sweep, so the true optimum may lie beyond it."
	}
	return figure.Section{
		Title: "Smoothing",
		Paragraphs: []string{"Smoothing averages out noise, and delays the estimate. The local map is fitted and scored anew for each time constant tau, at every site, on " +
			s.survey.sample() + ". " + finding + " The paper found about 10 ms."},
		Figures: []figure.Figure{{
			Name: "tau", Caption: "The sweep of tau, from note 24 of Sinha et al.",
			Panels: []figure.Panel{{
				Title: "Skill of the local estimator", X: figure.Axis{Label: tauLabel, Log: true}, Y: figure.Axis{Label: skillLabel},
				Series: []figure.Series{scores.curve("", 0)},
			}},
		}},
	}
}

func (s *smoothing) contrastSection(sum *summary) figure.Section {
	const label = "Contrast (s.d. of ln I)"
	classes := conditions{axis: figure.Axis{Label: label}}
	for class, contrast := range s.contrasts {
		if contrast.count > 0 {
			classes.values, classes.sweeps = append(classes.values, contrast.mean()), append(classes.sweeps, &s.sweeps[class])
		}
	}
	name := func(contrast float64) string { return fmt.Sprintf("%.2f", contrast) }
	results, panels := classes.summarise(name)
	sum.ByContrast = results
	return figure.Section{
		Title: "Contrast",
		Paragraphs: []string{"The same sweep, with the frames sorted into classes by the contrast across the eye, and a map for each class. " +
			"A crossover that stays put means that a fixed noise sets it. One that rises with contrast means that the scene itself is the noise."},
		Table:   conditionTable(label, results, name),
		Figures: []figure.Figure{{Name: "contrast", Caption: "By contrast. " + conditionsCaption(), Panels: panels}},
	}
}
