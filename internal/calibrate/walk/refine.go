package walk

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

const (
	// rounds of fitting. The first finds only rough gains, without which timing means nothing.
	rounds = 5
	// Errors come from refitting without each fold in turn. A fold is every eighth second.
	folds = 8
)

// fit is the gains and lag that make neighbours agree best.
type fit struct {
	logGain              [pixels]float64
	lagS                 float64
	gainError, lagErrorS float64
	// nonlinearity is the most that a gain differs between the dimmer and the brighter views.
	nonlinearity float64
	rollReversed bool
}

var errTooFewPasses = errors.New("too little of the motion is of use to fix the gains and the lag; wave for longer, in loops and at changing speeds")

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

// evidence is what the passes say against the present fit.
type evidence struct {
	ratios      [folds]ratios
	dim, bright ratios
	slips       []slip
	// twist is positive if the image turned as the roll channel says.
	twist     [folds]float64
	rolledDeg float64
}

// refine fits the gains and the lag by reweighted least squares, starting from a rough lag.
func (w *window) refine(l lattice, lagS float64) (*fit, error) {
	f := &fit{lagS: lagS}
	pairs := l.pairs()
	var e *evidence
	var passes []pass
	for round := range rounds {
		if round != 1 { // the first round leaves the lag as it was
			passes = w.passes(l.mounting, f.lagS)
		}
		e = w.weigh(passes, &pairs, &f.logGain, round > 0)
		if err := f.improveGains(&e.ratios, w.live); err != nil {
			return nil, err
		}
		if round > 0 {
			f.improveLag(e.slips)
		}
		if !(math.Abs(f.lagS)*1000 <= gyro.MaxLagMs) || math.IsNaN(f.lagErrorS) {
			return nil, errTooFewPasses
		}
	}
	dim, dimErr := e.dim.solve(w.live)
	bright, brightErr := e.bright.solve(w.live)
	if dimErr != nil || brightErr != nil {
		return nil, errTooFewPasses
	}
	f.nonlinearity = floats.Distance(dim, bright, math.Inf(1))
	f.rollReversed = e.rollReversed(l.mounting)
	return f, nil
}

// weigh compares the neighbours across every pass. Once the gains are roughly known, it trusts close matches most.
func (w *window) weigh(passes []pass, pairs *[directions][]pair, logGain *[pixels]float64, gainsKnown bool) *evidence {
	e := new(evidence)
	middle := w.middles(passes)
	var residuals, slopes [pixels]float64
	for i := range passes {
		p, pairs := &passes[i], pairs[passes[i].direction]
		residual, slope := residuals[:len(pairs)], slopes[:len(pairs)]
		w.compare(residual, slope, p, pairs, logGain)
		s, ok := w.slipOf(p, residual, slope)
		if !ok {
			continue
		}
		if gainsKnown {
			floats.AddScaled(residual, -s.deg, slope)
		}
		spread, before, after := meanSquare(residual), &w.light[p.from], &w.light[p.nearestEnd()]
		for j, pair := range pairs {
			weight := 1.0
			if gainsKnown {
				weight = 1 / (spread + residual[j]*residual[j]/4)
			}
			e.ratios[s.fold].add(pair, weight, residual[j])
			half := &e.dim
			if before[pair.from]+after[pair.to] > middle[pair.from]+middle[pair.to] {
				half = &e.bright
			}
			half.add(pair, weight, residual[j])
			e.twist[s.fold] += weight * residual[j] * slope[j] * pair.sweepDeg * p.rollDeg
		}
		e.slips, e.rolledDeg = append(e.slips, s), e.rolledDeg+math.Abs(p.rollDeg)
	}
	return e
}

// middles returns each channel's mean log light at the passes' starts.
func (w *window) middles(passes []pass) (middle view) {
	for _, p := range passes {
		for channel, light := range &w.light[p.from] {
			middle[channel] += light / float32(len(passes))
		}
	}
	return middle
}

// compare gives, for each pair, the excess of the second's log light at the end of
// a pass over the first's at its start, and its slope per degree of further travel.
func (w *window) compare(residual, slope []float64, p *pass, pairs []pair, logGain *[pixels]float64) {
	before, after := w.ends(p)
	start, end := w.light[p.from-1:], w.light[p.nearestEnd()-1:]
	perFrom, perTo := 1/(4*w.periodS*p.fromDPS), 1/(4*w.periodS*p.toDPS)
	for i, pair := range pairs {
		residual[i] = after[pair.to] - logGain[pair.to] - before[pair.from] + logGain[pair.from]
		slope[i] = float64(start[2][pair.from]-start[0][pair.from])*perFrom + float64(end[2][pair.to]-end[0][pair.to])*perTo
	}
}

// meanSquare has a floor, so that no pass over a blank view can outweigh all the others.
func meanSquare(residuals []float64) float64 {
	const floor = 0.002
	return floats.Dot(residuals, residuals)/float64(len(residuals)) + floor*floor
}

// jackknife returns a standard error, given the estimates without each fold.
func jackknife(estimates []float64) float64 {
	return math.Sqrt(stat.PopVariance(estimates, nil) * float64(len(estimates)-1))
}

// rollReversed reports whether the image turns against the roll channel. If the
// rig rolled too little to show it, the gyro's axes are taken to be right-handed.
func (e *evidence) rollReversed(mounting gyro.Mounting) bool {
	const minRollDeg = 0.05 // in the mean pass
	mean, sd := stat.MeanStdDev(e.twist[:], nil)
	if math.Abs(mean) > 3*stat.StdErr(sd, folds) && e.rolledDeg > minRollDeg*float64(len(e.slips)) {
		return mean < 0
	}
	return mounting[gyro.Pitch].Channel != (mounting[gyro.Yaw].Channel+1)%gyro.Axes
}
