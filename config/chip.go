package config

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ommatid/ommatid/daq"
)

// Chip is one [[chip]] table.
type Chip struct {
	Name     string   `toml:"name"`
	Type     Type     `toml:"type"`
	Bus      string   `toml:"bus"`
	SpeedHz  float64  `toml:"speed_hz"`
	Channels []string `toml:"channels"`

	// Each of these belongs to some types only.
	Address      uint16  `toml:"address"`
	RangeV       float64 `toml:"range_v"`
	RangeDPS     float64 `toml:"range_dps"`
	Oversampling int     `toml:"oversampling"`
	ClockHz      float64 `toml:"clock_hz"`
	CRC          *bool   `toml:"crc"`

	// Port is Bus as numbers, Wires is Channels as numbers, and Spec follows from the rest.
	Port  Port     `toml:"-"`
	Wires []Wire   `toml:"-"`
	Spec  daq.Spec `toml:"-"`
}

// Port is where a chip is attached.
type Port struct {
	I2C         bool
	Bus, Select int
}

// SharesBus reports whether two ports use the same wires.
func (p Port) SharesBus(q Port) bool { return p.I2C == q.I2C && p.Bus == q.Bus }

// Wire says what one of a chip's inputs measures.
type Wire struct {
	Channel  int // or daq.Unwired
	Reversed bool
}

func (c *Chip) resolve(rateHz float64) (err error) {
	// The name goes into metric labels, and between the separators of --inject.
	if !regexp.MustCompile(`^[\w.-]+$`).MatchString(c.Name) {
		return fmt.Errorf("name: use only letters, digits and %q", "_.-")
	}
	c.Type = Type(strings.ToLower(string(c.Type)))
	kind, known := kinds[c.Type]
	if !known {
		return fmt.Errorf("type: %q is not one of %v", c.Type, slices.Sorted(maps.Keys(kinds)))
	}
	for _, key := range c.typedKeys() {
		if !slices.Contains(kind.keys, key) {
			return fmt.Errorf("%s: not a setting of the %s, which has %v", key, c.Type, kind.keys)
		}
	}
	if c.Port, err = parsePort(c.Bus, kind.i2c); err != nil {
		return err
	}
	if kind.i2c {
		c.SpeedHz = cmp.Or(c.SpeedHz, 400e3)
	}
	c.SpeedHz = cmp.Or(c.SpeedHz, 10e6)
	if err := within("speed_hz", c.SpeedHz, 1e4, 1e8); err != nil {
		return err
	}
	if c.Spec, err = kind.spec(c, rateHz); err != nil {
		return err
	}
	return c.resolveWires()
}

// typedKeys lists the keys that are set, of those that only some types have.
func (c *Chip) typedKeys() (keys []string) {
	for key, set := range map[string]bool{
		"address": c.Address != 0, "range_v": c.RangeV != 0, "range_dps": c.RangeDPS != 0,
		"oversampling": c.Oversampling != 0, "clock_hz": c.ClockHz != 0, "crc": c.CRC != nil,
	} {
		if set {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func parsePort(bus string, i2c bool) (Port, error) {
	pattern, example := `^/dev/spidev(\d{1,5})\.(\d{1,5})$`, "/dev/spidev0.0"
	if i2c {
		pattern, example = `^/dev/i2c-(\d{1,5})()$`, "/dev/i2c-1"
	}
	match := regexp.MustCompile(pattern).FindStringSubmatch(bus)
	if match == nil {
		return Port{}, fmt.Errorf("bus: %q is not a device such as %q", bus, example)
	}
	port := Port{I2C: i2c}
	port.Bus, _ = strconv.Atoi(match[1])
	port.Select, _ = strconv.Atoi(match[2]) // I2C has none
	return port, nil
}

func (c *Chip) resolveWires() error {
	if n := len(c.Channels); n == 0 || n > len(c.Spec.Inputs) {
		return fmt.Errorf("channels: lists %d, and must list from 1 to %d", n, len(c.Spec.Inputs))
	}
	for _, name := range c.Channels {
		wire, err := parseWire(name)
		if err != nil {
			return fmt.Errorf("channels: %w", err)
		}
		if c.Type.IsGyro() && wire.Channel != daq.Unwired && wire.Channel < daq.FirstGyro {
			return fmt.Errorf("channels: %s is a photodiode, and the %s is a gyro", name, c.Type)
		}
		c.Wires = append(c.Wires, wire)
	}
	return nil
}

func parseWire(text string) (Wire, error) {
	if text == "" {
		return Wire{Channel: daq.Unwired}, nil
	}
	name, reversed := strings.CutPrefix(text, "-")
	channel, err := ParseChannel(strings.TrimPrefix(name, "+"))
	return Wire{channel, reversed}, err
}

// ParseChannel is the inverse of daq.ChannelName.
func ParseChannel(name string) (int, error) {
	for channel := range daq.Channels {
		if strings.EqualFold(name, daq.ChannelName(channel)) {
			return channel, nil
		}
	}
	return 0, fmt.Errorf("%q is not a channel: pd00 to pd60, gyro_yaw, gyro_pitch or gyro_roll", name)
}

// clash reports what c has in common with an earlier chip, and must not have, or the reverse.
func (c *Chip) clash(earlier []Chip) error {
	for _, other := range earlier {
		switch {
		case other.Name == c.Name:
			return fmt.Errorf("name: %s is used twice", c.Name)
		case other.Port == c.Port && !c.Port.I2C:
			return fmt.Errorf("bus: %s is taken by %s", c.Bus, other.Name)
		case other.Port == c.Port && other.Address == c.Address:
			return fmt.Errorf("address: %#x on %s is taken by %s", c.Address, c.Bus, other.Name)
		case other.Port == c.Port && other.SpeedHz != c.SpeedHz:
			return fmt.Errorf("speed_hz: %s has one clock, which %s gives as %v", c.Bus, other.Name, other.SpeedHz)
		case other.Type == ADS131M08 && c.Type == ADS131M08 && other.ClockHz != c.ClockHz:
			return fmt.Errorf("clock_hz: every %s shares one clock, which %s gives as %v", c.Type, other.Name, other.ClockHz)
		}
	}
	return nil
}
