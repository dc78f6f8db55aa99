package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/internal/calibrate"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/internal/outfile"
	"github.com/ommatid/ommatid/internal/sim"
	"github.com/ommatid/ommatid/pipeline"
)

// procedureFlags are those of every calibration procedure.
type procedureFlags struct {
	Out  string `placeholder:"FILE" help:"Calibration file to add to (default: the one that the config names)."`
	Demo bool   `help:"Measure emulated chips, which need no hands: the reference rig's, or those of --config."`
	JSON bool   `name:"json" help:"Print the result as one JSON object."`

	Simulation sim.Options `embed:"" group:"The demo rig"`
}

// rigOnlyFlags are those of a procedure that needs a live rig.
type rigOnlyFlags struct {
	Config string `placeholder:"FILE" help:"Config file of the rig to measure."`
	procedureFlags
}

// rigOrInputFlags are those of a procedure that can also work on frames taken before.
type rigOrInputFlags struct {
	Input string `arg:"" optional:"" help:"Recording or table. Without one, --config names a rig to measure live."`
	procedureFlags
	inputFlags
}

// Help is shown by --help.
func (*rigOrInputFlags) Help() string {
	return "Give a recording or table, or --config to measure a real rig, or --demo. The result is added to the file that --out names."
}

// calibrationRun is a procedure's frames, from a session or else an input, and the file that it adds to.
type calibrationRun struct {
	session   *calibrate.Session
	input     pipeline.Source
	fromTable bool

	flags  *procedureFlags
	inputs []string
	file   *calibrate.File
}

func (f *rigOrInputFlags) run(ctx context.Context, procedure func(*calibrationRun) error) error {
	switch {
	case f.Input == "" && !f.Demo && f.Config == "":
		return errors.New("give a recording or table, --config for a real rig, or --demo")
	case f.Input == "" && f.Calibration != "":
		return errors.New("--calibration is for a recording or table; a live rig uses the file that --out names")
	case f.Input == "":
		return f.runLive(f.Config, procedure)
	case f.Demo || f.Simulation != sim.Options{}:
		return errors.New("give a recording or table, or the demo rig's flags, but not both")
	case f.Out == "":
		return errNoOut
	}
	if err := outfile.Guard(f.Out, f.Input); err != nil {
		return err
	}
	in, err := f.open(ctx, f.Input)
	if err != nil {
		return err
	}
	defer in.Close()
	header := in.Header()
	run := &calibrationRun{fromTable: header.FromTable, flags: &f.procedureFlags, inputs: []string{f.Input}}
	if run.file, err = calibrate.OpenFile(f.Out, header.Simulated || header.Calibration.Simulated); err != nil {
		return err
	}
	known := run.file.Set().Over(in.Calibration())
	if run.fromTable {
		known = known.ForTable()
	}
	run.input = wired.Under(in, known)
	return procedure(run)
}

var errNoOut = errors.New("give --out, the calibration file to write")

func (f *procedureFlags) runLive(configPath string, procedure func(*calibrationRun) error) error {
	switch {
	case !f.Demo && configPath == "":
		return errNoRig
	case !f.Demo && f.Simulation != sim.Options{}:
		return errors.New("the demo rig's flags need --demo")
	}
	cfg, err := loadRig(configPath)
	if err != nil {
		return err
	}
	if !f.Demo { // simulated results must not take the place of the rig's own
		f.Out = cmp.Or(f.Out, cfg.Calibration)
	}
	if f.Out == "" {
		return errNoOut
	}
	run := &calibrationRun{flags: f, inputs: []string{f.Simulation.Motion}}
	if run.file, err = calibrate.OpenFile(f.Out, f.Demo); err != nil {
		return err
	}
	if run.session, err = f.openSession(cfg); err != nil {
		return err
	}
	defer run.session.Close()
	run.session.Known = run.file.Set()
	return procedure(run)
}

func (f *procedureFlags) openSession(cfg *config.Config) (*calibrate.Session, error) {
	if !f.Demo {
		return calibrate.Open(cfg, calibrate.NewTerminal(os.Stdin, os.Stderr))
	}
	walk, err := newWalk(f.Simulation)
	if err != nil {
		return nil, err
	}
	return calibrate.Demo(cfg, walk, calibrate.NewTerminal(nil, os.Stderr))
}

// needDark runs the dark procedure first, unless the file has its results.
func (r *calibrationRun) needDark(ctx context.Context) error {
	if len(r.file.Set().Photodiodes.DarkV) > 0 {
		return nil
	}
	dark, err := r.session.Dark(ctx)
	if err != nil {
		return err
	}
	if err := r.save(dark); err != nil {
		return err
	}
	r.session.Known = r.file.Set()
	return nil
}

// finish saves and prints a procedure's finding, unless it failed.
func (r *calibrationRun) finish(finding calibrate.Finding, err error) error {
	if err != nil {
		return err
	}
	if err := r.save(finding); err != nil || !r.flags.JSON {
		return err
	}
	text, err := json.Marshal(finding)
	if err != nil {
		return err
	}
	fmt.Printf(`{"simulated":%t,%s`+"\n", r.file.Set().Simulated, text[1:])
	return nil
}

func (r *calibrationRun) save(finding calibrate.Finding) error {
	if err := r.file.Add(finding); err != nil {
		return err
	}
	var out io.Writer = os.Stdout
	if r.flags.JSON {
		out = os.Stderr
	}
	what := "calibration"
	if r.file.Set().Simulated {
		what = "SIMULATED calibration"
	}
	fmt.Fprintf(out, "%s\nSaved in the %s %s\n", finding.Summary(), what, r.flags.Out)

	plotted, ok := finding.(calibrate.Plotted)
	if !ok {
		return nil
	}
	picture, err := r.file.Plot(plotted.Figure(), r.inputs...)
	if err == nil {
		fmt.Fprintln(out, "Plotted in", picture)
	}
	return err
}
