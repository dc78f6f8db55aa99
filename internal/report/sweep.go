package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/figure"
)

var tausMs = [...]float64{1, 2, 4, 7, 10, 14, 20, 32, 56, 100}

// crossoverTauMs is the tau of the maps whose crossovers are compared. Smoothing moves the crossover too.
const crossoverTauMs = 10

// sweep holds the local estimator's statistics for each tau.
type sweep [len(tausMs)]mapStats

// filterBank smooths one stream of log light with each tau.
type filterBank struct {
	walk       *walk
	extractors [len(tausMs)]*estimate.Extractor
}

// add filters the log light of features, which stands for the frame's own, and
// gives every third frame to a sweep.
func (b *filterBank) add(s *sweep, f *frame, features *estimate.Features) {
	if b.walk != f.walk {
		b.walk = f.walk
		for i, tauMs := range tausMs {
			b.extractors[i] = estimate.NewExtractor(estimate.Settings{TauMs: tauMs}, f.walk.rateHz)
		}
	}
	for i, extractor := range b.extractors {
		if smoothed := extractor.Follow(features); f.index%3 == 0 && !math.IsNaN(f.yawDPS) {
			s[i].add(f.quarter, smoothed, f.yawDPS)
		}
	}
}

// sweepScores holds the held-out scores for each tau.
type sweepScores [len(tausMs)]scores

// heldOut leaves out a tau whose warm-up, after many gaps, has cost it most of the frames.
func (s *sweep) heldOut() *sweepScores {
	all := new(sweepScores)
	for i := range s {
		if scores := s[i].heldOut(); i == 0 || scores.of(whole).Frames >= all[0].of(whole).Frames/4 {
			all[i] = *scores
		}
	}
	return all
}

func (s *sweep) crossoverPerDeg() measured {
	return s[slices.Index(tausMs[:], crossoverTauMs)].crossoverPerDeg()
}

func (s *sweepScores) curve(name string, colour int) figure.Series {
	return curve(name, colour, tausMs[:], func(i int) measured { return s[i].skill() })
}

// best returns the tau of the greatest skill, and that skill.
func (s *sweepScores) best() (tauMs, skill measured) {
	skills := func(p part) []float64 {
		skills := make([]float64, len(s))
		for i := range s {
			skills[i] = s[i].of(p).Skill()
		}
		return skills
	}
	return measure(func(p part) float64 { return peakTauMs(skills(p)) }), s[floats.MaxIdx(skills(whole))].skill()
}

// peakTauMs refines the best of tausMs with a parabola, in log tau, through it and its neighbours.
func peakTauMs(skills []float64) float64 {
	i := floats.MaxIdx(skills)
	if math.IsNaN(skills[i]) {
		return math.NaN()
	}
	if i == 0 || i == len(skills)-1 {
		return tausMs[i]
	}
	left, right := math.Log(tausMs[i]/tausMs[i-1]), math.Log(tausMs[i+1]/tausMs[i])
	rise, fall := (skills[i]-skills[i-1])/left, (skills[i]-skills[i+1])/right
	if !(rise+fall > 0) {
		return tausMs[i]
	}
	return tausMs[i] * math.Exp((rise*right-fall*left)/(2*(rise+fall)))
}

// conditions are sweeps that differ in one quantity.
type conditions struct {
	axis   figure.Axis
	values []float64
	sweeps []*sweep
}

// summarise returns each condition's results, and panels of them. Name gives a condition's entry in a legend.
func (c conditions) summarise(name func(value float64) string) (results []condition, panels []figure.Panel) {
	skill := figure.Panel{Title: "Skill against tau", X: figure.Axis{Label: tauLabel, Log: true}, Y: figure.Axis{Label: skillLabel}}
	var taus, crossovers []measured
	for i, s := range c.sweeps {
		scores := s.heldOut()
		tauMs, best := scores.best()
		taus, crossovers = append(taus, tauMs), append(crossovers, s.crossoverPerDeg())
		results = append(results, condition{number(c.values[i]), number(tauMs.value), number(best.value), number(crossovers[i].value)})
		skill.Series = append(skill.Series, bare(scores.curve(name(c.values[i]), i)))
	}
	panel := func(title, label string, ys []measured) figure.Panel {
		series := curve("", int(figure.Black), c.values, func(i int) measured { return ys[i] })
		return figure.Panel{Title: title, X: c.axis, Y: figure.Axis{Label: label}, Series: []figure.Series{series}}
	}
	return results, []figure.Panel{skill, panel("Best tau", bestTauLabel, taus), panel("Correlator to gradient", crossoverLabel, crossovers)}
}

func conditionsCaption() string {
	return fmt.Sprintf("The sweep ends at %g and %g ms. Crossovers are at a tau of %d ms.", tausMs[0], tausMs[len(tausMs)-1], crossoverTauMs)
}

// conditionTable lays out results under a heading for what differs between them.
func conditionTable(heading string, results []condition, name func(value float64) string) [][]string {
	table := [][]string{{heading, bestTauLabel, "Skill at the best tau", crossoverLabel}}
	for _, c := range results {
		table = append(table, []string{name(float64(c.Value)), c.BestTauMs.String(), c.Skill.String(), c.CrossoverPerDeg.String()})
	}
	return table
}
