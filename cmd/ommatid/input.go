package main

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/outfile"
	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
	"github.com/ommatid/ommatid/recording/table"
)

// inputFlags say how to read a recording or table. Every offline command embeds them.
type inputFlags struct {
	Calibration string `placeholder:"FILE" help:"Calibration to apply, over the one that a recording carries."`
	Config      string `placeholder:"FILE" help:"Config file: of the rig, or whose [table] section describes the input."`

	TimeColumn   string   `group:"Tables from other instruments" placeholder:"NAME" help:"Column of times, or - to go by --rate alone."`
	TimeUnit     string   `group:"Tables from other instruments" placeholder:"UNIT" help:"Unit of the times: s, ms, us or ns."`
	Rate         float64  `group:"Tables from other instruments" placeholder:"HZ" help:"Frame rate of a table that has no times."`
	PixelColumns []string `group:"Tables from other instruments" placeholder:"NAME" help:"Columns of the 61 photodiodes in order, such as ai0..ai60 or #2..#62."`
	GyroColumns  []string `group:"Tables from other instruments" placeholder:"NAME" help:"Columns of yaw, pitch and roll."`
	GyroScale    float64  `group:"Tables from other instruments" placeholder:"DPS" help:"Deg/s for each unit of the gyro columns."`
	GyroZero     float64  `group:"Tables from other instruments" placeholder:"VALUE" help:"What the gyro columns read at rest."`

	// gyroOnly is set by a command that also takes a table with no photodiodes.
	gyroOnly bool
}

func (f *inputFlags) options() (options recording.Options, err error) {
	options.Table = recording.TableOptions{
		TimeColumn: f.TimeColumn, TimeUnit: f.TimeUnit, RateHz: f.Rate,
		PixelColumns: f.PixelColumns, GyroColumns: f.GyroColumns, GyroScale: f.GyroScale, GyroZero: f.GyroZero,
		GyroOnly: f.gyroOnly,
	}
	if f.Config != "" {
		cfg, err := config.Load(f.Config)
		if err != nil {
			return options, err
		}
		options.Table = options.Table.Over(cfg.Table)
	}
	if f.Calibration != "" {
		options.Calibration, err = calibration.Load(f.Calibration)
	}
	return options, err
}

// guard refuses an output that would replace an input, or a file that the flags name.
func (f *inputFlags) guard(output string, inputs ...string) error {
	return outfile.Guard(output, append(inputs, f.Calibration, f.Config)...)
}

// spareWalk refuses to put something else in a walk's place, as `--out walks/*` would.
func spareWalk(output string) error {
	if _, err := os.Stat(output); err == nil && (segment.IsSegment(output) || table.Writable(output)) {
		return fmt.Errorf("the output %s would replace a recording or table; choose another name", output)
	}
	return nil
}

// input is a recording or table that a command is reading. It is a
// pipeline.Source that stops when the command is interrupted.
type input struct {
	*recording.Reader
	ctx context.Context
	*progressBar
}

// open opens an input. The caller must Close it.
func (f *inputFlags) open(ctx context.Context, path string) (*input, error) {
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	reader, err := recording.Open(path, options)
	if err != nil {
		return nil, err
	}
	return &input{reader, ctx, newProgressBar(path)}, nil
}

func (in *input) Read(dst []daq.Sample) (int, error) {
	if err := in.proceed(); err != nil {
		return 0, err
	}
	return in.Reader.Read(dst)
}

func (in *input) proceed() error {
	in.show(in.Progress())
	return context.Cause(in.ctx)
}

// warned holds the damage already told, for a command that reads an input twice.
var warned sync.Map

// Close says on standard error what was skipped as damaged.
func (in *input) Close() error {
	in.clear()
	for _, line := range in.Damage() {
		if _, told := warned.LoadOrStore(line, true); !told {
			warn(line)
		}
	}
	return in.Reader.Close()
}

// frameInput is an input that gives raw frames. It is a recording.FrameSource.
type frameInput struct {
	*input
	frames *recording.FrameReader
}

// openFrames opens an input for its raw frames. The caller must Close it.
func (f *inputFlags) openFrames(ctx context.Context, path string) (*frameInput, error) {
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	firstPass := newProgressBar(path)
	defer firstPass.clear()
	options.FirstPass = firstPass.show
	reader, err := recording.OpenFrames(ctx, path, options)
	if err != nil {
		return nil, err
	}
	return &frameInput{&input{reader.Reader, ctx, newProgressBar(path)}, reader}, nil
}

func (in *frameInput) ReadFrames(dst []daq.Frame) (int, error) {
	if err := in.proceed(); err != nil {
		return 0, err
	}
	return in.frames.ReadFrames(dst)
}
