// Package calibrate measures a rig. Each procedure is an analysis of frames, and
// a Session guides someone through giving a live rig the frames that it needs.
package calibrate

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/figure"
	"github.com/ommatid/ommatid/photodiode"
)

const pixels = photodiode.Pixels

// Finding is what a procedure measured. It marshals as a JSON object.
type Finding interface {
	// Set is the part of it that goes in the calibration file.
	Set() calibration.Set
	// Summary is a few lines for the terminal.
	Summary() string
}

// Plotted is a Finding that has a figure.
type Plotted interface{ Figure() *figure.Figure }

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

// relative scales the live channels' responses to a geometric mean of 1.
// A channel that gives under a twentieth of the median response is dead, and gets 1.
func relative(responses []float64) (gains []float64, dead []int) {
	gains, dead = slices.Repeat([]float64{1}, pixels), []int{}
	least, sum := median(responses)/20, 0.0
	for channel, response := range responses {
		if response > least {
			sum += math.Log(response)
		} else {
			dead = append(dead, channel)
		}
	}
	mean := math.Exp(sum / float64(pixels-len(dead)))
	for channel, response := range responses {
		if response > least {
			gains[channel] = response / mean
		}
	}
	return gains, dead
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// span describes the range of the channels' values, leaving out the dead.
func span(values []float64, scale float64, dead []int) string {
	low, high := math.Inf(1), math.Inf(-1)
	for channel, value := range values {
		if !slices.Contains(dead, channel) {
			low, high = min(low, value*scale), max(high, value*scale)
		}
	}
	return fmt.Sprintf("%.4g to %.4g", low, high)
}

func names(channels []int) string {
	var list []string
	for _, channel := range channels {
		list = append(list, daq.ChannelName(channel))
	}
	return strings.Join(list, ", ")
}

func deadLine(dead []int) string {
	if len(dead) == 0 {
		return ""
	}
	return "\nDead channels: " + names(dead)
}

func wiringLine(channels []int) string {
	moved := 0
	for pixel, channel := range channels {
		if channel != pixel {
			moved++
		}
	}
	return fmt.Sprintf("Wiring: %d of %d fibres feed another pixel's channel", moved, pixels)
}
