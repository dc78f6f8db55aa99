package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/calibrate"
	"github.com/ommatid/ommatid/internal/calibrate/raster"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/internal/outfile"
)

type calibrateCmd struct {
	Dark   darkCmd   `cmd:"" help:"Offsets and noise, with the lens capped."`
	Flat   flatCmd   `cmd:"" help:"Gains, behind a diffuser."`
	Still  stillCmd  `cmd:"" help:"Gyro bias and Allan deviation, at rest."`
	Axes   axesCmd   `cmd:"" help:"The gyro's axes and signs, from three turns."`
	Walk   walkCmd   `cmd:"" help:"Wiring, gains and gyro lag, from a minute of waving."`
	LED    ledCmd    `cmd:"" name:"led" help:"Time response, gain and contrast noise, from a flickering LED."`
	Raster rasterCmd `cmd:"" help:"Each pixel's centre and width, from a dot on a screen."`
}

type darkCmd struct{ rigOrInputFlags }

func (c *darkCmd) Run(ctx context.Context) error {
	return c.run(ctx, func(run *calibrationRun) error {
		if run.session != nil {
			return run.finish(run.session.Dark(ctx))
		}
		if run.fromTable {
			return calibrate.ErrNoOffsets
		}
		return run.finish(calibrate.MeasureDark(ctx, run.input))
	})
}

type flatCmd struct{ rigOrInputFlags }

func (c *flatCmd) Run(ctx context.Context) error {
	return c.run(ctx, func(run *calibrationRun) error {
		if run.session == nil {
			return run.finish(calibrate.MeasureFlat(ctx, run.input))
		}
		if err := run.needDark(ctx); err != nil {
			return err
		}
		return run.finish(run.session.Flat(ctx))
	})
}

type stillCmd struct {
	rigOrInputFlags
	Duration time.Duration `default:"30s" placeholder:"DURATION" help:"How long to watch a live rig (default: ${default})."`
}

func (c *stillCmd) Run(ctx context.Context) error {
	if c.Duration < 6*time.Second {
		return errors.New("--duration must be at least 6s")
	}
	c.gyroOnly = true
	return c.run(ctx, func(run *calibrationRun) error {
		if run.session == nil {
			return run.finish(calibrate.MeasureStill(ctx, run.input))
		}
		return run.finish(run.session.Still(ctx, c.Duration))
	})
}

type axesCmd struct{ rigOnlyFlags }

func (c *axesCmd) Run(ctx context.Context) error {
	return c.runLive(c.Config, func(run *calibrationRun) error { return run.finish(run.session.Axes(ctx)) })
}

type walkCmd struct {
	rigOrInputFlags
	Duration time.Duration `default:"1m" placeholder:"DURATION" help:"How long to wave a live rig (default: ${default})."`
	Mounting string        `placeholder:"AXES" help:"The gyro channels that give yaw, pitch and roll, as in --mounting=-pitch,+yaw,+roll."`
}

func (c *walkCmd) Run(ctx context.Context) error {
	if c.Duration < 15*time.Second {
		return errors.New("--duration must be at least 15s")
	}
	var mounting *gyro.Mounting
	if c.Mounting != "" {
		stated, err := wired.ParseMounting(c.Mounting)
		if err != nil {
			return fmt.Errorf("--mounting: %w", err)
		}
		mounting = &stated
	}
	return c.run(ctx, func(run *calibrationRun) error {
		if run.session == nil {
			return run.finish(calibrate.MeasureWalk(ctx, run.input, mounting))
		}
		if err := run.needDark(ctx); err != nil {
			return err
		}
		// The turns take ten seconds, and the gyro may have been moved since they were last made.
		if mounting == nil {
			axes, err := run.session.Axes(ctx)
			if err != nil {
				return err
			}
			mounting = &axes.Mounting
		}
		return run.finish(run.session.Walk(ctx, c.Duration, mounting))
	})
}

type ledCmd struct {
	rigOnlyFlags
	Pin string `placeholder:"NAME" help:"GPIO line that lights the LED when high, such as GPIO12."`
}

func (c *ledCmd) Run(ctx context.Context) error {
	if c.Pin == "" && c.Demo {
		c.Pin = "GPIO14" // which no example uses
	} else if c.Pin == "" {
		return errors.New("give --pin, the GPIO line of the LED")
	}
	return c.runLive(c.Config, func(run *calibrationRun) error {
		if err := run.needDark(ctx); err != nil {
			return err
		}
		return run.finish(run.session.LED(ctx, c.Pin))
	})
}

type rasterCmd struct{ rigOrInputFlags }

func (c *rasterCmd) Run(ctx context.Context) error {
	return c.run(ctx, func(run *calibrationRun) error {
		if run.session == nil {
			return run.finish(calibrate.MeasureRaster(ctx, run.input))
		}
		page := run.file.Beside("raster.html")
		if err := outfile.Write(page, raster.WritePage); err != nil {
			return err
		}
		return run.finish(run.session.Raster(ctx, page))
	})
}
