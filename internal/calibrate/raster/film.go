// Package raster finds where each pixel looks, from a dot that steps across a screen.
//
// The screen needs no link to the rig: it plays a fixed film, which begins and
// ends with a white flash, and the analysis locks on to the two flashes.
package raster

import (
	_ "embed"
	"html/template"
	"io"
	"time"

	"github.com/ommatid/ommatid/photodiode"
)

// The film: a flash, a pause, the dot at each place row by row from the top left, a pause and a flash.
const (
	flash = time.Second
	pause = 500 * time.Millisecond
	dwell = 100 * time.Millisecond // six refreshes of a common screen

	// Side places, StepDeg apart, cover the lattice and its blur, with a degree to spare for the aim.
	Side    = 35
	StepDeg = 0.5
	// DotDeg is the dot's diameter.
	DotDeg = 0.5

	// flashToFlash is the time from the start of the first flash to that of the second.
	flashToFlash = flash + pause + Side*Side*dwell + pause
	// Length is how long the film runs.
	Length = flashToFlash + flash
)

// Place returns where the i-th dot is, as seen from the rig.
func Place(i int) photodiode.Point {
	return photodiode.Point{RightDeg: float64(i%Side-Side/2) * StepDeg, UpDeg: float64(Side/2-i/Side) * StepDeg}
}

// A Shot is a stretch of the film in which the screen does not change.
type Shot struct {
	UntilMs int64             `json:"until"`
	White   bool              `json:"white,omitempty"`
	Dot     *photodiode.Point `json:"dot,omitempty"`
}

// Film returns the shots in order. The screen is black before and after them.
func Film() []Shot {
	shots := []Shot{{UntilMs: flash.Milliseconds(), White: true}, {UntilMs: dotStart(0).Milliseconds()}}
	for i := range Side * Side {
		shots = append(shots, Shot{UntilMs: dotStart(i + 1).Milliseconds(), Dot: new(Place(i))})
	}
	return append(shots, Shot{UntilMs: flashToFlash.Milliseconds()}, Shot{UntilMs: Length.Milliseconds(), White: true})
}

func dotStart(i int) time.Duration { return flash + pause + time.Duration(i)*dwell }

//go:embed page.html
var page string

// WritePage writes a self-contained web page that plays the film.
func WritePage(w io.Writer) error {
	t, err := template.New("page").Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(w, struct {
		Film             []Shot
		DotDeg, ReachDeg float64
	}{Film(), DotDeg, Place(0).UpDeg + DotDeg})
}
