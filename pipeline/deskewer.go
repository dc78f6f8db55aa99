package pipeline

import (
	"math"

	"github.com/ommatid/ommatid/daq"
)

// maxSkewFrames is far beyond the delay of any converter, and bounds what a file's layout can ask for.
const maxSkewFrames = 64

// deskewer interpolates the photodiodes on faster chips back to the instant that the slowest one shows.
type deskewer struct {
	skews   []skew
	history []daq.Sample // by Seq
	evened  daq.Sample
}

// skew says how many frames to hold a channel back.
type skew struct {
	channel  int
	whole    uint64
	fraction float64
}

// imageDelayUs returns the delay of the slowest photodiode.
func imageDelayUs(layout *daq.Layout) (delayUs float64) {
	found := false
	for _, channel := range layout.Channels[:daq.FirstGyro] {
		if !channel.Absent && (!found || channel.DelayUs > delayUs) {
			delayUs, found = channel.DelayUs, true
		}
	}
	return delayUs
}

// newDeskewer returns nil if no photodiode is a microsecond ahead of the image.
func newDeskewer(layout *daq.Layout, imageDelayUs float64) *deskewer {
	d, depth := new(deskewer), uint64(0)
	for i, channel := range layout.Channels[:daq.FirstGyro] {
		if aheadUs := imageDelayUs - channel.DelayUs; aheadUs >= 1 && !channel.Absent {
			whole, fraction := math.Modf(min(aheadUs*1e-6*layout.RateHz, maxSkewFrames))
			d.skews, depth = append(d.skews, skew{i, uint64(whole), fraction}), max(depth, uint64(whole)+2)
		}
	}
	if d.skews == nil {
		return nil
	}
	d.history = make([]daq.Sample, depth)
	for i := range d.history {
		d.history[i].Bad = ^daq.Mask(0)
	}
	return d
}

// even takes the next sample. A channel whose instant lies beside a gap or a bad value is bad.
func (d *deskewer) even(s *daq.Sample) *daq.Sample {
	depth := uint64(len(d.history))
	d.history[s.Seq%depth], d.evened = *s, *s
	for _, k := range d.skews {
		seq := s.Seq - k.whole
		late, early := &d.history[seq%depth], &d.history[(seq-1)%depth]
		d.evened.Values[k.channel] = late.Values[k.channel] + k.fraction*(early.Values[k.channel]-late.Values[k.channel])
		if late.Seq != seq || early.Seq != seq-1 || (late.Bad | early.Bad).Has(k.channel) {
			d.evened.Bad |= 1 << k.channel
		}
	}
	return &d.evened
}
