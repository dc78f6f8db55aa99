package emulator

import "time"

type mpu6050 struct {
	target
	memsCore
	registers [256]byte
	resetEnds time.Duration
}

// MPU6050 adds the gyro of an MPU-6050.
func (bus *I2C) MPU6050(name string, address uint16, inputs Inputs) *Socket {
	c := &mpu6050{memsCore: memsCore{inputs: inputs}}
	c.target = target{Socket{board: bus.board, name: name, powerUp: c.reset}, c.transfer}
	c.reset(0)
	bus.targets[address] = &c.target
	return &c.Socket
}

func (c *mpu6050) reset(time.Duration) { c.registers = [256]byte{0x6B: 0x40, 0x75: 0x68} }

func (c *mpu6050) asleep() bool { return c.registers[0x6B]&0x40 != 0 }

func (c *mpu6050) transfer(now time.Duration, w, r []byte) bool {
	if len(w) == 0 || now < c.resetEnds {
		return false
	}
	for i, value := range w[1:] {
		c.write(now, w[0]+byte(i), value)
	}
	if len(r) > 0 {
		c.sample(now) // one burst is one instant
		copy(r, c.registers[w[0]:])
	}
	return true
}

func (c *mpu6050) write(now time.Duration, address, value byte) {
	switch {
	case address == 0x6B && value&0x80 != 0:
		c.reset(now)
		c.resetEnds = c.board.Now() + 100*time.Millisecond
	case address == 0x6B && c.asleep():
		c.registers[address], c.readyAt = value, now+30*time.Millisecond
	case address != 0x75:
		c.registers[address] = value
	}
}

func (c *mpu6050) sample(now time.Duration) {
	if c.asleep() || c.trouble&Frozen != 0 {
		return
	}
	filter := min(c.registers[0x1A]&7, 3)
	period := time.Millisecond * time.Duration(1+int(c.registers[0x19]))
	if filter == 0 {
		period /= 8
	}
	if c.advance(now, period, microseconds([4]int{980, 1900, 2800, 4800}[filter])) {
		c.store(c.board, c.registers[0x43:], [4]float64{131, 65.5, 32.8, 16.4}[c.registers[0x1B]>>3&3], -32768)
	}
}
