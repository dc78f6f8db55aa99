package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/estimate/score"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/figure"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// settleS is how long a costly estimator goes unscored after the sample has skipped ahead.
const settleS = 0.25

// minUsefulSkill is a little above what chance gives on a short walk.
const minUsefulSkill = 1.05

// entrant scores one estimator.
type entrant struct {
	pipeline.Kind
	survey *survey
	colour int

	walk       *walk
	estimators [quarters]estimate.Estimator
	excerpts   [quarters]excerpt
	settlingS  float64

	offered                  float64 // usable frames
	scores, null             scores
	coherence, nullCoherence *coherence
	quarterlyWelch           [quarters]*score.Welch
	pitchEdgesDPS            []float64
	scoresWithPitch          [pitchClasses]scores
}

// ranking scores every estimator, and a map that is fitted to the null control.
type ranking struct {
	survey   *survey
	entrants []*entrant
	nullMap  mapStats
}

func newRanking(s *survey) *ranking {
	r := &ranking{survey: s}
	for i, kind := range pipeline.Estimators {
		if site := s.localSite(); kind.Name == "local" && site != photodiode.CentreSite {
			kind.New = func(m *estimate.Model, _ float64) estimate.Estimator { return atSite{m.Local(), site} }
		}
		e := &entrant{Kind: kind, survey: s, colour: i, coherence: newCoherence(s), nullCoherence: newCoherence(s), pitchEdgesDPS: pitchEdgesDPS(s)}
		for q := range e.quarterlyWelch {
			e.quarterlyWelch[q] = newWelch(s)
		}
		r.entrants = append(r.entrants, e)
	}
	return r
}

// atSite is the local estimator at a site other than the centre.
type atSite struct {
	local *estimate.LocalMap
	site  int
}

func (a atSite) Update(f *estimate.Features) (e estimate.Estimate) {
	e.Rates[gyro.Yaw], e.Valid[gyro.Yaw] = a.local.At(f, a.site), f.ValidSites.Has(a.site)
	return e
}

func (r *ranking) lanes() []lane {
	lanes := []lane{func(f *frame) {
		if f.every(3) && !math.IsNaN(f.shiftedDPS) {
			r.nullMap.add(f.quarter, &f.Features, f.shiftedDPS)
		}
	}}
	for _, e := range r.entrants {
		lanes = append(lanes, e.add)
	}
	return lanes
}

func (r *ranking) find(name string) *entrant {
	return r.entrants[slices.IndexFunc(r.entrants, func(e *entrant) bool { return e.Name == name })]
}

// estimate runs the estimator that has not been fitted to the frame's quarter.
// A costly one has nothing fitted, so one of it serves for all quarters.
func (e *entrant) estimate(f *frame) estimate.Estimate {
	if e.walk != f.walk {
		e.walk, e.estimators = f.walk, [quarters]estimate.Estimator{}
	}
	q := f.quarter
	if e.Costly {
		q = 0
		if e.settlingS -= 1 / f.walk.rateHz; f.index != e.excerpts[q].next {
			e.settlingS = settleS
		}
	}
	if e.estimators[q] == nil {
		e.estimators[q] = e.New(e.survey.heldOut[q].Model, f.walk.rateHz)
	}
	return e.estimators[q].Update(e.excerpts[q].of(f))
}

func (e *entrant) add(f *frame) {
	if e.Costly && !f.sampled {
		return
	}
	answer := e.estimate(f)
	if !f.usable() || e.settlingS > 0 {
		return
	}
	if e.offered++; !answer.Valid[gyro.Yaw] {
		return
	}
	dps := answer.Rates[gyro.Yaw]
	e.scores[f.quarter].Add(dps, f.yawDPS)
	e.coherence.add(f.tick, dps, f.yawDPS)
	e.quarterlyWelch[f.quarter].Add(f.tick, dps, f.yawDPS)
	if !math.IsNaN(f.shiftedDPS) {
		e.null[f.quarter].Add(dps, f.shiftedDPS)
		e.nullCoherence.add(f.tick, dps, f.shiftedDPS)
	}
	if !math.IsNaN(f.pitchDPS) {
		e.scoresWithPitch[classOf(math.Abs(f.pitchDPS), e.pitchEdgesDPS)][f.quarter].Add(dps, f.yawDPS)
	}
}

func (e *entrant) standing() standing {
	sums, snr := e.scores.of(whole), e.coherence.curve()
	return standing{
		Name: e.Name, Skill: number(sums.Skill()), RMSErrorDPS: number(sums.RMSErrorDPS()), Gain: number(sums.Gain()),
		LagMs: number(1000 * e.coherence.spectrum().LagS()), PeakSNR: number(snr.peak()), SNRUnityHz: number(snr.unityHz()),
		Answered: number(sums.Frames / e.offered), Sampled: e.Costly && e.survey.sampledFraction() < 1,
		NullSkill: number(e.null.of(whole).Skill()), NullPeakSNR: number(e.nullCoherence.curve().peak()),
	}
}

// ranked returns the entrants, the most skilful first.
func (r *ranking) ranked() []*entrant {
	return slices.SortedStableFunc(slices.Values(r.entrants), func(a, b *entrant) int {
		return cmp.Compare(b.scores.of(whole).Skill(), a.scores.of(whole).Skill())
	})
}

func (r *ranking) section(sum *summary) figure.Section {
	s, nullSkill := r.survey, r.nullMap.heldOut().skill()
	sum.NullMapSkill = number(nullSkill.value)
	section := figure.Section{
		Title: "The estimators, ranked",
		Paragraphs: []string{
			"Skill is the yaw rate's variance over the mean square error, so 1 means no information, and both gain and lag count against it. " +
				"The local estimator sees one site, and the others the whole eye. Each is scored on the usable frames that it answers.",
			fmt.Sprintf("The null control shifts the gyro by %v s. Against it no estimator should have a skill above 1, or an SNR much above 0. "+
				"A local map that is also fitted to the shifted gyro has a skill of %v.", number(s.shiftS()), nullSkill),
		},
		Table: [][]string{{"Estimator", "Skill", "R.m.s. error (deg/s)", "Gain", "Lag (ms)", "Peak SNR", "SNR is 1 at (Hz)", "Answers", "Null skill", "Null peak SNR"}},
	}
	for _, e := range r.ranked() {
		row := e.standing()
		sum.Estimators = append(sum.Estimators, row)
		section.Table = append(section.Table, []string{
			row.Name, e.scores.skill().String(), row.RMSErrorDPS.String(), row.Gain.rounded(2), row.LagMs.rounded(1), row.PeakSNR.String(),
			row.SNRUnityHz.rounded(1), (100 * row.Answered).rounded(0) + "%", row.NullSkill.rounded(2), row.NullPeakSNR.rounded(2),
		})
		if row.Sampled {
			section.Paragraphs[0] += fmt.Sprintf(" The %s estimator is costly, and is scored on %s.", row.Name, s.sample())
		}
	}
	if best := sum.Estimators[0]; !(best.Skill > minUsefulSkill) {
		sum.warn("No estimator predicts the gyro from these images, so the best tau and the maps mean little. " +
			"If the rig did turn, try ommatid calibrate walk: the channels may be in another order, or the gyro remounted or late.")
	} else if r.find("gradient").standing().Gain < 0 {
		sum.warn("The images turn the opposite way to the gyro's yaw rate. Try ommatid calibrate walk: the eye may be mirrored, or the gyro remounted.")
	}
	if site := s.localSite(); site != photodiode.CentreSite {
		section.Paragraphs[0] += fmt.Sprintf(" The centre site has bad pixels, so local is taken at pd%02d.", photodiode.Sites[site].Pixel)
	}
	return section
}
