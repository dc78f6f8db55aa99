package estimate

import (
	"math"

	"github.com/ommatid/ommatid/photodiode"
)

// halfSaturation is the log contrast that takes a voltage halfway to its limit.
// A polynomial in unbounded contrast would be fitted to the sun and little else.
const halfSaturation = 0.3

// siteRow is a site as a row of three voltages: the mean of its two left
// neighbours, its own, and the mean of its two right ones.
type siteRow struct{ left, centre, right float64 }

type siteRows [photodiode.SiteCount]siteRow

type pastFrame struct {
	elapsedS float64 // since the frame held before it
	log      [photodiode.Pixels]float64
	unusable photodiode.Set

	transduced bool // a fit never asks for most frames' rows
	rows       siteRows
}

// voltages turns log light into contrast against the whole eye's mean, saturating.
func (p *pastFrame) voltages() *siteRows {
	if p.transduced {
		return &p.rows
	}
	var sum float64
	for i, log := range &p.log {
		if !p.unusable.Has(i) {
			sum += log
		}
	}
	mean := sum / float64(photodiode.Pixels-p.unusable.Count())
	var v [photodiode.Pixels]float64
	for i, log := range &p.log {
		v[i] = (log - mean) / (halfSaturation + math.Abs(log-mean))
	}
	for s := range photodiode.Sites {
		site := &photodiode.Sites[s]
		n, row := &site.Neighbours, &p.rows[s]
		row.left = (v[n[photodiode.UpperLeft]] + v[n[photodiode.LowerLeft]]) / 2
		row.centre = v[site.Pixel]
		row.right = (v[n[photodiode.UpperRight]] + v[n[photodiode.LowerRight]]) / 2
	}
	p.transduced = true
	return &p.rows
}

const (
	// Frames closer than minHistoryStepS replace each other, so that the history
	// reaches back to the longest lag at any frame rate.
	historyFrames, minHistoryStepS = 32, 0.0007
	// A frame this close to a lag is used as it is.
	jitterS = 50e-6
)

// voltageHistory holds the frames since the last gap. It is read by time and
// not by frame, so kernels fitted at one frame rate serve at another.
type voltageHistory struct {
	frames       [historyFrames]pastFrame
	newest, held uint
}

func (h *voltageHistory) back(frames uint) *pastFrame {
	return &h.frames[(h.newest-frames)%historyFrames]
}

func (h *voltageHistory) forget() { h.held = 0 }

func (h *voltageHistory) add(f *Features) {
	if f.Gap {
		h.forget()
	}
	if h.held < 2 || h.back(0).elapsedS >= minHistoryStepS {
		h.newest, h.held = h.newest+1, min(h.held+1, historyFrames)
		h.back(0).elapsedS = 0
	}
	frame := h.back(0)
	frame.elapsedS += f.ElapsedS
	frame.log, frame.unusable, frame.transduced = f.Log, f.Unusable, false
}

// at gives the voltages at rising lags, and the pixels that any of them lacks, unless the history is too short.
func (h *voltageHistory) at(lagsS []float64, dst []siteRows) (unusable photodiode.Set, ok bool) {
	var steps uint
	var ageS float64
	for k, lagS := range lagsS {
		for steps+1 < h.held && ageS+h.back(steps).elapsedS <= lagS+jitterS {
			ageS += h.back(steps).elapsedS
			steps++
		}
		if steps+1 >= h.held {
			return 0, false
		}
		newer, older := h.back(steps), h.back(steps+1)
		dst[k], unusable = *newer.voltages(), unusable|newer.unusable
		if lagS-ageS > jitterS {
			dst[k].moveToward(older.voltages(), (lagS-ageS)/newer.elapsedS)
			unusable |= older.unusable
		}
	}
	return unusable, true
}

func (r *siteRows) moveToward(other *siteRows, fraction float64) {
	for site := range r {
		row, to := &r[site], &other[site]
		row.left += fraction * (to.left - row.left)
		row.centre += fraction * (to.centre - row.centre)
		row.right += fraction * (to.right - row.right)
	}
}
