package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/offline"
	"github.com/ommatid/ommatid/pipeline"
)

type fitCmd struct {
	Inputs    []string `arg:"" optional:"" name:"input" help:"Recordings or tables with a gyro."`
	Out       string   `required:"" placeholder:"FILE" help:"Model to write."`
	TauMs     float64  `default:"10" help:"Time constant of the features' smoothing."`
	Panoramas string   `placeholder:"DIR" help:"Fit to a simulated walk through each .hdr file in a folder."`
	inputFlags
}

func (c *fitCmd) Validate() error {
	if len(c.Inputs) == 0 && c.Panoramas == "" {
		return errors.New("name at least one input, or give --panoramas")
	}
	return c.settings().Validate()
}

func (c *fitCmd) settings() estimate.Settings {
	return estimate.Settings{TauMs: c.TauMs}
}

func (c *fitCmd) Run(ctx context.Context) error {
	if err := cmp.Or(c.guard(c.Out, c.Inputs...), spareWalk(c.Out)); err != nil {
		return err
	}
	fitter, simulated := estimate.NewFitter(c.settings()), c.Panoramas != ""
	if simulated {
		if err := offline.FitPanoramas(ctx, fitter, c.Panoramas); err != nil {
			return err
		}
	}
	for _, path := range c.Inputs {
		in, err := c.open(ctx, path)
		if err != nil {
			return err
		}
		simulated = simulated || in.Header().Simulated
		if err := errors.Join(pipeline.Fit(fitter, in), in.Close()); errors.Is(err, pipeline.ErrNoGyro) {
			return fmt.Errorf("%s: %w", path, err)
		} else if err != nil {
			return err
		}
	}
	model, err := fitter.Model()
	if err != nil {
		return err
	}
	model.Simulated = simulated
	if err := model.Save(c.Out); err != nil {
		return err
	}
	fmt.Printf("%s: fitted to %.0f s of usable data\n", c.Out, model.FittedS)
	return nil
}
