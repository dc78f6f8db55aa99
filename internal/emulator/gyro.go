package emulator

import "time"

// memsCore is what the digital gyros have in common: three axes, sampled by a
// clock that is somewhat off, into registers that hold only the newest sample.
type memsCore struct {
	inputs Inputs
	// readyAt is when the gyro, once switched on, gives its first sample.
	readyAt  time.Duration
	sampleAt time.Duration
	rates    [8]float64
}

// gyroClockError is how fast a gyro's own clock runs.
const gyroClockError = 1.008

// advance takes the newest sample, and reports whether it is a new one.
func (c *memsCore) advance(now, nominalPeriod, filterDelay time.Duration) bool {
	at := c.readyAt + (now - c.readyAt).Truncate(time.Duration(float64(nominalPeriod)/gyroClockError))
	if now < c.readyAt || at == c.sampleAt {
		return false
	}
	c.sampleAt = at
	c.inputs(&c.rates, at-filterDelay)
	return true
}

// store writes the sample into six registers, high bytes first.
func (c *memsCore) store(b *Board, registers []byte, countsPerDPS float64, lowest int32) {
	for axis, rate := range c.rates[:3] {
		code := b.quantise(rate*countsPerDPS, lowest, 32767)
		registers[2*axis], registers[2*axis+1] = byte(code>>8), byte(code)
	}
}
