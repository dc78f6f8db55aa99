// Package config reads the one TOML file that describes a rig, and checks it strictly.
package config

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording"
)

// Config is a checked config file, with its defaults filled in and its paths resolved.
type Config struct {
	// Source is the text of the file.
	Source []byte `toml:"-"`

	Name        string  `toml:"name"`
	RateHz      float64 `toml:"rate_hz"`
	DarkV       float64 `toml:"dark_v"`
	Calibration string  `toml:"calibration"`
	Model       string  `toml:"model"`
	Listen      string  `toml:"listen"`
	TokenFile   string  `toml:"token_file"`

	Record     Record                 `toml:"record"`
	Table      recording.TableOptions `toml:"table"`
	Panel      Panel                  `toml:"panel"`
	Pins       Pins                   `toml:"pins"`
	AnalogGyro AnalogGyro             `toml:"analog_gyro"`
	Chips      []Chip                 `toml:"chip"`
}

// Record says where and when the daemon records.
type Record struct {
	Dir    string `toml:"dir"`
	AtBoot bool   `toml:"at_boot"`
	// RequireMount refuses a Dir on the root file system, where it lands if the data disk is missing.
	RequireMount bool `toml:"require_mount"`
}

// Panel names the GPIO lines of the button and of the LED or buzzer. Each is optional.
type Panel struct {
	Button string `toml:"button"`
	LED    string `toml:"led"`
}

// Pins names the GPIO lines that the converters share.
type Pins struct {
	Convst string `toml:"convst"`
	Reset  string `toml:"reset"`
	// PlainReset resets the plain AD7606s. It is Reset unless the rig also has an AD7606B.
	PlainReset string `toml:"plain_reset"`
	DRDY       string `toml:"drdy"`
	Sync       string `toml:"sync"`
}

// AnalogGyro describes gyros that are wired to a converter's inputs.
type AnalogGyro struct {
	VoltsPerDPS float64 `toml:"volts_per_dps"`
	ZeroV       float64 `toml:"zero_v"`
	DelayMs     float64 `toml:"delay_ms"`
}

// maxBytes is far above any config, and stops a recording given by mistake from being read.
const maxBytes = 1 << 20

// Load reads a config file.
func Load(path string) (*Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxBytes+1), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s: not a config file: it is over 1 MiB", path)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	c, err := Parse(text, dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Parse reads the text of a config, whose relative paths start from dir.
func Parse(text []byte, dir string) (*Config, error) {
	c := &Config{Source: text, RateHz: 1000, Listen: "127.0.0.1:9361"}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(c); err != nil {
		return nil, locate(err)
	}
	for _, path := range []*string{&c.Calibration, &c.Model, &c.TokenFile, &c.Record.Dir} {
		switch {
		case strings.HasPrefix(*path, "~"): // the service's home is not that of whoever wrote it
			return nil, fmt.Errorf("%q: write the path in full, since ~ is for a shell to expand", *path)
		case *path != "" && !filepath.IsAbs(*path):
			*path = filepath.Join(dir, *path)
		}
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	return c, nil
}

// locate adds the line and key to a decoding error.
func locate(err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var unknown []string
		for _, e := range strict.Errors {
			line, _ := e.Position()
			unknown = append(unknown, fmt.Sprintf("line %d: unknown key %q", line, strings.Join(e.Key(), ".")))
		}
		return errors.New(strings.Join(unknown, "; "))
	}
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := e.Position()
		return fmt.Errorf("line %d:\n%s", line, e.String())
	}
	return err
}

//go:embed examples/reference.toml
var reference []byte

// Reference returns the config of the reference rig: eight AD7606B.
func Reference() *Config {
	c, err := Parse(reference, ".")
	if err != nil {
		panic(err) // the file is part of the program, and tested
	}
	return c
}

// Period returns the nominal time between frames.
func (c *Config) Period() time.Duration { return (&daq.Layout{RateHz: c.RateHz}).Period() }
