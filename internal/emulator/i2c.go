package emulator

import (
	"errors"
	"time"

	"periph.io/x/conn/v3/physic"
)

var (
	errNoAck     = errors.New("remote I/O error")
	errNoSetting = errors.New("the speed of an I2C bus is set at boot")
)

// I2C is an emulated i2c.Bus.
type I2C struct {
	board    *Board
	byteTime time.Duration // nine clocks
	targets  map[uint16]*target
}

// target is a chip on an I2C bus.
type target struct {
	Socket
	// transfer takes a write, a repeated start and a read, which begins at the
	// time given. It reports whether the chip acknowledged.
	transfer func(now time.Duration, w, r []byte) bool
}

// I2C adds a bus whose clock runs at this speed.
func (b *Board) I2C(speed physic.Frequency) *I2C {
	return &I2C{board: b, byteTime: 9 * time.Second / time.Duration(speed/physic.Hertz), targets: map[uint16]*target{}}
}

func (*I2C) String() string { return "emulated I2C" }

// SetSpeed fails, as it does on a Raspberry Pi.
func (*I2C) SetSpeed(physic.Frequency) error { return errNoSetting }

// Tx implements i2c.Bus.
func (bus *I2C) Tx(address uint16, w, r []byte) error {
	t := bus.targets[address]
	if t == nil {
		return errNoAck
	}
	now := bus.board.Now()
	t.update(now)
	header := 1 + len(w) + min(len(r), 1)
	if t.trouble&(unplugged|NoAck) != 0 || !t.transfer(now+bus.board.backlog+time.Duration(header)*bus.byteTime, w, r) {
		t.spend(bus.byteTime)
		return errNoAck
	}
	t.spend(time.Duration(header+len(r)) * bus.byteTime)
	return nil
}
