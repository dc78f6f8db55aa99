// Package calibrate measures a rig. Each procedure is an analysis of frames, and
// a Session guides someone through giving a live rig the frames that it needs.
package calibrate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/figure"
	"github.com/ommatid/ommatid/internal/stats"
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

// relative scales the live channels' responses to a geometric mean of 1.
// A channel that gives under a twentieth of the median response is dead, and gets 1.
func relative(responses []float64) (gains []float64, dead []int) {
	gains, dead = slices.Repeat([]float64{1}, pixels), []int{}
	least, sum := stats.Median(responses)/20, 0.0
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

func warningLine(warning string) string {
	if warning == "" {
		return ""
	}
	return "\nWARNING: " + warning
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
