package walk

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A slip is how much further the image went in a pass than the gyro said. A late gyro
// understates a pass that speeds up, so slip is the lag times the gain in speed.
type slip struct {
	deg, quickeningDPS, weight float64
	// A parallax of 1 deg/s rightward, or upward, would add this to the slip.
	rightS, upS float64
	spell, fold int
}

const (
	// Parallax is taken to have this s.d., and to hold for a spell but for a small jitter.
	parallaxDPS, jitterDPS, spellS = 5.0, 1.5, 0.125
	// alikePairs is how many pairs' residuals are worth one independent one.
	alikePairs = 15
	maxSlipDeg = 0.5
)

// slipOf fits a pass's residuals to their slopes. It reports false for a blank view.
func (w *window) slipOf(p *pass, residual, slope []float64) (s slip, ok bool) {
	_, s.deg = stat.LinearRegression(slope, residual, nil, false)
	if math.IsNaN(s.deg) {
		return s, false
	}
	startS, lengthS := float64(p.from)*w.periodS, (p.to-float64(p.from))*w.periodS
	right, up := heading(p.direction)
	return slip{
		deg:           min(max(s.deg, -maxSlipDeg), maxSlipDeg),
		quickeningDPS: p.toDPS - p.fromDPS,
		weight:        1 / (jitterDPS*jitterDPS*lengthS*lengthS + alikePairs*meanSquare(residual)/floats.Dot(slope, slope)),
		rightS:        right * lengthS, upS: up * lengthS,
		spell: int(startS / spellS), fold: int(startS) % folds,
	}, true
}

// improveLag moves the lag as the slips say, and sets its error.
func (f *fit) improveLag(slips []slip) {
	var byFold [folds]products
	for len(slips) > 0 {
		n := 1
		for n < len(slips) && slips[n].spell == slips[0].spell {
			n++
		}
		byFold[slips[0].fold].add(spellProducts(slips[:n]))
		slips = slips[n:]
	}
	var changes [folds + 1]float64
	for without := range changes { // the last leaves nothing out
		var sum products
		for fold := range byFold {
			if fold != without {
				sum.add(byFold[fold])
			}
		}
		sum.eliminate(scaleTerm)
		changes[without] = sum[lagTerm][slipTerm] / sum[lagTerm][lagTerm]
	}
	f.lagS, f.lagErrorS = f.lagS+changes[folds], jackknife(changes[:folds])
}

// The terms of the regression of slips. A constant takes up any error in the gyro's scale.
const (
	rightTerm = iota
	upTerm
	scaleTerm
	lagTerm
	slipTerm
	terms
)

// products are the weighted sums of products of the terms: the normal equations.
type products [terms][terms]float64

// spellProducts returns the products of one spell's slips, with the spell's own parallax fitted and taken out.
func spellProducts(slips []slip) (p products) {
	p[rightTerm][rightTerm], p[upTerm][upTerm] = 1/(parallaxDPS*parallaxDPS), 1/(parallaxDPS*parallaxDPS)
	for _, s := range slips {
		row := [terms]float64{rightTerm: s.rightS, upTerm: s.upS, scaleTerm: 1, lagTerm: s.quickeningDPS, slipTerm: s.deg}
		for i := range p {
			floats.AddScaled(p[i][:], s.weight*row[i], row[:])
		}
	}
	p.eliminate(rightTerm)
	p.eliminate(upTerm)
	return p
}

func (p *products) add(q products) {
	for i := range p {
		floats.Add(p[i][:], q[i][:])
	}
}

// eliminate removes from the later terms what this one explains.
func (p *products) eliminate(term int) {
	for i := term + 1; i < terms; i++ {
		floats.AddScaled(p[i][:], -p[i][term]/p[term][term], p[term][:])
	}
}
