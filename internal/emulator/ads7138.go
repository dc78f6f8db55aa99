package emulator

import (
	"math/bits"
	"time"
)

type ads7138 struct {
	target
	bus     *I2C
	inputs  Inputs
	supplyV float64

	registers      [256]byte
	readyAt, began time.Duration
	volts          [8]float64
}

// ADS7138 adds an ADS7138. Only its autonomous mode is emulated.
func (bus *I2C) ADS7138(name string, address uint16, inputs Inputs, supplyV float64) *Socket {
	c := &ads7138{bus: bus, inputs: inputs, supplyV: supplyV}
	c.target = target{Socket{board: bus.board, name: name, powerUp: c.reset}, c.transfer}
	c.registers[0x00] = 0x81
	bus.targets[address] = &c.target
	return &c.Socket
}

func (c *ads7138) reset(now time.Duration) {
	c.registers, c.readyAt = [256]byte{0x00: 0x81}, now+5*time.Millisecond
}

func (c *ads7138) transfer(now time.Duration, w, r []byte) bool {
	if len(w) < 2 {
		c.board.violate("ADS7138: a transfer starts with an opcode and a register")
		return false
	}
	switch opcode, address := w[0], w[1]; {
	case opcode == 0x10 && len(w) == 2 && len(r) == 1, opcode == 0x30 && len(w) == 2:
		for i := range r {
			r[i] = c.read(now+time.Duration(i)*c.bus.byteTime, address+byte(i))
		}
	case len(w) != 3 || len(r) != 0:
		c.board.violate("ADS7138: malformed transfer")
	case opcode == 0x08:
		c.write(now, address, w[2])
	case opcode == 0x18:
		c.write(now, address, c.registers[address]|w[2])
	case opcode == 0x20:
		c.write(now, address, c.registers[address]&^w[2])
	default:
		c.board.violate("ADS7138: unknown opcode")
	}
	return true
}

func (c *ads7138) write(now time.Duration, address, value byte) {
	switch {
	case address == 0x01 && value&0x01 != 0:
		c.reset(c.board.Now())
	case now < c.readyAt: // still resetting
	case address == 0x00:
		c.registers[0x00] &^= value & 0x01
	default:
		c.registers[address], c.began = value, now
	}
}

// read refreshes a result as its low byte goes out.
func (c *ads7138) read(now time.Duration, address byte) byte {
	mask, input := c.registers[0x12], int(address-0xA0)/2
	converting := c.registers[0x04] == 0x20 && c.registers[0x10]&0x11 == 0x11 && c.registers[0x01]&0x20 != 0
	if address&0xF1 != 0xA0 || mask>>input&1 == 0 || !converting || c.trouble&Frozen != 0 {
		return c.registers[address]
	}
	extraBits := min(c.registers[0x03]&7, 4)
	averaging := time.Microsecond << (c.registers[0x03] & 7)
	round := averaging * time.Duration(bits.OnesCount8(mask))
	first := c.began + averaging*time.Duration(1+bits.OnesCount8(mask&(1<<input-1)))
	if now >= first {
		c.inputs(&c.volts, first+(now-first).Truncate(round)-averaging/2)
		code := c.board.quantise(c.volts[input]/c.supplyV*float64(int(4096)<<extraBits), 0, 4095<<extraBits) << (4 - extraBits)
		c.registers[address], c.registers[address+1] = byte(code), byte(code>>8)
	}
	return c.registers[address]
}
