package field

import "github.com/ommatid/ommatid/photodiode"

const (
	// The stencil first allows for log gains with an s.d. of gainSD. Their fit is
	// more open: its prior has an s.d. of wideGainSD, widened by the gains found so far.
	gainSD     = 0.03
	wideGainSD = 0.07
	// This share of the variance learnt may still be there.
	unlearnt = 0.5
	// A gain is told from the scene only by moving, so a step under gainStepDeg teaches
	// nothing, and one under freshDeg is worth only that part of a view.
	gainStepDeg = 0.015
	freshDeg    = 0.15
	// The gains are fitted again after every gainViews. What was seen with wrong gains
	// misleads, so a fit that moves them by settledSD forgets quickFade of the
	// evidence. Settled gains forget only slowFade, lest they take up a smooth sky.
	gainViews = 10
	settledSD = 0.002
	quickFade = 0.12
	slowFade  = 0.01
)

// gains learns the pixels' gains from the errors of the predictions, by least
// squares with a fading memory. An error tells only how neighbours differ, so the
// gains are solved for together: one by one, a broad pattern such as vignetting is never found.
type gains struct {
	log          image
	meanVariance float64
	// doubt is the variance of the fixed pattern that may remain, to be safe.
	doubt float64

	moved  float64 // mean square of the last fit's change
	views  float64 // since the last fit
	info   matrix  // the normal equations: their lower triangle,
	pull   vector  // and their right-hand side, for a change to log
	factor cholesky
}

func newGains() gains {
	const variance = gainSD * gainSD
	return gains{meanVariance: variance, doubt: variance, moved: variance}
}

// learn takes the errors of a match, after a step of this length.
func (g *gains) learn(m *match, stepDeg float64) {
	if stepDeg < gainStepDeg {
		return
	}
	worth := min(stepDeg/freshDeg, 1)
	var shares [shiftCount]float64 // of each neighbour's gain, in a pixel's error
	for j, sample := range m.stencil.samples[:m.stencil.n+1] {
		shares[sample.shift] -= m.stencil.weights[0][j]
	}
	rows := m.pixels[:m.rows]
	for a, share := range shares {
		if share == 0 {
			continue
		}
		var weights vector
		to := &shifts[a].to
		for r, i := range rows {
			weights[r] = worth * share * square(m.trust[r])
			g.pull[to[i]] += weights[r] * m.errors[r]
		}
		for b, other := range shares[:a+1] {
			if other == 0 {
				continue
			}
			// The pixels are numbered in order, so one shift leads higher than another from any pixel.
			high, low := to, &shifts[b].to
			if high[rows[0]] < low[rows[0]] {
				high, low = low, high
			}
			for r, i := range rows {
				g.info[high[i]][low[i]] += weights[r] * other
			}
		}
	}
	if g.views += worth; g.views >= gainViews {
		g.fit()
	}
}

// fit moves the gains to the peak of their posterior.
func (g *gains) fit() {
	prior := 1 / (wideGainSD*wideGainSD + meanSquare(g.log[:]))
	fade := max(quickFade*min(g.moved/(settledSD*settledSD), 1), slowFade)
	var variance float64
	for i := range g.log {
		row := g.info[i][:i+1]
		copy(g.factor.l[i][:], row)
		g.factor.l[i][i] += prior
		variance += 1 / (row[i] + 1/(gainSD*gainSD))
		addScaled(row, -fade, row)
	}
	change := g.pull[:photodiode.Pixels]
	addScaled(change, -prior, g.log[:])
	if g.factor.factor(photodiode.Pixels) {
		g.factor.solveOne(&g.pull)
		addScaled(g.log[:], 1, change)
		g.moved = meanSquare(change)
		g.meanVariance = variance/photodiode.Pixels + g.moved
		g.doubt = min(g.meanVariance+unlearnt*meanSquare(g.log[:]), gainSD*gainSD)
	}
	// At the peak, the evidence pulls as hard as the prior does.
	g.views, g.pull = 0, vector{}
	addScaled(change, (1-fade)*prior, g.log[:])
}

func meanSquare(values []float64) float64 { return dot(values, values) / float64(len(values)) }
