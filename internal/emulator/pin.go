package emulator

import (
	"time"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/gpio/gpiotest"
)

// Pin is a GPIO line of a board. Its level can be read back.
type Pin struct {
	gpiotest.Pin
	board     *Board
	listeners []func(gpio.Level, time.Duration)
	driver    func() gpio.Level
}

// Pin returns the line of this name. It starts low.
func (b *Board) Pin(name string) *Pin {
	if b.pins[name] == nil {
		b.pins[name] = &Pin{Pin: gpiotest.Pin{N: name}, board: b}
	}
	return b.pins[name]
}

// Out drives the line, and tells the chips on it of an edge.
func (p *Pin) Out(level gpio.Level) error {
	if p.Pin.Read() != level {
		now := p.board.Now() // every chip sees the edge at the same instant
		for _, listener := range p.listeners {
			listener(level, now)
		}
	}
	return p.Pin.Out(level)
}

// Read returns the level that a chip or the host drives.
func (p *Pin) Read() gpio.Level {
	if p.driver != nil {
		return p.driver()
	}
	return p.Pin.Read()
}

// Cut parts the line from the chip that drives it, and leaves it at a level.
func (p *Pin) Cut(level gpio.Level) { p.driver = func() gpio.Level { return level } }

func (p *Pin) listen(onEdge func(gpio.Level, time.Duration)) {
	p.listeners = append(p.listeners, onEdge)
}
