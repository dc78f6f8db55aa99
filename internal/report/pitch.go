package report

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/estimate/score"
	"github.com/ommatid/ommatid/internal/figure"
)

const pitchClasses = 5

// pitchEdgesDPS would share a Gaussian pitch rate's sizes equally among the classes.
func pitchEdgesDPS(s *survey) []float64 {
	return moments{count: s.pitch.count, squares: s.pitch.squares}.gaussianEdges(2 * pitchClasses)[pitchClasses:]
}

// pitch measures what motion across the estimator's axis costs it.
type pitch struct {
	survey   *survey
	edgesDPS []float64
	sizesDPS [pitchClasses]moments
	// The corrected map is told the pitch rate, and takes its part out of the time derivative.
	plain, corrected mapStats
	scratch          estimate.Features
}

func newPitch(s *survey) *pitch { return &pitch{survey: s, edgesDPS: pitchEdgesDPS(s)} }

func (p *pitch) add(f *frame) {
	if !f.every(4) || math.IsNaN(f.pitchDPS) {
		return
	}
	p.sizesDPS[classOf(math.Abs(f.pitchDPS), p.edgesDPS)].add(math.Abs(f.pitchDPS))
	p.scratch.ValidSites, p.scratch.RightPerDeg = f.ValidSites, f.RightPerDeg
	for site, perS := range &f.TimePerS {
		p.scratch.TimePerS[site] = perS + f.pitchDPS*f.UpPerDeg(site)
	}
	p.plain.addFrame(f)
	p.corrected.add(f.quarter, &p.scratch, f.yawDPS)
}

func (p *pitch) section(r *ranking, sum *summary) figure.Section {
	section := figure.Section{Title: "The cost of pitch"}
	sum.PitchSDDPS, sum.PitchCostPercent = number(p.survey.pitch.sd()), number(math.NaN())
	if !(p.survey.pitch.rms() >= score.RestDPS) {
		section.Paragraphs = []string{"The gyro shows no pitch motion, so its cost cannot be measured."}
		return section
	}
	plain, corrected := p.plain.heldOut(), p.corrected.heldOut()
	cost := corrected.percentBelow(plain)
	sum.PitchCostPercent = number(cost.value)

	var sizesDPS []float64
	for _, sizes := range p.sizesDPS {
		sizesDPS = append(sizesDPS, sizes.mean())
	}
	var all []figure.Series
	series := func(e *entrant) figure.Series {
		return curve(e.Name, e.colour, sizesDPS, func(class int) measured { return e.scoresWithPitch[class].skill() })
	}
	for _, e := range r.ranked() {
		relative := bare(series(e))
		floats.Scale(1/relative.Y[0], relative.Y)
		all = append(all, relative)
	}
	local, pitchAxis := series(r.find("local")), figure.Axis{Label: "Size of the pitch rate (deg/s)"}
	section.Paragraphs = []string{fmt.Sprintf("Pitch changes the light too, and an estimator of yaw takes that as noise. The pitch rate has a standard deviation of %v deg/s. "+
		"The local estimator's skill is %v when pitch is slowest, and %v when it is fastest. "+
		"If it is told the pitch rate, and takes that times the vertical gradient out of the time derivative, its error over all sites falls by %v%%. "+
		"The paper calls this source of noise significant, and gives no figure.", sum.PitchSDDPS, number(local.Y[0]), number(local.Y[pitchClasses-1]), cost)}
	section.Figures = []figure.Figure{{
		Name: "pitch", Caption: "Skill for yaw, with the frames sorted into classes by their pitch rate.",
		Panels: []figure.Panel{
			{Title: "The local estimator", X: pitchAxis, Y: figure.Axis{Label: skillLabel}, Series: []figure.Series{local}},
			{Title: "Every estimator", X: pitchAxis, Y: figure.Axis{Label: "Skill, over that at the slowest pitch"}, Series: all},
		},
	}}
	return section
}
