package main

import (
	"context"
	"encoding/json"
	"os"

	"github.com/ommatid/ommatid/internal/info"
)

type infoCmd struct {
	Input string `arg:"" help:"Recording or table."`
	JSON  bool   `help:"Print one JSON object."`
	inputFlags
}

func (c *infoCmd) Run(ctx context.Context) error {
	in, err := c.open(ctx, c.Input)
	if err != nil {
		return err
	}
	summary, err := info.Describe(in)
	if in.Close(); err != nil { // first, to clear the progress bar away
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(summary)
	}
	return summary.Print(os.Stdout)
}
