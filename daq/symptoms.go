package daq

import (
	"math/bits"
	"time"
)

// repeatDetector tells a frozen chip from a quiet one. An exact repeat on eight
// noisy inputs is proof at once; on three quiet ones it is chance. So evidence
// is added up, in bits, from how much the inputs moved before they stopped.
type repeatDetector struct {
	previous Reading
	// surprise is a low estimate of what one repeat is worth. It falls at once
	// and rises slowly, so that a single step in the light does not inflate it.
	surprise int
	evidence int
	repeats  int
	// owed is the changes in a row that a frozen chip must show. One is not
	// enough, since setting the chip up again clears its registers.
	owed int
}

const (
	proofBits = 32
	// longestQuiet bounds the run of repeats that even a noiseless input excuses.
	longestQuiet = 1000
)

func (d *repeatDetector) frozen(r *Reading, inputs []Channel) bool {
	if *r != d.previous {
		moved := 0
		for i, count := range r {
			step := count - d.previous[i]
			moved += bits.Len32(uint32(max(step, -step)) >> 1)
		}
		d.previous, d.surprise, d.evidence, d.repeats = *r, min(moved, d.surprise+1), 0, 0
		d.owed = max(0, d.owed-1)
		return d.owed > 0
	}
	if d.owed == 0 && !saturated(r, inputs) {
		d.evidence, d.repeats = d.evidence+d.surprise, d.repeats+1
	}
	if d.owed > 0 || d.evidence >= proofBits || d.repeats >= longestQuiet {
		d.owed = 2
	}
	return d.owed > 0
}

// saturated reports whether clipping explains a repeat: some inputs are on a
// rail, and the rest are grounded.
func saturated(r *Reading, inputs []Channel) (clipped bool) {
	for i := range inputs {
		if inputs[i].Clipped(r[i]) {
			clipped = true
		} else if r[i] != 0 {
			return false
		}
	}
	return clipped
}

// speedMonitor notices a bus whose clock has slowed. Preemption makes single
// transfers slow, so only an unbroken run of them changes its mind.
type speedMonitor struct {
	latest, fastest, margin time.Duration
	contrary                int
	slow                    bool
}

const speedRun = 32

func newSpeedMonitor(spec Spec) speedMonitor {
	return speedMonitor{fastest: spec.Budget(), margin: spec.Wire * 3 / 4}
}

func (m *speedMonitor) add(took time.Duration) {
	m.latest, m.fastest = took, min(m.fastest, took)
	if slow := took > m.fastest+m.margin; slow == m.slow {
		m.contrary = 0
	} else if m.contrary++; m.contrary == speedRun {
		m.slow, m.contrary = slow, 0
	}
}
