package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/check"
	"github.com/ommatid/ommatid/internal/rig"
	"github.com/ommatid/ommatid/internal/sampler"
)

type checkCmd struct {
	Config      string          `placeholder:"FILE" help:"The rig's config file."`
	Demo        bool            `help:"Check emulated chips: the reference rig's, or those of --config."`
	Inject      []rig.Injection `placeholder:"FAULT" help:"Fault for the demo to suffer: ${faults}"`
	Record      string          `placeholder:"DIR" help:"Folder for recordings, in place of the config's."`
	Calibration string          `placeholder:"FILE" help:"Calibration, in place of the config's."`
	Duration    time.Duration   `default:"10s" placeholder:"D" help:"How long to sample (default: 10s)."`
	JSON        bool            `help:"Print one JSON object."`
}

func (*checkCmd) Help() string {
	return "Set the rig down, uncapped, facing an evenly lit scene. The exit code is 0 for go, 3 for no-go, and otherwise means that no check was made."
}

func (c *checkCmd) Validate() error {
	switch {
	case c.Config == "" && !c.Demo:
		return errNoRig
	case len(c.Inject) > 0 && !c.Demo:
		return errors.New("--inject needs --demo")
	case c.Duration < 200*time.Millisecond || c.Duration > 10*time.Minute:
		return errors.New("--duration must be from 200ms to 10m")
	}
	return nil
}

// noGo is the error of a check that was made, and failed.
type noGo struct{}

func (noGo) Error() string { return "the rig is not ready" }
func (noGo) ExitCode() int { return 3 } // 1 is any other error, and 2 a crash

func (c *checkCmd) Run(ctx context.Context) error {
	cfg, err := loadRig(c.Config)
	if err != nil {
		return err
	}
	cfg.Record.Dir, cfg.Calibration = cmp.Or(c.Record, cfg.Record.Dir), cmp.Or(c.Calibration, cfg.Calibration)
	options := check.Options{Config: cfg, GoRealTime: sampler.GoRealTime, Duration: c.Duration}
	if c.Demo {
		world, err := check.Wall()
		if err != nil {
			return err
		}
		if options.Emulated, err = rig.Emulate(cfg, world, daq.SystemClock{}, c.Inject...); err != nil {
			return err
		}
	}
	if !c.JSON {
		fmt.Fprintf(os.Stderr, "Keep the rig still for %v.\n", c.Duration)
	}
	report, err := check.Run(ctx, options)
	switch {
	case err != nil:
		return err
	case c.JSON:
		err = json.NewEncoder(os.Stdout).Encode(report)
	default:
		err = report.Print(os.Stdout)
	}
	if err == nil && !report.Go {
		return noGo{}
	}
	return err
}
