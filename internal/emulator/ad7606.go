package emulator

import (
	"time"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

// sarCore is what the AD7606 and AD7606B have in common: eight inputs that a
// rising edge samples, and output registers that load when the conversion ends.
type sarCore struct {
	SPI
	inputs Inputs
	rangeV [8]float64
	length time.Duration // of a conversion
	awake  bool

	began, ends      time.Duration
	busy, sampled    bool
	volts            [8]float64
	pending, results [8]int16
}

func (c *sarCore) attach(convst *Pin) {
	c.triggered, c.board.converters = true, append(c.board.converters, c)
	convst.listen(func(level gpio.Level, now time.Duration) {
		if level == gpio.High {
			c.update(now)
			c.trigger(now)
		}
	})
}

func (c *sarCore) trigger(now time.Duration) {
	if c.settle(now); !c.busy && c.awake && c.trouble&Frozen == 0 {
		c.began, c.ends, c.busy, c.sampled = now, now+c.length, true, false
	}
}

func (c *sarCore) convert() {
	if !c.busy || c.sampled {
		return
	}
	const filterDelay = 15 * time.Microsecond
	c.inputs(&c.volts, c.began+c.length/2-filterDelay)
	for i, v := range &c.volts {
		c.pending[i] = int16(c.board.quantise(v/c.rangeV[i]*(1<<15), -1<<15, 1<<15-1))
	}
	c.sampled = true
}

func (c *sarCore) settle(now time.Duration) {
	if c.busy && now >= c.ends {
		c.convert()
		c.results, c.busy = c.pending, false
	}
}

// output returns what a read sees: while the chip is busy, the conversion before.
func (c *sarCore) output(now time.Duration) *[8]int16 {
	if c.settle(now); c.busy {
		c.board.violate("AD7606: read before the conversion ended")
	}
	return &c.results
}

func (c *sarCore) clear() { c.busy, c.results = false, [8]int16{} }

// onPulse calls reset at the end of each high pulse that lasts long enough.
func (c *sarCore) onPulse(pin *Pin, shortest time.Duration, reset func(now time.Duration)) {
	var rose time.Duration
	pin.listen(func(level gpio.Level, now time.Duration) {
		if level == gpio.High {
			rose = now
		} else if now-rose >= shortest {
			reset(now)
		}
	})
}

type ad7606 struct {
	sarCore
	word int // the next to be shifted out
}

// AD7606 adds a plain AD7606 with these straps.
func (b *Board) AD7606(name string, inputs Inputs, convst, reset *Pin, rangeV float64, oversampling int) *SPI {
	c := new(ad7606)
	c.inputs = inputs
	c.SPI = SPI{
		Socket: Socket{board: b, name: name, powerUp: func(time.Duration) { c.clear(); c.awake = false }},
		modes:  []spi.Mode{spi.Mode2}, limit: 15 * physic.MegaHertz, frame: c.frame,
	}
	c.length = map[int]time.Duration{1: 4200, 2: 9100, 4: 18800, 8: 39000, 16: 78000, 32: 158000, 64: 315000}[oversampling]
	for i := range c.rangeV {
		c.rangeV[i] = rangeV
	}
	c.attach(convst)
	c.onPulse(reset, 50*time.Nanosecond, func(time.Duration) { c.clear(); c.awake, c.word = true, 0 })
	return &c.SPI
}

// frame keeps its place between chip selects, so a short read rotates the inputs.
func (c *ad7606) frame(now time.Duration, _, reply []byte) {
	if len(reply) != 16 {
		c.board.violate("AD7606: a read must be 16 bytes")
	}
	results := c.output(now)
	for i := 0; i+1 < len(reply); i += 2 {
		reply[i], reply[i+1] = byte(results[c.word]>>8), byte(results[c.word])
		c.word = (c.word + 1) % 8
	}
}
