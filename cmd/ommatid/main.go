// Ommatid acquires, records and analyses data from a fly's-eye camera rig.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/ommatid/ommatid/internal/build"
	"github.com/ommatid/ommatid/internal/rig"
	"github.com/ommatid/ommatid/pipeline"
)

// commands lists the program's commands. Each is in the file of its name.
type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Run       runCmd       `cmd:"" group:"Live" help:"Run the daemon: sample, estimate, record and serve."`
	Sampler   samplerCmd   `cmd:"" hidden:""`
	Watch     watchCmd     `cmd:"" group:"Live" help:"Show a running daemon's readout in the terminal."`
	Check     checkCmd     `cmd:"" group:"Rig" help:"Test the rig for ten seconds: go or no-go."`
	Calibrate calibrateCmd `cmd:"" group:"Rig" help:"Measure the rig and save a calibration."`

	Simulate simulateCmd `cmd:"" group:"Data" help:"Write a synthetic walk."`
	Info     infoCmd     `cmd:"" group:"Data" help:"Describe a recording or table, and say whether it is usable."`
	Convert  convertCmd  `cmd:"" group:"Data" help:"Convert between recordings, CSV and Parquet."`
	Backfill backfillCmd `cmd:"" group:"Data" help:"Export a recording's metrics as OpenMetrics, for Prometheus to import."`

	Estimate estimateCmd `cmd:"" group:"Analysis" help:"Estimate the rotation in every frame of a walk."`
	Fit      fitCmd      `cmd:"" group:"Analysis" help:"Fit the estimators to walks."`
	Report   reportCmd   `cmd:"" group:"Analysis" help:"Analyse walks as the papers do."`
	Dots     dotsCmd     `cmd:"" group:"Analysis" help:"Reproduce Fitzgerald et al.'s Fig. S1 on random dots."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once

	parser := kong.Must(&commands{},
		kong.Name("ommatid"),
		kong.Description("Data acquisition and motion estimation for a fly's-eye camera rig."),
		kong.Vars{
			"version":        "ommatid " + build.Version(),
			"faults":         rig.InjectHelp,
			"estimators":     strings.Join(pipeline.EstimatorNames(), ", "),
			"best_estimator": pipeline.Estimators[0].Name,
		},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.KindMapper(reflect.String, kong.MapperFunc(verbatim)),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	kongplete.Complete(parser) // answers and exits if a shell is asking for completions
	cli, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	parser.FatalIfErrorf(cli.Run())
}

// verbatim takes a string as it was typed. Kong's own mapper passes it through
// JSON, which spoils a file name that is not UTF-8.
func verbatim(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	target.SetString(token.String())
	return err
}

func warn(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(os.Stderr, "ommatid: warning:", line)
	}
}
