package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/internal/daemon"
	"github.com/ommatid/ommatid/internal/rig"
	"github.com/ommatid/ommatid/internal/sampler"
	"github.com/ommatid/ommatid/internal/sim"
)

type runCmd struct {
	Demo     bool          `xor:"source" help:"Sample emulated chips on a simulated walk: the reference rig's, or those of --config."`
	Replay   string        `xor:"source" placeholder:"INPUT" help:"Play a recording or table at real speed."`
	Listen   string        `placeholder:"ADDR" help:"Address of the page, API and metrics (default: 127.0.0.1:9361). Port 0 picks a free one."`
	Record   string        `placeholder:"DIR" help:"Start a new recording in this folder at once."`
	Duration time.Duration `placeholder:"D" help:"Stop this long after the first frame, such as 90s or 30m."`
	Model    string        `placeholder:"FILE" help:"Model made by fit (default: built in)."`
	inputFlags

	World  sim.Options     `embed:"" group:"Demo"`
	Inject []rig.Injection `group:"Demo" placeholder:"FAULT" help:"Fault to suffer: ${faults}"`
}

func (c *runCmd) Validate() error {
	switch {
	case c.Config == "" && !c.Demo && c.Replay == "":
		return errors.New("give --config FILE for a rig, --demo to try it without one, or --replay INPUT")
	case !c.Demo && (c.World != sim.Options{} || len(c.Inject) > 0):
		return errors.New("the flags of the simulated walk, and --inject, need --demo")
	case c.Duration < 0:
		return errors.New("--duration cannot be negative")
	}
	return nil
}

func (c *runCmd) Run(ctx context.Context) error {
	cfg, err := loadRig(c.Config)
	if err != nil {
		return err
	}
	cfg.Listen, cfg.Model, cfg.Calibration = cmp.Or(c.Listen, cfg.Listen), cmp.Or(c.Model, cfg.Model), cmp.Or(c.Calibration, cfg.Calibration)
	options := daemon.Options{Config: cfg, RecordDir: c.Record, Duration: c.Duration, Readout: os.Stdout}
	if c.Demo {
		options.Demo = &sampler.Demo{World: c.World, Faults: c.Inject}
	}
	if c.Replay != "" {
		in, err := c.openFrames(ctx, c.Replay)
		if err != nil {
			return err
		}
		defer in.Close()
		in.terminal = false // the readout takes the progress bar's place
		options.Replay = in
	}
	log, flush := daemon.NewLogger()
	defer flush()
	return daemon.Run(ctx, options, log)
}

var errNoRig = errors.New("give --config FILE for a rig, or --demo to try it without one")

// loadRig returns the config in a file, or with no path the reference rig's.
func loadRig(path string) (*config.Config, error) {
	if path == "" {
		return config.Reference(), nil
	}
	return config.Load(path)
}
