package table

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
)

// A LabVIEW measurement file has a header, and then segments of rows, each of
// which may have a header of its own. The first column, X_Value, is empty if
// X_Columns is No, and the headers then give the times.
const (
	labVIEWMagic  = "LabVIEW Measurement"
	labVIEWColumn = "X_Value"
)

// labVIEWClock gives times to rows that have none.
type labVIEWClock struct {
	stepS float64
	frame float64 // of the next row
	// A segment's start is given as a time of day, or as X0. These are the
	// latest header's, and those of the segment that began at frame first.
	latest, segment struct{ dayS, x0S float64 }
	first           float64
}

// readLabVIEW finds out where a file keeps its times. It returns a clock if the rows have none.
func (p *preamble) readLabVIEW(header []byte, options Options) *labVIEWClock {
	if options.TimeColumn != "" || p.has(timeSlot) {
		return nil
	}
	clock, hasTimes := new(labVIEWClock), true
	for line := range bytes.Lines(header) {
		cells := append(p.split(line), "", "")
		if cells[0] == "X_Columns" {
			hasTimes = cells[1] != "No"
		}
		clock.read(cells)
	}
	if hasTimes {
		p.slot[0] = timeSlot
		return nil
	}
	if options.RateHz != 0 {
		clock.stepS = 1 / options.RateHz
	}
	if !(clock.stepS > 0 && finite(clock.stepS)) {
		return nil
	}
	return clock
}

// read takes a line of a header.
func (c *labVIEWClock) read(cells []string) {
	value := strings.Replace(append(cells, "")[1], ",", ".", 1)
	number, _ := strconv.ParseFloat(value, 64) // a header may leave a field empty
	switch cells[0] {
	case "Delta_X":
		c.stepS = cmp.Or(c.stepS, number)
	case "X0":
		c.latest.x0S = number
	case "Time":
		if at, err := time.Parse(time.TimeOnly, value); err == nil {
			c.latest.dayS = at.Sub(at.Truncate(24 * time.Hour)).Seconds()
		}
	}
}

// next returns the time of the next row. A segment that starts later than the
// one before it ended leaves a gap.
func (c *labVIEWClock) next() float64 {
	const dayS, rounding = 86400, 1e-3 // Delta_X may have as few as three digits
	if c.latest != c.segment {
		elapsedS := max(math.Remainder(c.latest.dayS-c.segment.dayS, dayS), c.latest.x0S-c.segment.x0S)
		if frames := elapsedS / c.stepS; c.frame > 0 && frames > (c.frame-c.first)*(1+rounding)+0.5 {
			c.frame = c.first + math.Round(frames)
		}
		c.segment, c.first = c.latest, c.frame
	}
	c.frame++
	return (c.frame - 1) * c.stepS
}
