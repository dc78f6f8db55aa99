package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
)

// The bounds of rate_hz.
const (
	minRateHz = 10
	maxRateHz = 50_000
)

func (c *Config) check() error {
	if _, _, err := net.SplitHostPort(c.Listen); err != nil {
		return fmt.Errorf(`listen: %q is not a host and port such as "127.0.0.1:9361"`, c.Listen)
	}
	if (c.Record.AtBoot || c.Record.RequireMount) && c.Record.Dir == "" {
		return errors.New("record.dir: needed for at_boot and require_mount")
	}
	if err := cmp.Or(
		within("rate_hz", c.RateHz, minRateHz, maxRateHz),
		within("dark_v", c.DarkV, -10, 10),
		within("analog_gyro.zero_v", c.AnalogGyro.ZeroV, -10, 10),
		within("analog_gyro.delay_ms", c.AnalogGyro.DelayMs, 0, gyro.MaxLagMs),
	); err != nil {
		return err
	}
	if err := c.Table.Validate(); err != nil {
		return fmt.Errorf("table: %w", err)
	}
	if len(c.Chips) > daq.MaxChips {
		return fmt.Errorf("chip: there are %d, and the limit is %d", len(c.Chips), daq.MaxChips)
	}
	for i := range c.Chips {
		chip := &c.Chips[i]
		chip.Name = cmp.Or(chip.Name, fmt.Sprintf("chip%d", i))
		if err := cmp.Or(chip.resolve(c.RateHz), chip.clash(c.Chips[:i])); err != nil {
			return fmt.Errorf("chip %q: %w", chip.Name, err)
		}
	}
	return cmp.Or(c.checkChannels(), c.checkPins())
}

func within(key string, value, lowest, highest float64) error {
	if value >= lowest && value <= highest {
		return nil
	}
	return fmt.Errorf("%s: %v is not between %v and %v", key, value, lowest, highest)
}

func (c *Config) checkChannels() error {
	var feeder [daq.Channels]string
	for _, chip := range c.Chips {
		for input, wire := range chip.Wires {
			if wire.Channel == daq.Unwired {
				continue
			}
			here := fmt.Sprintf("input %d of %s", input+1, chip.Name)
			if other := feeder[wire.Channel]; other != "" {
				return fmt.Errorf("channels: %s is mapped twice: to %s, and to %s", daq.ChannelName(wire.Channel), other, here)
			}
			feeder[wire.Channel] = here
			if wire.Channel >= daq.FirstGyro && !chip.Type.IsGyro() {
				if err := within("analog_gyro.volts_per_dps", c.AnalogGyro.VoltsPerDPS, 1e-6, 1); err != nil {
					return fmt.Errorf("%w, and %s is an analog gyro", err, here)
				}
			}
		}
	}
	return nil
}

// Has reports whether the rig has a chip of this type.
func (c *Config) Has(t Type) bool {
	return slices.ContainsFunc(c.Chips, func(chip Chip) bool { return chip.Type == t })
}

func (c *Config) checkPins() error {
	plain, b, sigmaDelta := c.Has(AD7606), c.Has(AD7606B), c.Has(ADS131M08)
	user := map[string]string{}
	for _, pin := range []struct {
		key, name string
		needed    bool
		by        string
	}{
		{"pins.convst", c.Pins.Convst, plain || b, "an AD7606 or AD7606B"},
		{"pins.reset", c.Pins.Reset, b || plain && c.Pins.PlainReset == "", "an AD7606 or AD7606B"},
		{"pins.plain_reset", c.Pins.PlainReset, plain && b, "an AD7606 beside an AD7606B, whose settings a shared reset would wipe"},
		{"pins.drdy", c.Pins.DRDY, sigmaDelta, "an ADS131M08"},
		{"pins.sync", c.Pins.Sync, sigmaDelta, "an ADS131M08"},
		{key: "panel.button", name: c.Panel.Button},
		{key: "panel.led", name: c.Panel.LED},
	} {
		switch {
		case pin.name == "" && pin.needed:
			return fmt.Errorf("%s: needed for %s", pin.key, pin.by)
		case pin.name != "" && user[pin.name] != "":
			return fmt.Errorf("%s: %s is already %s", pin.key, pin.name, user[pin.name])
		}
		user[pin.name] = pin.key
	}
	c.Pins.PlainReset = cmp.Or(c.Pins.PlainReset, c.Pins.Reset)
	return nil
}
