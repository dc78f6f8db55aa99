package report

import (
	"math"

	"github.com/ommatid/ommatid/estimate/score"
)

const (
	// maxHoleS is the longest gap that is bridged. A longer one breaks the series.
	maxHoleS = 0.1
	// echoS is how much later each hole is made again: no multiple of a round period.
	echoS = 1.537
)

// coherence compares an estimate with the truth at each frequency.
//
// Bridging a hole draws out the noise at its ends, and so lowers the SNR. To
// learn by how much, a second copy suffers every hole twice, and the SNR is
// extrapolated from twice the holes, through once, to none.
type coherence struct {
	once, twice   bridge
	rateHz        float64
	maxHole, echo uint64 // ticks

	tick            uint64   // the latest
	closed          uint64   // ticks lost in breaks
	echoes          []uint64 // the coming ticks that twice is to miss
	present, absent float64  // ticks, leaving out the breaks
}

func newWelch(s *survey) *score.Welch { return score.NewWelch(s.slowestHz, math.Inf(1)) }

func newCoherence(s *survey) *coherence {
	return &coherence{
		once: bridge{broken: newWelch(s), closedUp: newWelch(s)}, twice: bridge{broken: newWelch(s), closedUp: newWelch(s)},
		rateHz: s.slowestHz, maxHole: uint64(maxHoleS * s.slowestHz), echo: uint64(echoS * s.slowestHz),
	}
}

func (c *coherence) add(tick uint64, estimate, truth float64) {
	if tick > c.tick+1+c.maxHole {
		c.closed += tick - c.tick - 1
		c.once.last, c.twice.last, c.echoes = pair{}, pair{}, nil
	} else {
		for missed := c.tick + 1; missed < tick; missed++ {
			c.echoes, c.absent = append(c.echoes, missed+c.echo), c.absent+1
		}
	}
	if tick != c.tick {
		c.tick, c.present = tick, c.present+1
	}
	for len(c.echoes) > 0 && c.echoes[0] < tick {
		c.echoes = c.echoes[1:]
	}
	next := pair{tick, estimate, truth}
	c.once.add(next, c.closed)
	if len(c.echoes) == 0 || c.echoes[0] != tick {
		c.twice.add(next, c.closed)
	}
}

// isPatched reports whether breaks leave too few whole windows, so that they must be closed up.
func (c *coherence) isPatched() bool { return c.once.tooBroken() }

// bridgedShare is the part of the series that lies in holes.
func (c *coherence) bridgedShare() float64 { return c.absent / (c.absent + c.present) }

// spectrum is not corrected for the holes.
func (c *coherence) spectrum() *score.Spectrum { return c.once.spectrum(c.isPatched()) }

// bandBins is the fewest bins that a band needs, lest a short walk's peak SNR be one bin's luck.
func (c *coherence) bandBins() int {
	const binSeconds = 30
	return int(math.Ceil(binSeconds * c.rateHz / max(c.rateHz, c.present+c.absent)))
}

// curve returns the SNR, corrected for the holes. A ratio of two SNRs is noisy,
// so it is taken over a wide band. Nor can it make up for more than the data that are missing.
func (c *coherence) curve() snrCurve {
	once, twice := c.spectrum(), c.twice.spectrum(c.isPatched())
	curve, most := newSNRCurve(once, c.bandBins()), 1/(1-c.bridgedShare())
	for i, hz := range curve.hz {
		const leastSpanHz = 3
		lowHz, highHz := hz/2, 2*hz+leastSpanHz
		if ratio := once.BandSNR(lowHz, highHz) / twice.BandSNR(lowHz, highHz); ratio > 1 {
			curve.snr[i] *= min(ratio, most)
		}
	}
	return curve
}

// pair is an estimate and the truth. A tick of zero means that there is none.
type pair struct {
	tick            uint64
	estimate, truth float64
}

// bridge draws straight lines across the holes in a stream of pairs. It keeps
// a copy with the breaks closed up, for as long as that may be needed.
type bridge struct {
	broken, closedUp *score.Welch
	last             pair
	enough           bool
}

func (b *bridge) add(next pair, closed uint64) {
	last, closeUp := b.last, b.tooBroken()
	put := func(p pair) {
		if b.broken.Add(p.tick, p.estimate, p.truth); closeUp {
			b.closedUp.Add(p.tick-closed, p.estimate, p.truth)
		}
	}
	for tick := last.tick + 1; last.tick > 0 && tick < next.tick; tick++ {
		along := float64(tick-last.tick) / float64(next.tick-last.tick)
		put(pair{tick, last.estimate + along*(next.estimate-last.estimate), last.truth + along*(next.truth-last.truth)})
	}
	put(next)
	b.last = next
}

// tooBroken reports whether there are too few whole windows for an SNR. Once there are enough, it looks no more.
func (b *bridge) tooBroken() bool {
	b.enough = b.enough || !math.IsNaN(b.broken.Spectrum().SNR(1))
	return !b.enough
}

func (b *bridge) spectrum(closedUp bool) *score.Spectrum {
	if closedUp {
		return b.closedUp.Spectrum()
	}
	return b.broken.Spectrum()
}
