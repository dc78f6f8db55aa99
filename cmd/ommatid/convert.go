package main

import (
	"cmp"
	"context"
	"runtime/debug"

	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/table"
)

type convertCmd struct {
	Input string `arg:"" help:"Recording or table."`
	Out   string `required:"" placeholder:"OUT" help:"A .csv, .parquet or .arrows file, or a new folder for a recording in segments."`
	Raw   bool   `help:"Write a table of raw counts as wired, in place of calibrated light and rates."`
	inputFlags
}

// writingGCPercent keeps memory flat while Parquet is written. Its garbage gathers
// so slowly that, by default, a large heap would take hours of data to double.
const writingGCPercent = 20

func (c *convertCmd) Run(ctx context.Context) error {
	if err := cmp.Or(c.guard(c.Out, c.Input), recording.CheckOutput(c.Out)); err != nil {
		return err
	}
	debug.SetGCPercent(writingGCPercent)
	if table.Writable(c.Out) && !c.Raw {
		in, err := c.open(ctx, c.Input)
		if err != nil {
			return err
		}
		defer in.Close()
		return recording.WriteTable(c.Out, in, in.Header())
	}

	in, err := c.openFrames(ctx, c.Input)
	if err != nil {
		return err
	}
	defer in.Close()
	if table.Writable(c.Out) {
		return recording.WriteCounts(c.Out, in)
	}
	return recording.Write(c.Out, in)
}
