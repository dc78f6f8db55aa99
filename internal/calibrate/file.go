package calibrate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/internal/figure"
	"github.com/ommatid/ommatid/internal/outfile"
)

// File is a calibration file that procedures add to.
type File struct {
	path string
	set  calibration.Set
}

// OpenFile reads the file at path, if there is one yet. It refuses to mix simulated results with real ones.
func OpenFile(path string, simulated bool) (*File, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", path, err)
		}
		return &File{path, calibration.Set{Simulated: simulated}}, nil
	}
	set, err := calibration.Load(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot add to the calibration: %w", err)
	case simulated && !set.Simulated:
		return nil, fmt.Errorf("%s calibrates a real rig, and these data are simulated; choose another file", path)
	case !simulated && set.Simulated:
		return nil, fmt.Errorf("%s holds simulated results, and these data are real; choose another file", path)
	}
	return &File{path, set}, nil
}

// Set returns what the file holds.
func (f *File) Set() calibration.Set { return f.set }

// Add saves a finding, and keeps whatever else has been measured.
func (f *File) Add(finding Finding) error {
	set := finding.Set().Over(f.set)
	set.Measured = time.Now().UTC().Truncate(time.Second)
	if err := set.Save(f.path); err != nil {
		return err
	}
	f.set = set
	return nil
}

// Beside returns the path of a file that goes with this one: rig.led.svg for rig.json and "led.svg".
func (f *File) Beside(ending string) string {
	return strings.TrimSuffix(f.path, filepath.Ext(f.path)) + "." + ending
}

// Plot saves a figure and its numbers beside the file, but never over an input. It returns the picture's path.
func (f *File) Plot(plot *figure.Figure, inputs ...string) (string, error) {
	plot.Name, plot.Simulated = filepath.Base(f.Beside(plot.Name)), f.set.Simulated
	svg, csv := plot.Files()
	dir := filepath.Dir(f.path)
	for _, file := range []figure.File{svg, csv} {
		if err := outfile.Guard(filepath.Join(dir, file.Name), inputs...); err != nil {
			return "", err
		}
		if err := file.Save(dir); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, svg.Name), nil
}
