package estimate

import "github.com/ommatid/ommatid/photodiode"

// Frames closer than minHistoryStepS replace each other, so that the history
// reaches back to the longest lag at any frame rate.
const historyFrames, minHistoryStepS = 32, 0.0007

// logHistory holds the log light since the last gap. It is read by time and not
// by frame, so kernels fitted at one frame rate serve at another.
type logHistory struct {
	frames       [historyFrames]pastFrame
	newest, held uint
}

type pastFrame struct {
	elapsedS float64 // since the frame held before it
	log      [photodiode.Pixels]float64
	unusable photodiode.Set
}

func (h *logHistory) back(frames uint) *pastFrame {
	return &h.frames[(h.newest-frames)%historyFrames]
}

func (h *logHistory) forget() { h.held = 0 }

func (h *logHistory) add(f *Features) {
	if f.Gap {
		h.forget()
	}
	if h.held < 2 || h.back(0).elapsedS >= minHistoryStepS {
		h.newest, h.held = h.newest+1, min(h.held+1, historyFrames)
		h.back(0).elapsedS = 0
	}
	frame := h.back(0)
	frame.elapsedS += f.ElapsedS
	frame.log, frame.unusable = f.Log, f.Unusable
}

// at interpolates the log light at rising lags, unless the history is too short.
func (h *logHistory) at(lagsS []float64, dst [][photodiode.Pixels]float64) (unusable photodiode.Set, ok bool) {
	var steps uint
	var ageS float64
	for k, lagS := range lagsS {
		for steps+1 < h.held && ageS+h.back(steps).elapsedS <= lagS {
			ageS += h.back(steps).elapsedS
			steps++
		}
		if steps+1 >= h.held {
			return 0, false
		}
		newer, older := h.back(steps), h.back(steps+1)
		weight := (lagS - ageS) / newer.elapsedS
		for i, x := range &newer.log {
			dst[k][i] = x + weight*(older.log[i]-x)
		}
		unusable |= newer.unusable | older.unusable
	}
	return unusable, true
}
