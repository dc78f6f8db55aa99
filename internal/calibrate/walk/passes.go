package walk

import (
	"math"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

// A pass is a moment's motion that carries the image one pixel spacing toward a neighbour.
type pass struct {
	from int     // the frame at which it starts
	to   float64 // and where between frames it ends
	// direction counts clockwise from the top, as a Site's neighbours do.
	direction int
	// The image's speed in that direction at each end.
	fromDPS, toDPS float64
	rollDeg        float64
}

func (p *pass) nearestEnd() int { return int(p.to + 0.5) }

const (
	directions = 6

	// startSpacingDeg is the travel between the starts of passes. Closer ones would repeat each other.
	startSpacingDeg = 0.25
	// A pass may miss the neighbour by maxMissDeg, and its roll may move the rim about as much.
	maxMissDeg, maxRollDeg = 0.2, 2.0
	// Parallax spoils slower passes, and interpolation faster ones.
	maxPassS, minPassFrames, minEndDPS = 0.08, 2.5, 15.0
)

// heading returns the unit vector of a direction.
func heading(direction int) (right, up float64) {
	return math.Sincos(float64(direction) * 2 * math.Pi / directions)
}

// passes finds the passes that the gyro reports, if it has this mounting and lag.
func (w *window) passes(mounting gyro.Mounting, lagS float64) []pass {
	rates := w.aligned(mounting, lagS)
	var found []pass
	travelDeg := 0.0
	for frame, r := range rates {
		if speed := math.Sqrt(r[gyro.Yaw]*r[gyro.Yaw] + r[gyro.Pitch]*r[gyro.Pitch]); speed > minEndDPS {
			travelDeg += speed * w.periodS
		}
		if travelDeg < startSpacingDeg {
			continue
		}
		travelDeg = 0
		if p, ok := w.follow(rates, frame); ok && w.wholeAround(p.from) && w.wholeAround(p.nearestEnd()) {
			found = append(found, p)
		}
	}
	return found
}

// aligned returns the rig's rates at each frame. It ignores the mounting's signs.
func (w *window) aligned(mounting gyro.Mounting, lagS float64) []gyro.Rates {
	lag := lagS / w.periodS
	whole := int(math.Floor(lag))
	rates := make([]gyro.Rates, len(w.rates))
	for frame := range rates {
		wired := noRates
		if i := frame + whole; i >= 0 && i+1 < len(w.rates) {
			wired = between(w.rates[i], w.rates[i+1], lag-float64(whole))
		}
		for axis, source := range mounting {
			rates[frame][axis] = wired[source.Channel]
		}
	}
	return rates
}

// follow tracks the image from a frame until it has moved one spacing, and reports whether that makes a pass.
func (w *window) follow(rates []gyro.Rates, from int) (pass, bool) {
	var turned gyro.Rates
	for frame := from; frame < min(from+w.frames(maxPassS), len(rates)-1); frame++ {
		last := turned
		for axis := range turned {
			turned[axis] += (rates[frame][axis] + rates[frame+1][axis]) / 2 * w.periodS
		}
		if turned[gyro.Yaw]*turned[gyro.Yaw]+turned[gyro.Pitch]*turned[gyro.Pitch] >= photodiode.SpacingDeg*photodiode.SpacingDeg {
			bearing := math.Atan2(turned[gyro.Yaw], turned[gyro.Pitch])
			p := pass{from: from, direction: (int(math.Round(bearing/(2*math.Pi)*directions)) + directions) % directions}
			right, up := heading(p.direction)
			along := func(r gyro.Rates) float64 { return r[gyro.Yaw]*right + r[gyro.Pitch]*up }

			fraction := (photodiode.SpacingDeg - along(last)) / (along(turned) - along(last))
			end := between(last, turned, fraction)
			p.to, p.rollDeg = float64(frame)+fraction, end[gyro.Roll]
			p.fromDPS, p.toDPS = along(rates[from]), along(between(rates[frame], rates[frame+1], fraction))
			missDeg := end[gyro.Yaw]*up - end[gyro.Pitch]*right
			return p, math.Abs(missDeg) < maxMissDeg && math.Abs(p.rollDeg) < maxRollDeg && fraction >= 0 && fraction < 2 &&
				p.to-float64(from) > minPassFrames && min(p.fromDPS, p.toDPS) > minEndDPS
		}
	}
	return pass{}, false
}

// wholeAround reports whether a frame and those on either side of it are good.
func (w *window) wholeAround(frame int) bool {
	return frame >= 1 && frame+1 < len(w.whole) && w.whole[frame-1] && w.whole[frame] && w.whole[frame+1]
}

// ends returns the log light at the start and end of a pass.
func (w *window) ends(p *pass) (before, after [pixels]float64) {
	frame, fraction := int(p.to), p.to-math.Floor(p.to)
	start, early, late := &w.light[p.from], &w.light[frame], &w.light[frame+1]
	for channel := range pixels {
		before[channel] = float64(start[channel])
		after[channel] = float64(early[channel]) + fraction*float64(late[channel]-early[channel])
	}
	return before, after
}
