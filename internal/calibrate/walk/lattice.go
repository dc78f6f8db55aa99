package walk

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/photodiode"
)

// lattice is a wiring and a mounting that agree with each other. Its three mirror images do too.
type lattice struct {
	channel  [pixels]int // by pixel, or none
	mounting gyro.Mounting
}

const none = wired.None

// A cell is a place on an endless lattice: its column, and its height in half spacings.
type cell struct{ column, height int }

func (c cell) plus(d cell) cell  { return cell{c.column + d.column, c.height + d.height} }
func (c cell) minus(d cell) cell { return cell{c.column - d.column, c.height - d.height} }

// steps lead to a cell's neighbours, by direction.
var steps = [directions]cell{{0, 2}, {1, 1}, {1, -1}, {0, -2}, {-1, -1}, {-1, 1}}

func cellOf(pixel int) cell {
	centre := photodiode.Centres[pixel]
	return cell{
		column: int(math.Round(centre.RightDeg / (photodiode.SpacingDeg * math.Sqrt(3) / 2))),
		height: int(math.Round(centre.UpDeg / (photodiode.SpacingDeg / 2))),
	}
}

// pixel returns the pixel in a cell, or none.
func (c cell) pixel() int {
	for pixel := range pixels {
		if cellOf(pixel) == c {
			return pixel
		}
	}
	return none
}

// findLattice tries each of the other two gyro channels as yaw. The lattice has rows that run
// upright but none that run level, so under the wrong choice the passes miss the neighbours.
func (w *window) findLattice(roll gyro.Axis, lagS float64) (lattice, error) {
	a, b := (roll+1)%gyro.Axes, (roll+2)%gyro.Axes
	var best lattice
	var bestLinks []link
	bestSupport, fewestRows := -1.0, rows
	for _, mounting := range []gyro.Mounting{{{Channel: a}, {Channel: b}, {Channel: roll}}, {{Channel: b}, {Channel: a}, {Channel: roll}}} {
		links, rowsSeen := w.links(w.passes(mounting, lagS))
		support := 0.0
		for _, l := range links {
			support += maxDoubt - l.doubt
		}
		if support > bestSupport {
			best.mounting, bestLinks, bestSupport = mounting, links, support
		}
		fewestRows = min(fewestRows, rowsSeen)
	}
	var err error
	best.channel, err = place(bestLinks, w.live)
	if err != nil && fewestRows < 2 {
		err = errors.New("motion shows along one line only: the rig turned about one axis, or the scene's edges run one way; wave it in loops and figures of eight, at a scene with texture in every direction")
	}
	return best, err
}

// place joins the links into one patch, and finds the one way that it lies on the lattice.
func place(links []link, live photodiode.Set) (channel [pixels]int, err error) {
	cells, joined, conflicts := join(links)
	if loose := live &^ joined; loose != 0 && loose.Count() <= 3 && conflicts == 0 {
		var names []string
		for _, c := range members(loose) {
			names = append(names, daq.ChannelName(c))
		}
		return channel, fmt.Errorf("no neighbour sees what %s saw; check for a loose fibre or a noisy amplifier, or wave for longer", strings.Join(names, ", "))
	}
	if dead := pixels - live.Count(); dead >= 3 && joined != live && 2*joined.Count() > live.Count() && conflicts == 0 {
		return channel, fmt.Errorf("%d live channels have no link to the rest: %d dead ones may cut the lattice in two; repair those first", (live &^ joined).Count(), dead)
	}
	if joined != live || conflicts > 0 {
		return channel, fmt.Errorf("the scene tells apart only %d of the %d channels: it is blank, or its edges run one way; face foliage or another scene with texture in every direction", joined.Count()-min(conflicts, joined.Count()), live.Count())
	}
	fits := 0
	for anchor := range pixels {
		if candidate, ok := lay(&cells, live, cellOf(anchor).minus(cells[members(live)[0]])); ok {
			channel, fits = candidate, fits+1
		}
	}
	switch {
	case fits == 0:
		return channel, errors.New("the channels' neighbours do not form the 61-pixel hexagon; face a scene that does not repeat itself")
	case fits > 1:
		return channel, errors.New("so many pixels on the rim are dead that the rest fit the lattice in more than one place")
	}
	return channel, nil
}

// join grows patches from the links, the surest first. It returns each channel's cell
// within its patch, the largest patch, and the number of links that contradict surer ones.
func join(links []link) (cells [pixels]cell, largest photodiode.Set, conflicts int) {
	var patch [pixels]photodiode.Set
	for channel := range patch {
		patch[channel] = 1 << channel
	}
	for _, l := range links {
		shift := cells[l.from].plus(steps[l.direction]).minus(cells[l.to])
		if patch[l.from] == patch[l.to] {
			if shift != (cell{}) {
				conflicts++
			}
			continue
		}
		for _, channel := range members(patch[l.to]) {
			cells[channel] = cells[channel].plus(shift)
		}
		merged := patch[l.from] | patch[l.to]
		for _, channel := range members(merged) {
			patch[channel] = merged
		}
		if merged.Count() > largest.Count() {
			largest = merged
		}
	}
	return cells, largest, conflicts
}

// lay shifts the live channels' cells, and reports whether each then has a pixel of its own.
func lay(cells *[pixels]cell, live photodiode.Set, shift cell) (channel [pixels]int, ok bool) {
	for pixel := range channel {
		channel[pixel] = none
	}
	for _, c := range members(live) {
		pixel := cells[c].plus(shift).pixel()
		if pixel == none || channel[pixel] != none {
			return channel, false
		}
		channel[pixel] = c
	}
	return channel, true
}
