package report

import "math/rand/v2"

// quarters is the number of parts that give the error bars, and that are held out in turn.
const quarters = 4

// Rates stay correlated for 100 ms or more, so quarters are made of long blocks.
// The first blocks are shorter, so that a short walk has several in each quarter.
const minBlockS, maxBlockS, blocksInHistory = 1, 5, 16

// blocks cuts time into blocks, and deals each round of four to the quarters at random.
// It always deals in the same way.
type blocks struct {
	random          *rand.Rand
	round           []int // the quarters still to get a block
	lengthS         float64
	elapsedS, leftS float64
	quarter         int

	// Each quarter has a block sampled whenever its credit reaches one.
	fraction float64
	credit   [quarters]float64
	sampled  bool
}

// newBlocks returns blocks of which a fraction, spread evenly, is sampled.
func newBlocks(fraction float64) *blocks {
	b := &blocks{random: rand.New(rand.NewPCG(1, 1)), fraction: fraction}
	for q := range b.credit {
		b.credit[q] = (float64(q) + 0.5) / quarters
	}
	return b
}

// advance places the next frame.
func (b *blocks) advance(periodS float64) (quarter int, sampled bool) {
	if b.leftS < periodS/2 {
		b.begin()
	}
	b.elapsedS, b.leftS = b.elapsedS+periodS, b.leftS-periodS
	return b.quarter, b.sampled
}

func (b *blocks) begin() {
	if len(b.round) == 0 {
		b.round = b.random.Perm(quarters)
		b.lengthS = min(max(b.elapsedS/blocksInHistory, minBlockS), maxBlockS)
	}
	b.quarter, b.round, b.leftS = b.round[0], b.round[1:], b.lengthS
	credit := &b.credit[b.quarter]
	*credit += b.fraction
	if b.sampled = *credit >= 1; b.sampled {
		*credit--
	}
}
