package rig

import (
	"fmt"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/spi"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/emulator"
	"github.com/ommatid/ommatid/internal/sim"
)

// Emulate builds the rig from emulated chips that are wired to a world, whose
// time starts now. The faults' times start when the chips are set up, and it
// returns. Like OpenDegraded, it accepts chips that are Missing.
func Emulate(cfg *config.Config, world sim.World, clock daq.Clock, faults ...Injection) (*Rig, error) {
	e := &emulation{
		Board:   emulator.NewBoard(clock),
		sensors: newSensors(cfg, world, clock.Now()),
		ports:   map[string]*emulator.SPI{},
		buses:   map[int]*emulator.I2C{},
	}
	sockets := make([]*emulator.Socket, len(cfg.Chips))
	for i := range cfg.Chips {
		sockets[i] = e.mount(cfg, &cfg.Chips[i])
	}
	for _, fault := range faults {
		if err := e.inject(fault, cfg, sockets); err != nil {
			return nil, fmt.Errorf("cannot inject %v: %w", fault, err)
		}
	}
	r, err := start(cfg, e)
	e.StartFaults()
	e.sensors.faultsFrom = clock.Now()
	return r, err
}

// emulation is a board of emulated chips.
type emulation struct {
	*emulator.Board
	sensors   *sensors
	ports     map[string]*emulator.SPI // by chip
	buses     map[int]*emulator.I2C
	drdyWired bool
}

func (e *emulation) mount(cfg *config.Config, chip *config.Chip) *emulator.Socket {
	inputs, pin := e.sensors.inputs(chip), e.Board.Pin
	if chip.Port.I2C {
		if e.buses[chip.Port.Bus] == nil {
			e.buses[chip.Port.Bus] = e.Board.I2C(chip.Speed())
		}
		if chip.Type == config.MPU6050 {
			return e.buses[chip.Port.Bus].MPU6050(chip.Name, chip.Address, inputs)
		}
		return e.buses[chip.Port.Bus].ADS7138(chip.Name, chip.Address, inputs, chip.RangeV)
	}
	var port *emulator.SPI
	switch chip.Type {
	case config.AD7606:
		port = e.AD7606(chip.Name, inputs, pin(cfg.Pins.Convst), pin(cfg.Pins.PlainReset), chip.RangeV, chip.Oversampling)
	case config.AD7606B:
		port = e.AD7606B(chip.Name, inputs, pin(cfg.Pins.Convst), pin(cfg.Pins.Reset))
	case config.ADS131M08:
		var drdy *emulator.Pin
		if !e.drdyWired {
			drdy, e.drdyWired = pin(cfg.Pins.DRDY), true
		}
		port = e.ADS131M08(chip.Name, inputs, chip.ClockHz, pin(cfg.Pins.Sync), drdy)
	default:
		port = e.ICM42688(chip.Name, inputs)
	}
	e.ports[chip.Name] = port
	return &port.Socket
}

func (e *emulation) SPI(chip *config.Chip) (spi.Port, error) { return e.ports[chip.Name], nil }
func (e *emulation) I2C(chip *config.Chip) (i2c.Bus, error)  { return e.buses[chip.Port.Bus], nil }
func (e *emulation) Pin(name string) (gpio.PinIO, error)     { return e.Board.Pin(name), nil }
func (e *emulation) Close() error                            { return nil }
