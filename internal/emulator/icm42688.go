package emulator

import (
	"math"
	"time"

	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

type icm42688 struct {
	SPI
	memsCore
	banks     [2][128]byte
	bank      byte
	busyUntil time.Duration

	fast        bool // above the rate at which the erratum strikes
	frozenUntil time.Duration
}

// ICM42688 adds the gyro of an ICM-42688-P, erratum included.
func (b *Board) ICM42688(name string, inputs Inputs) *SPI {
	c := &icm42688{memsCore: memsCore{inputs: inputs}}
	c.SPI = SPI{
		Socket: Socket{board: b, name: name, powerUp: c.reset},
		modes:  []spi.Mode{spi.Mode0, spi.Mode3}, limit: 24 * physic.MegaHertz, frame: c.frame,
	}
	c.reset(b.Now() - time.Second)
	return &c.SPI
}

func (c *icm42688) reset(now time.Duration) {
	c.banks = [2][128]byte{
		{0x25: 0x80, 0x27: 0x80, 0x29: 0x80, 0x2D: 0x10, 0x4C: 0x30, 0x4D: 0x91, 0x4F: 0x06, 0x75: 0x47},
		{0x0C: 0x0D, 0x0D: 0xAA, 0x0E: 0x80},
	}
	c.bank, c.busyUntil = 0, now+time.Millisecond
}

func (c *icm42688) frame(now time.Duration, command, reply []byte) {
	address := command[0] & 0x7F
	if command[0]&0x80 == 0 {
		for i, value := range command[1:] {
			c.write(now, (address+byte(i))&0x7F, value)
		}
		return
	}
	c.sample(now + c.board.backlog)
	copy(reply[1:], c.banks[c.bank][address:])
	if c.bank == 0 && address <= 0x2D && int(address)+len(reply)-1 > 0x2D {
		c.banks[0][0x2D] = 0 // cleared by reading
	}
}

func (c *icm42688) on() bool { return c.banks[0][0x4E]&0x0C == 0x0C }

func (c *icm42688) write(now time.Duration, address, value byte) {
	switch {
	case now < c.busyUntil:
	case address == 0x76:
		c.bank = value & 1
	case c.bank == 0 && address == 0x11 && value&1 != 0:
		c.reset(now)
	case c.bank == 0 && address == 0x4E:
		c.banks[0][address], c.busyUntil, c.readyAt = value, now+200*time.Microsecond, now+30*time.Millisecond
	case c.on() && address != 0x4F:
		c.board.violate("ICM-42688-P: only rate, range and mode may change while it runs")
	default:
		c.banks[c.bank][address] = value
	}
}

func (c *icm42688) sample(now time.Duration) {
	registers := &c.banks[0]
	if !c.on() || c.trouble&Frozen != 0 {
		return
	}
	rateCode := min(max(registers[0x4F]&0x0F, 3), 6)
	antiAliasHz := 43 * float64(max(c.banks[1][0x0C], 1))
	delay := time.Duration(math.Sqrt2/(2*math.Pi*antiAliasHz)*float64(time.Second)) +
		microseconds([4]int{200, 400, 800, 2100}[rateCode-3])
	if !c.advance(now, 125*time.Microsecond<<(rateCode-3), delay) {
		return
	}
	registers[0x2D] |= 0x08

	fast := max(math.Abs(c.rates[0]), math.Abs(c.rates[1]), math.Abs(c.rates[2])) > 100
	if fast != c.fast && registers[0x4D]>>6 != 0b01 {
		c.frozenUntil = now + 1500*time.Microsecond
	}
	if c.fast = fast; now >= c.frozenUntil {
		c.store(c.board, registers[0x25:], [4]float64{16.4, 32.8, 65.5, 131}[registers[0x4F]>>5&3], -32766)
	}
}
