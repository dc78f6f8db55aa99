package pipeline

import (
	"math"
	"time"

	"github.com/ommatid/ommatid/gyro"
)

// Aligner removes the gyro's lag. It is given each frame's reading as it comes,
// and a few frames later can say what the rig was doing at a frame's instant.
type Aligner struct {
	whole    int64   // the lag, in frames
	fraction float64 // and the rest of it
	history  []numberedReading
}

type numberedReading struct {
	seq uint64
	gyro.Reading
}

// NewAligner returns an aligner for a gyro that is late by lag.
func NewAligner(lag time.Duration, rateHz float64) *Aligner {
	frames := lag.Seconds() * rateHz
	whole := math.Floor(frames)
	return &Aligner{
		whole:    int64(whole),
		fraction: frames - whole,
		history:  make([]numberedReading, 2*int(math.Abs(whole))+4),
	}
}

// Delay is the number of later frames that must be added before At is asked about a frame.
func (a *Aligner) Delay() int {
	return max(0, int(a.whole)+int(math.Ceil(a.fraction)))
}

// Add takes the reading that came with frame seq.
func (a *Aligner) Add(seq uint64, reading gyro.Reading) {
	a.history[seq%uint64(len(a.history))] = numberedReading{seq, reading}
}

// At returns the rates at the instant of frame seq. They are not valid if the
// readings that show it were lost.
func (a *Aligner) At(seq uint64) gyro.Reading {
	early := a.reading(seq + uint64(a.whole))
	if a.fraction == 0 {
		return early
	}
	late := a.reading(seq + uint64(a.whole) + 1)
	var between gyro.Reading
	for axis := range gyro.Axes {
		if early.Valid[axis] && late.Valid[axis] {
			between.Rates[axis] = early.Rates[axis] + a.fraction*(late.Rates[axis]-early.Rates[axis])
			between.Valid[axis] = true
		}
	}
	return between
}

func (a *Aligner) reading(seq uint64) gyro.Reading {
	if held := &a.history[seq%uint64(len(a.history))]; held.seq == seq {
		return held.Reading
	}
	return gyro.Reading{}
}
