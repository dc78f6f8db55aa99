package emulator

import (
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/ommatid/ommatid/internal/crc"
)

type ad7606b struct {
	sarCore
	registers    [0x40]byte
	registerMode bool
	addressed    byte
	readyAt      time.Duration
	crc16, crc8  *crc.Table
}

// AD7606B adds an AD7606B strapped for software mode.
func (b *Board) AD7606B(name string, inputs Inputs, convst, reset *Pin) *SPI {
	c := &ad7606b{crc16: crc.NewTable(0x755B), crc8: crc.NewTable(0x0700)}
	c.inputs = inputs
	c.SPI = SPI{
		Socket: Socket{board: b, name: name, powerUp: func(now time.Duration) { c.reset(now - time.Millisecond) }},
		modes:  []spi.Mode{spi.Mode2}, limit: 22500 * physic.KiloHertz, frame: c.frame,
	}
	c.sleep = func() { c.awake = false }
	c.attach(convst)
	c.onPulse(reset, 3*time.Microsecond, c.reset)
	return &c.SPI
}

func (c *ad7606b) reset(now time.Duration) {
	c.registers = [0x40]byte{0x02: 0x08, 0x03: 0x33, 0x04: 0x33, 0x05: 0x33, 0x06: 0x33, 0x21: 0x01, 0x2F: 0x14}
	c.awake, c.registerMode, c.readyAt = true, false, now+253*time.Microsecond
	c.clear()
	c.configure()
}

func (c *ad7606b) configure() {
	for i := range c.rangeV {
		c.rangeV[i] = [4]float64{2.5, 5, 10, 10}[c.registers[0x03+i/2]>>(4*(i%2))&3]
	}
	c.length = microseconds([9]int{1, 3, 5, 10, 20, 41, 81, 162, 324}[min(c.registers[0x08]&0x0F, 8)])
}

func (c *ad7606b) checksummed() bool { return c.registers[0x21]&0x04 != 0 }

func (c *ad7606b) frame(now time.Duration, command, reply []byte) {
	if !c.awake || now < c.readyAt || len(command) < 2 {
		return
	}
	if c.registerMode {
		reply[1] = c.registers[c.addressed]
		if c.checksummed() && len(reply) > 2 {
			reply[2] = byte(c.crc8.Sum(0, reply[:2]) >> 8)
		}
	} else {
		c.shiftData(now, reply)
	}
	if !c.checksummed() || len(command) > 2 && c.crc8.Sum(0, command[:3]) == 0 {
		c.obey(command[0], command[1])
	}
}

func (c *ad7606b) obey(command, value byte) {
	switch address := command & 0x3F; {
	case command&0xC0 == 0x40:
		c.registerMode, c.addressed = true, address
	case !c.registerMode, command&0x80 != 0:
	case address == 0x00:
		c.registerMode = false
	case address != 0x01 && address != 0x2F:
		c.registers[address] = value
		c.configure()
	}
}

// shiftData sends what DOUTA carries: all the inputs only if it is the sole data line.
func (c *ad7606b) shiftData(now time.Duration, reply []byte) {
	var buffer [26]byte
	data := buffer[:0]
	config := c.registers[0x02]
	for input, code := range c.output(now)[:8>>(config>>3&3)] {
		data = append(data, byte(code>>8), byte(code))
		if config&0x40 != 0 {
			data = append(data, byte(input))
		}
	}
	if c.checksummed() {
		sum := c.crc16.Sum(0, data)
		data = append(data, byte(sum>>8), byte(sum))
	}
	copy(reply, data)
}
