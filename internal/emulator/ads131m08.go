package emulator

import (
	"encoding/binary"
	"time"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/ommatid/ommatid/internal/crc"
)

// CrystalError is the fraction by which the ADS131M08s' oscillator runs fast.
const CrystalError = 80e-6

type ads131m08 struct {
	SPI
	inputs Inputs
	cycle  float64 // of CLKIN, in nanoseconds
	crc    *crc.Table

	registers [64]uint16
	reply     uint16
	replying  bool // otherwise the next frame starts with STATUS

	// Samples are numbered from the filters' last restart. The queue holds those after taken, up to made.
	restarted   time.Duration
	made, taken int64
	volts       [8]float64
	codes       [8]int32
}

// ADS131M08 adds an ADS131M08 on an external clock. drdy is nil if that pin is left open.
func (b *Board) ADS131M08(name string, inputs Inputs, clockHz float64, sync, drdy *Pin) *SPI {
	c := &ads131m08{inputs: inputs, cycle: 1e9 / clockHz / (1 + CrystalError), crc: crc.NewTable(0x1021)}
	c.SPI = SPI{
		Socket: Socket{board: b, name: name, powerUp: c.reset},
		modes:  []spi.Mode{spi.Mode1}, limit: 25 * physic.MegaHertz, frame: c.frame,
	}
	c.reset(b.Now())
	fell := b.Now()
	sync.listen(func(level gpio.Level, now time.Duration) {
		if c.update(now); level == gpio.Low {
			fell = now
			c.restart(now)
		} else if float64(now-fell) >= 2048*c.cycle {
			c.reset(now)
		}
	})
	if drdy != nil {
		drdy.driver = c.dataReady
	}
	return &c.SPI
}

func (c *ads131m08) reset(now time.Duration) {
	c.registers = [64]uint16{0x00: 0x2803, 0x02: 0x0510, 0x03: 0xFF0E, 0x06: 0x0600}
	c.replying = false
	c.restart(now)
}

func (c *ads131m08) restart(now time.Duration) { c.restarted, c.made, c.taken = now, 0, 0 }

func (c *ads131m08) ratio() float64 { return float64(int(128) << (c.registers[0x03] >> 2 & 7)) }

// queued brings the queue of two samples up to date, and reports whether it holds any.
func (c *ads131m08) queued(now time.Duration) bool {
	made := int64(float64(now-c.restarted) / (2 * c.cycle * c.ratio()))
	if c.trouble&Frozen != 0 {
		c.taken = made
	}
	c.made, c.taken = made, max(c.taken, made-2)
	return c.made > c.taken
}

func (c *ads131m08) dataReady() gpio.Level {
	now := c.board.Now()
	if c.update(now); c.trouble&unplugged != 0 {
		return c.trouble&StuckHigh != 0
	}
	return gpio.Level(!c.queued(now))
}

// take converts the oldest sample in the queue. One that the filter had no time to fill is low.
func (c *ads131m08) take() {
	c.taken++
	modulator := 2 * c.cycle
	sinc3 := min(c.ratio(), 1024)
	end, span := float64(c.taken)*c.ratio()*modulator, (3*sinc3+c.ratio()-sinc3)*modulator
	c.inputs(&c.volts, c.restarted+time.Duration(end-span/2))
	for i, v := range &c.volts {
		c.codes[i] = c.board.quantise(min(1, end/span)*v/1.2*(1<<23), -1<<23, 1<<23-1)
	}
}

func (c *ads131m08) frame(now time.Duration, command, reply []byte) {
	if len(command) != 30 {
		c.board.violate("ADS131M08: a frame is ten 24-bit words")
		return
	}
	first := c.registers[0x02] & 0x0700 // STATUS mirrors "reset seen" and the word size
	if c.queued(now) {
		first |= 0x00FF
		c.take()
	}
	if c.replying {
		first = c.reply
	}
	binary.BigEndian.PutUint16(reply, first)
	for i, code := range &c.codes {
		reply[3+3*i], reply[4+3*i], reply[5+3*i] = byte(code>>16), byte(code>>8), byte(code)
	}
	binary.BigEndian.PutUint16(reply[27:], c.crc.Sum(0xFFFF, reply[:27]))
	c.obey(now, binary.BigEndian.Uint16(command), binary.BigEndian.Uint16(command[3:]))
}

func (c *ads131m08) obey(now time.Duration, command, value uint16) {
	switch address := command >> 7 & 0x3F; {
	case command == 0x0011:
		c.reset(now)
		c.reply, c.replying = 0xFF28, true
	case command&0xE07F == 0xA000:
		c.reply, c.replying = c.registers[address], true
	case command&0xE07F == 0x6000 && address > 0x01:
		c.registers[address] = value
		c.reply, c.replying = 0x4000|address<<7, true
		if address == 0x03 {
			c.restart(now)
		}
	default:
		c.replying = false
	}
}
