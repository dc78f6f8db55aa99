package report

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/figure"
)

// kernelTerms are the lengths at which the Volterra series is cut short.
var kernelTerms = [...]int{estimate.FirstNeighbourTerms, estimate.SecondNeighbourTerms, estimate.ThreePointTerms}

// kernels measures what each of Fitzgerald et al.'s kernels adds.
type kernels struct {
	survey *survey
	series estimate.VolterraSeries
	scores [len(kernelTerms)]scores
}

func (k *kernels) add(f *frame) {
	if k.series.Observe(&f.Features); !f.every(8) {
		return
	}
	if terms, ok := k.series.Terms(); ok {
		for i, weights := range k.survey.heldOut[f.quarter].truncated {
			k.scores[i][f.quarter].Add(floats.Dot(weights, terms[:len(weights)]), f.yawDPS)
		}
	}
}

func (k *kernels) section(sum *summary) figure.Section {
	names := []string{"first neighbours", "+ second neighbours", "+ three-point"}
	gained := func(i int) measured { return k.scores[i+1].percentBelow(&k.scores[i]) }
	third := gained(1)
	sum.ThirdOrderGainPercent = number(third.value)
	verdict := "cannot be told from zero"
	if third.distinct() && third.value > 0 {
		verdict = "is more than the quarters' scatter explains"
	} else if third.distinct() {
		verdict = "is a loss: there is too little here to fit so many terms"
	}
	return figure.Section{
		Title: "What the third order adds",
		Paragraphs: []string{fmt.Sprintf("Fitzgerald et al. expand the optimal estimator in products of the receptors' voltages. "+
			"The three-point term is of use only where light and dark are not alike. "+
			"Here the series is fitted three times, with one more kernel each time. In held-out error, second neighbours gain %v%%. "+
			"The three-point kernel gains a further %v%%, which %s.", gained(0), third, verdict)},
		Figures: []figure.Figure{{
			Name: "volterra", Caption: "The volterra estimator, as its kernels are added: the counterpart of Fig. S1 C of Fitzgerald et al.",
			Panels: []figure.Panel{
				{
					Title: "Skill", X: figure.Axis{Label: "Kernels", Names: names}, Y: figure.Axis{Label: skillLabel},
					Series: []figure.Series{curve("", 0, counting(len(names)), func(i int) measured { return k.scores[i].skill() })},
				},
				{
					Title: "What each step gains", X: figure.Axis{Label: "Kernel", Names: names[1:]}, Y: figure.Axis{Label: "Fall in mean square error (%)"},
					Series: []figure.Series{unjoined(curve("", 0, counting(len(names)-1), gained)), reference("", 0, []float64{-0.5, 1.5})},
				},
			},
		}},
	}
}
