package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/figure"
	"github.com/ommatid/ommatid/photodiode"
)

// patchSites are the sizes of the hexagons around the centre site.
var patchSites = [...]float64{1, 7, 19, 37}

// poolingRules combine the sites' estimates, given the size of each one's spatial derivative.
var poolingRules = [...]struct {
	name    string
	combine func(dps, gradients []float64) float64
}{
	{"mean", func(dps, _ []float64) float64 { return stat.Mean(dps, nil) }},
	{"weighted by gradient", stat.Mean},
	{"median", func(dps, _ []float64) float64 {
		var buffer [photodiode.SiteCount]float64
		sorted := append(buffer[:0], dps...)
		slices.Sort(sorted)
		return (sorted[len(dps)/2] + sorted[(len(dps)-1)/2]) / 2
	}},
}

func sitePlace(site int) photodiode.Point { return photodiode.Centres[photodiode.Sites[site].Pixel] }

// sitesOutward lists the sites by their distance from the centre.
func sitesOutward() []int {
	sites := make([]int, photodiode.SiteCount)
	for i := range sites {
		sites[i] = i
	}
	distance := func(site int) float64 { return math.Round(100 * sitePlace(site).DistanceDeg(photodiode.Point{})) }
	slices.SortStableFunc(sites, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
	return sites
}

// pooling compares ways to combine the local estimates into one.
type pooling struct {
	survey         *survey
	outward        []int
	dps, gradients []float64
	scores         [len(poolingRules)][len(patchSites)]scores
	fitted         scores
}

func newPooling(s *survey) *pooling { return &pooling{survey: s, outward: sitesOutward()} }

func (p *pooling) add(f *frame) {
	if !f.every(10) {
		return
	}
	model := p.survey.heldOut[f.quarter]
	if e := model.Pooled().Update(&f.Features); e.Valid[gyro.Yaw] {
		p.fitted[f.quarter].Add(e.Rates[gyro.Yaw], f.yawDPS)
	}
	p.dps, p.gradients = p.dps[:0], p.gradients[:0]
	for i, site := range p.outward {
		if f.ValidSites.Has(site) {
			p.dps = append(p.dps, model.Local().At(&f.Features, site))
			p.gradients = append(p.gradients, math.Abs(f.RightPerDeg[site])+math.SmallestNonzeroFloat32)
		}
		if patch := slices.Index(patchSites[:], float64(i+1)); patch >= 0 && len(p.dps) > 0 {
			for r, rule := range poolingRules {
				p.scores[r][patch][f.quarter].Add(rule.combine(p.dps, p.gradients), f.yawDPS)
			}
		}
	}
}

// rescaled returns the scores that follow if each quarter's estimates are given
// the gain that suits the other three, and the gain that suits them all.
func (s *scores) rescaled() (scaled *scores, gain float64) {
	squaredEstimate := func(p part) float64 {
		sums := s.of(p)
		return sums.SquaredError + 2*sums.Product - sums.SquaredTruth
	}
	bestGain := func(p part) float64 { return s.of(p).Product / squaredEstimate(p) }
	scaled = new(scores)
	for q, sums := range s {
		gain := bestGain(without(q))
		sums.Estimate, sums.Product = gain*sums.Estimate, gain*sums.Product
		sums.SquaredError = gain*gain*squaredEstimate(only(q)) - 2*sums.Product + sums.SquaredTruth
		scaled[q] = sums
	}
	return scaled, bestGain(whole)
}

func (p *pooling) section(sum *summary) figure.Section {
	const all = len(patchSites) - 1
	fitted := p.fitted.skill()
	table := [][]string{{"Rule, for all sites", "Gain it needs", "Skill"}, {"fitted weights (pooled)", "", fitted.String()}}
	sum.BestPooling, sum.BestPoolingSkill = "fitted weights", number(fitted.value)
	var series []figure.Series
	for r, rule := range poolingRules {
		series = append(series, curve(rule.name, r, patchSites[:], func(patch int) measured {
			scaled, _ := p.scores[r][patch].rescaled()
			return scaled.skill()
		}))
		scaled, gain := p.scores[r][all].rescaled()
		table = append(table, []string{rule.name, number(gain).String(), scaled.skill().String()})
		if skill := number(series[r].Y[all]); skill > sum.BestPoolingSkill {
			sum.BestPooling, sum.BestPoolingSkill = rule.name, skill
		}
	}
	return figure.Section{
		Title: "Pooling the sites",
		Paragraphs: []string{fmt.Sprintf("Each site's estimate is shrunk toward zero to guard against its own noise, so a pool of them needs a gain above 1. "+
			"The best of these rules is “%s”, with a skill of %v. The paper leaves pooling for later.", sum.BestPooling, sum.BestPoolingSkill)},
		Table: table,
		Figures: []figure.Figure{{
			Name: "pooling", Caption: "Hexagons of sites around the centre, each rule with a fitted gain; and the pooled estimator's weights, averaged over the four fits.",
			Panels: []figure.Panel{
				{
					Title: "Skill against size", X: figure.Axis{Label: "Sites"}, Y: figure.Axis{Label: skillLabel},
					Series: append(series, reference("fitted weights", fitted.value, patchSites[:])),
				},
				{Title: "Fitted weights", X: figure.Axis{Label: "Right (deg)"}, Y: figure.Axis{Label: "Up (deg)"}, Map: p.weights()},
			},
		}},
	}
}

// weights lays the sites out like bricks on end: each is one column wide and two half-rows high.
func (p *pooling) weights() *figure.Map {
	const columns, halfRows, columnDeg = 7, 14, photodiode.SpacingDeg * 0.8660254
	xEdges := floats.Span(make([]float64, columns+1), -columns*columnDeg/2, columns*columnDeg/2)
	yEdges := floats.Span(make([]float64, halfRows+1), -halfRows*photodiode.SpacingDeg/4, halfRows*photodiode.SpacingDeg/4)
	return figure.NewMap("Weight", xEdges, yEdges, func(i, j int) float64 {
		cell := photodiode.Point{RightDeg: (xEdges[i] + xEdges[i+1]) / 2, UpDeg: (yEdges[j] + yEdges[j+1]) / 2}
		for site := range photodiode.SiteCount {
			if sitePlace(site).DistanceDeg(cell) < photodiode.SpacingDeg/2 {
				var weight float64
				for _, model := range p.survey.heldOut {
					weight += model.PooledWeights[site] / quarters
				}
				return weight
			}
		}
		return math.NaN()
	})
}
