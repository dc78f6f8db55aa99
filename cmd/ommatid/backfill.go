package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/backfill"
	"github.com/ommatid/ommatid/internal/outfile"
)

type backfillCmd struct {
	Input    string        `arg:"" help:"Recording or table."`
	Out      string        `required:"" placeholder:"FILE" help:"OpenMetrics file to write."`
	Start    date          `placeholder:"TIME" help:"When the first frame was taken, such as 2027-05-06T09:30, in local time unless it names a zone (default: the recording's date)."`
	Interval time.Duration `default:"5s" placeholder:"D" help:"Time between samples (default: ${default})."`
	Job      string        `default:"ommatid" placeholder:"NAME" help:"The job label (default: ${default})."`
	Instance string        `placeholder:"NAME" help:"The instance label, which the dashboard lists as a rig (default: the input's name)."`
	Model    string        `placeholder:"FILE" help:"Model made by fit (default: built in)."`
	inputFlags
}

// date is a moment as people type it.
type date time.Time

const dateExample = "2027-05-06T09:30 or 2027-05-06T09:30:15+02:00"

func (d *date) UnmarshalText(text []byte) error {
	typed := strings.Replace(strings.ToUpper(strings.TrimSpace(string(text))), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, typed, time.Local); err == nil {
			*d = date(t)
			return nil
		}
	}
	return fmt.Errorf("%q is not a time such as %s", text, dateExample)
}

// Help is shown by --help.
func (*backfillCmd) Help() string {
	return "Import the result with: promtool tsdb create-blocks-from openmetrics FILE DATA_DIR"
}

func (c *backfillCmd) Validate() error {
	if c.Interval < 100*time.Millisecond {
		return errors.New("--interval must be at least 100ms; `ommatid estimate` gives every frame")
	}
	return nil
}

func (c *backfillCmd) Run(ctx context.Context) error {
	if err := cmp.Or(c.guard(c.Out, c.Input, c.Model), spareWalk(c.Out)); err != nil {
		return err
	}
	path, err := filepath.Abs(c.Input)
	if err != nil {
		return err
	}
	options := backfill.Options{
		Interval: c.Interval, SpoolDir: filepath.Dir(c.Out),
		Job: strings.ToValidUTF8(c.Job, "?"), Instance: strings.ToValidUTF8(cmp.Or(c.Instance, filepath.Base(path)), "?"),
	}
	if options.Model, err = estimate.LoadModel(c.Model); err != nil {
		return err
	}
	if options.Start, err = c.start(ctx); err != nil {
		return err
	}
	in, err := c.openFrames(ctx, c.Input)
	if err != nil {
		return err
	}
	defer in.Close()
	return outfile.Write(c.Out, func(w io.Writer) error { return backfill.Write(w, in, options) })
}

func (c *backfillCmd) start(ctx context.Context) (time.Time, error) {
	if given := time.Time(c.Start); !given.IsZero() {
		return given, nil
	}
	in, err := c.open(ctx, c.Input)
	if err != nil {
		return time.Time{}, err
	}
	defer in.Close()
	start, err := backfill.Date(in)
	if errors.Is(err, backfill.ErrNoDate) {
		err = fmt.Errorf("%s: %w; give it with --start, such as %s", c.Input, err, dateExample)
	}
	return start, err
}
