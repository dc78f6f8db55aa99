package walk

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

const (
	rounds = 5
	// Errors come from refitting without each fold in turn. A fold is every eighth second.
	folds = 8
)

// fit is the gains and lag that make neighbours agree best.
type fit struct {
	logGain              [pixels]float64
	lagS                 float64
	gainError, lagErrorS float64
	rollReversed         bool
}

func (f *fit) gains() []float64 {
	gains := make([]float64, pixels)
	for channel, logGain := range f.logGain {
		gains[channel] = math.Exp(logGain)
	}
	return gains
}

// A pair is two live neighbours, the second downstream of the first.
type pair struct {
	from, to int // channels
	// sweepDeg is how far a degree of roll carries the image from one toward the other.
	sweepDeg float64
}

func (l *lattice) pairs() (pairs [directions][]pair) {
	for direction, step := range steps {
		right, up := heading(direction)
		for pixel, centre := range photodiode.Centres {
			if next := cellOf(pixel).plus(step).pixel(); next != none && l.channel[pixel] != none && l.channel[next] != none {
				sweepDeg := (up*centre.RightDeg - right*centre.UpDeg) * math.Pi / 180
				pairs[direction] = append(pairs[direction], pair{l.channel[pixel], l.channel[next], sweepDeg})
			}
		}
	}
	return pairs
}

// refine fits the gains and the lag by reweighted least squares, starting from a rough lag.
func (w *window) refine(l lattice, lagS float64) (*fit, error) {
	f := &fit{lagS: lagS}
	pairs := l.pairs()
	for round := range rounds {
		var evidence [folds]evidence
		for _, p := range w.passes(l.mounting, f.lagS) {
			fold := int(float64(p.from)*w.periodS) % folds
			evidence[fold].add(w, &p, pairs[p.direction], &f.logGain, round > 0)
		}
		if err := f.improve(&evidence, w.live); err != nil {
			return nil, err
		}
		if round == 0 { // the gains were unknown, so the timing meant nothing
			f.lagS = lagS
		}
		f.rollReversed = rollReversed(&evidence, l.mounting)
	}
	return f, nil
}

// evidence sums what passes say against the present fit.
type evidence struct {
	// By pair of channels: the weight, and the weighted excess of the second's log light over the first's.
	weight, excess [pixels][pixels]float64
	// By pass: how much further than the gyro said the image went, its gain in speed, and a weight.
	slipDeg, quickeningDPS, slipWeight []float64
	// twist is positive if the image turned as the roll channel says.
	twist, rolledDeg float64
}

func (e *evidence) add(w *window, p *pass, pairs []pair, logGain *[pixels]float64, robust bool) {
	before, after := w.ends(p)
	start, end := w.light[p.from-1:], w.light[int(p.to+0.5)-1:]
	if !w.wholeAround(int(p.to + 0.5)) {
		return
	}
	var residuals, slopes [pixels]float64 // slopes are in log light per degree of travel
	for i, pair := range pairs {
		residuals[i] = after[pair.to] - logGain[pair.to] - before[pair.from] + logGain[pair.from]
		slopes[i] = (float64(start[2][pair.from]-start[0][pair.from])/p.fromDPS + float64(end[2][pair.to]-end[0][pair.to])/p.toDPS) / (4 * w.periodS)
	}
	residual, slope := residuals[:len(pairs)], slopes[:len(pairs)]

	// Flicker adds the same to every residual, so the slip is fitted beside a constant.
	_, slipDeg := stat.LinearRegression(slope, residual, nil, false)
	if math.IsNaN(slipDeg) {
		return
	}
	misfit := meanSquare(residual)
	if robust {
		floats.AddScaled(residual, -slipDeg, slope)
	}
	spread := meanSquare(residual)
	twist := 0.0
	for i, pair := range pairs {
		weight := 1.0
		if robust {
			weight = 1 / (spread + residual[i]*residual[i]/4)
		}
		e.weight[pair.from][pair.to] += weight
		e.excess[pair.from][pair.to] += weight * residual[i]
		twist += weight * residual[i] * slope[i] * pair.sweepDeg
	}

	// A slip is uncertain through the misfit of the light, and through parallax, which grows with the pass's length.
	const parallaxDPS, maxSlipDeg = 5, 0.5
	steepness := floats.Dot(slope, slope)
	parallaxDeg := parallaxDPS * (p.to - float64(p.from)) * w.periodS
	e.slipDeg = append(e.slipDeg, min(max(slipDeg, -maxSlipDeg), maxSlipDeg))
	e.quickeningDPS = append(e.quickeningDPS, p.toDPS-p.fromDPS)
	e.slipWeight = append(e.slipWeight, 1/(parallaxDeg*parallaxDeg+10*misfit/steepness))
	e.twist, e.rolledDeg = e.twist+twist*p.rollDeg, e.rolledDeg+math.Abs(p.rollDeg)
}

// meanSquare has a floor, so that no pass over a blank view can outweigh all the others.
func meanSquare(residuals []float64) float64 {
	const floor = 0.002
	return floats.Dot(residuals, residuals)/float64(len(residuals)) + floor*floor
}

// improve takes one step toward the evidence, and sets the errors.
func (f *fit) improve(evidence *[folds]evidence, live photodiode.Set) error {
	var gainSteps [pixels][folds + 1]float64
	var lagSteps [folds + 1]float64
	for without := range folds + 1 { // the last leaves nothing out
		step, err := gainStep(evidence, without, live)
		if err != nil {
			return err
		}
		for channel := range gainSteps {
			gainSteps[channel][without] = step.AtVec(channel)
		}
		lagSteps[without] = lagStep(evidence, without)
	}
	f.lagS, f.lagErrorS, f.gainError = f.lagS+lagSteps[folds], jackknife(lagSteps[:folds]), 0
	for channel, steps := range gainSteps {
		f.logGain[channel] += steps[folds]
		f.gainError = max(f.gainError, jackknife(steps[:folds]))
	}
	if math.IsNaN(f.lagErrorS) || math.Abs(f.lagS)*1000 > gyro.MaxLagMs {
		return errTooFewPasses
	}
	return nil
}

var errTooFewPasses = errors.New("too little of the motion is of use to fix the gains and the lag; wave for longer, in loops and at changing speeds")

func jackknife(estimates []float64) float64 {
	return math.Sqrt(stat.PopVariance(estimates, nil) * float64(len(estimates)-1))
}

// gainStep solves for the changes of log gain that best explain the pairs' excesses, and sum to zero.
func gainStep(evidence *[folds]evidence, without int, live photodiode.Set) (*mat.VecDense, error) {
	normal, pull := mat.NewSymDense(pixels, nil), mat.NewVecDense(pixels, nil)
	bump := func(i, j int, by float64) { normal.SetSym(i, j, normal.At(i, j)+by) }
	for i := range pixels {
		for j := range pixels {
			var weight, excess float64
			for fold := range evidence {
				if fold != without {
					weight, excess = weight+evidence[fold].weight[i][j], excess+evidence[fold].excess[i][j]
				}
			}
			bump(i, i, weight)
			bump(j, j, weight)
			bump(i, j, -weight)
			pull.SetVec(i, pull.AtVec(i)-excess)
			pull.SetVec(j, pull.AtVec(j)+excess)
		}
	}
	// Only ratios are measured. Pin the live channels' sum, and each dead channel, to zero.
	pin := normal.Trace() / pixels
	for i := range pixels {
		for j := i; j < pixels; j++ {
			if i == j && !live.Has(i) || live.Has(i) && live.Has(j) {
				bump(i, j, pin)
			}
		}
	}
	var cholesky mat.Cholesky
	step := mat.NewVecDense(pixels, nil)
	if !cholesky.Factorize(normal) || cholesky.SolveVecTo(step, pull) != nil {
		return nil, errTooFewPasses
	}
	return step, nil
}

// lagStep regresses slip on quickening: a late gyro understates a pass that speeds up.
// The intercept takes up any error in the gyro's scale.
func lagStep(evidence *[folds]evidence, without int) float64 {
	var x, y, weights []float64
	for fold := range evidence {
		if e := &evidence[fold]; fold != without {
			x, y, weights = append(x, e.quickeningDPS...), append(y, e.slipDeg...), append(weights, e.slipWeight...)
		}
	}
	_, lagS := stat.LinearRegression(x, y, weights, false)
	return lagS
}

// rollReversed reports whether the image turns against the roll channel. If the
// rig rolled too little to show it, the gyro's axes are taken to be right-handed.
func rollReversed(evidence *[folds]evidence, mounting gyro.Mounting) bool {
	var twists [folds]float64
	const minRollDeg = 0.05 // in the mean pass
	rolled, passes := 0.0, 0
	for fold := range evidence {
		e := &evidence[fold]
		twists[fold], rolled, passes = e.twist, rolled+e.rolledDeg, passes+len(e.slipDeg)
	}
	if mean, sd := stat.MeanStdDev(twists[:], nil); math.Abs(mean) > 3*stat.StdErr(sd, folds) && rolled > minRollDeg*float64(passes) {
		return mean < 0
	}
	return mounting[gyro.Pitch].Channel != (mounting[gyro.Yaw].Channel+1)%gyro.Axes
}
