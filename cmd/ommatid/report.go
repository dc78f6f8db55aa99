package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/figure"
	"github.com/ommatid/ommatid/internal/report"
)

type reportCmd struct {
	Inputs []string  `arg:"" name:"input" help:"Recordings or tables with a gyro, to be analysed together."`
	Out    string    `required:"" placeholder:"DIR" help:"Folder for index.html, summary.json, and each figure as SVG and CSV."`
	TauMs  float64   `default:"10" placeholder:"MS" help:"Time constant of the smoothing, except where it is swept (default: ${default})."`
	Flux   []float64 `default:"1e3,1e4,1e5,1e6" placeholder:"PER_S" help:"Photon fluxes whose noise is added back (default: ${default})."`

	inputFlags
}

func (c *reportCmd) Run(ctx context.Context) error {
	folder := figure.Folder{Path: c.Out, Generator: "ommatid report"}
	if err := c.check(folder); err != nil {
		return err
	}
	open := func(path string) (report.Source, error) { return c.open(ctx, path) }
	page, err := report.Analyse(c.Inputs, open, report.Options{Settings: estimate.Settings{TauMs: c.TauMs}, FluxesPerS: c.Flux})
	if err != nil {
		return err
	}
	return publish(folder, page)
}

// check finds the slips that would otherwise show only after long work.
func (c *reportCmd) check(folder figure.Folder) error {
	for _, path := range c.Inputs {
		if info, err := os.Stat(path); err != nil {
			return err
		} else if !info.IsDir() && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a file or folder, and a report reads its input twice; save it first", path)
		}
	}
	return cmp.Or(c.guard(c.Out, c.Inputs...), folder.Check())
}

// publish writes a page, and prints its headline numbers and its path.
func publish(folder figure.Folder, page *figure.Page) error {
	index, err := folder.Publish(page)
	if err != nil {
		return err
	}
	warn(page.Warnings...)
	for _, fact := range page.Facts {
		fmt.Printf("%-17s %-12s %s\n", fact.Label, fact.Value, fact.Note)
	}
	if page.Simulated {
		index += " (simulated data)"
	}
	fmt.Println("Wrote", index)
	return nil
}
