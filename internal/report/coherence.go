package report

import (
	"math"

	"github.com/ommatid/ommatid/estimate/score"
)

// maxHeldS is the longest gap that is patched with the pair before it. Longer ones are closed up.
const maxHeldS = 0.1

// coherence compares an estimate with the truth at each frequency. Where gaps
// leave too few whole windows, it falls back on a copy with the gaps patched.
type coherence struct {
	exact, patched *score.Welch
	maxHeld        uint64

	tick, closed    uint64 // the latest, and how many have been closed up
	estimate, truth float64
}

func newWelch(s *survey) *score.Welch { return score.NewWelch(s.slowestHz, math.Inf(1)) }

func newCoherence(s *survey) *coherence {
	return &coherence{exact: newWelch(s), patched: newWelch(s), maxHeld: uint64(maxHeldS*s.slowestHz) + 1}
}

func (c *coherence) add(tick uint64, estimate, truth float64) {
	if c.exact.Add(tick, estimate, truth); !c.isPatched() {
		return
	}
	if tick-c.tick > c.maxHeld {
		c.closed, c.tick = c.closed+tick-c.tick-1, tick
	}
	for held := c.tick + 1; held < tick; held++ {
		c.patched.Add(held-c.closed, c.estimate, c.truth)
	}
	c.patched.Add(tick-c.closed, estimate, truth)
	c.tick, c.estimate, c.truth = tick, estimate, truth
}

func (c *coherence) isPatched() bool { return math.IsNaN(c.exact.Spectrum().SNR(1)) }

func (c *coherence) spectrum() *score.Spectrum {
	if c.isPatched() {
		return c.patched.Spectrum()
	}
	return c.exact.Spectrum()
}
