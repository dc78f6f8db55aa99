package main

import (
	"context"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/offline"
	"github.com/ommatid/ommatid/pipeline"
)

type estimateCmd struct {
	Input     string `arg:"" help:"Recording or table."`
	Out       string `required:"" placeholder:"FILE" help:"Table to write: .csv or .parquet."`
	Estimator string `default:"${best_estimator}" help:"One of ${estimators}."`
	Model     string `placeholder:"FILE" help:"Model made by fit (default: built in)."`
	inputFlags
}

func (c *estimateCmd) Run(ctx context.Context) error {
	if err := c.guard(c.Out, c.Input, c.Model); err != nil {
		return err
	}
	kind, err := pipeline.FindEstimator(c.Estimator)
	if err != nil {
		return err
	}
	model, err := estimate.LoadModel(c.Model)
	if err != nil {
		return err
	}
	in, err := c.open(ctx, c.Input)
	if err != nil {
		return err
	}
	defer in.Close()
	return offline.WriteEstimates(c.Out, in, in.Header().Simulated, kind, model)
}
