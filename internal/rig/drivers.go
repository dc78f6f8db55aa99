package rig

import (
	"fmt"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/daq/ad7606"
	"github.com/ommatid/ommatid/daq/ads131m08"
	"github.com/ommatid/ommatid/daq/ads7138"
	"github.com/ommatid/ommatid/gyro/icm42688"
	"github.com/ommatid/ommatid/gyro/mpu6050"
)

// shared holds the lines that several chips have in common.
type shared struct {
	ad7606    *ad7606.Lines
	ads131m08 *ads131m08.Bank
}

// wire connects a driver to each chip of a config.
func wire(cfg *config.Config, b board) (daq.Wiring, error) {
	w := daq.Wiring{Period: cfg.Period(), Clock: b, BusTime: b.BusTime}
	if len(cfg.Chips) == 0 {
		return w, errNoChips
	}
	var (
		lines shared
		err   error
	)
	if cfg.Has(config.AD7606) || cfg.Has(config.AD7606B) {
		if lines.ad7606, err = ad7606Lines(cfg, b); err != nil {
			return w, err
		}
		w.Trigger = lines.ad7606
	}
	if cfg.Has(config.ADS131M08) {
		if lines.ads131m08, err = ads131m08Bank(cfg, b); err != nil {
			return w, err
		}
		w.ChipClock = lines.ads131m08
	}
	for i := range cfg.Chips {
		chip := &cfg.Chips[i]
		device, err := connect(chip, cfg.RateHz, b, lines)
		if err != nil {
			return w, fmt.Errorf("%s: %w", chip.Name, err)
		}
		wired := daq.Chip{Device: device, Spec: chip.Spec}
		for _, wire := range chip.Wires {
			wired.Channels = append(wired.Channels, wire.Channel)
		}
		w.Chips = append(w.Chips, wired)
	}
	return w, nil
}

func connect(chip *config.Chip, rateHz float64, b board, lines shared) (daq.Device, error) {
	if chip.Port.I2C {
		bus, err := b.I2C(chip)
		if err != nil {
			return nil, err
		}
		if chip.Type == config.MPU6050 {
			return mpu6050.New(bus, chip.MPU6050())
		}
		return ads7138.New(bus, chip.ADS7138())
	}
	port, err := b.SPI(chip)
	if err != nil {
		return nil, err
	}
	switch chip.Type {
	case config.AD7606:
		return ad7606.New(port, lines.ad7606, chip.AD7606())
	case config.AD7606B:
		return ad7606.NewB(port, lines.ad7606, chip.AD7606B())
	case config.ADS131M08:
		return ads131m08.New(port, lines.ads131m08, chip.ADS131M08(rateHz))
	default:
		return icm42688.New(port, chip.ICM42688())
	}
}

func ad7606Lines(cfg *config.Config, b board) (*ad7606.Lines, error) {
	var pins ad7606.Pins
	var err error
	pins.Convst, err = b.Pin(cfg.Pins.Convst)
	if err == nil && cfg.Has(config.AD7606) {
		pins.ResetPlain, err = b.Pin(cfg.Pins.PlainReset)
	}
	if err == nil && cfg.Has(config.AD7606B) {
		pins.ResetB, err = b.Pin(cfg.Pins.Reset)
	}
	if err != nil {
		return nil, err
	}
	return ad7606.NewLines(pins, b)
}

func ads131m08Bank(cfg *config.Config, b board) (*ads131m08.Bank, error) {
	drdy, err := b.Pin(cfg.Pins.DRDY)
	if err != nil {
		return nil, err
	}
	sync, err := b.Pin(cfg.Pins.Sync)
	if err != nil {
		return nil, err
	}
	return ads131m08.NewBank(drdy, sync, b, cfg.Period())
}
