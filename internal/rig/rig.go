// Package rig builds an instrument from a config, on real buses or emulated
// ones. The same drivers run on both.
package rig

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/spi"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
)

// board is what chips are attached to.
type board interface {
	daq.Clock
	io.Closer
	BusTime() time.Duration
	SPI(*config.Chip) (spi.Port, error)
	I2C(*config.Chip) (i2c.Bus, error)
	Pin(name string) (gpio.PinIO, error)
}

// Rig is a daq.Instrument whose chips have been set up.
type Rig struct {
	*daq.Scanner
	config  *config.Config
	board   board
	atStart [daq.MaxChips]daq.Fault
}

// An AD7606B may take over two seconds to answer after power-up, and a chip's
// setup takes a frame for each step.
const (
	startPatience = 2500 * time.Millisecond
	startFrames   = 64
)

var errNoChips = errors.New("the config describes no rig: it has no [[chip]]")

// start takes over the board, and closes it on failure.
func start(cfg *config.Config, b board) (*Rig, error) {
	wiring, err := wire(cfg, b)
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	r := &Rig{Scanner: daq.NewScanner(wiring), config: cfg, board: b}
	r.atStart = r.Start(startPatience + startFrames*cfg.Period())
	return r, nil
}

// Layout says what the rig's counts mean.
func (r *Rig) Layout() *daq.Layout { return r.config.Layout() }

// Pin returns a GPIO line by name. An emulated one reads back the level last written.
func (r *Rig) Pin(name string) (gpio.PinIO, error) { return r.board.Pin(name) }

// Close releases the buses.
func (r *Rig) Close() error { return r.board.Close() }

// Missing names the chips that did not come up when the rig was opened.
func (r *Rig) Missing() error {
	var errs []error
	for i, chip := range r.config.Chips {
		if fault := r.atStart[i]; !slices.Contains([]daq.Fault{daq.Healthy, daq.SlowBus}, fault) {
			errs = append(errs, fmt.Errorf("%s (%s on %s) did not start: %v; %s", chip.Name, chip.Type, chip.Bus, fault, fault.Remedy()))
		}
	}
	return errors.Join(errs...)
}
