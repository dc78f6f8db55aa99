package main

import (
	"context"

	"github.com/ommatid/ommatid/internal/dots"
	"github.com/ommatid/ommatid/internal/figure"
)

type dotsCmd struct {
	Out    string `required:"" placeholder:"DIR" help:"Folder for index.html, and each figure as SVG and CSV."`
	Trials int    `default:"10000" help:"Trials for each point. The full estimator takes a tenth of them."`
	Seed   uint64 `default:"1" help:"Seed of the random dots and noise."`
}

func (c *dotsCmd) Run(ctx context.Context) error {
	folder := figure.Folder{Path: c.Out, Generator: "ommatid dots"}
	if err := folder.Check(); err != nil {
		return err
	}
	page, err := dots.Page(ctx, c.Trials, c.Seed)
	if err != nil {
		return err
	}
	return publish(folder, page)
}
