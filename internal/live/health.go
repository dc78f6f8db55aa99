package live

import (
	"math/bits"
	"time"

	"github.com/ommatid/ommatid/daq"
)

// Health counts what went right and wrong in acquisition. Frames plus all that
// are Lost is always the number of frames expected so far.
type Health struct {
	Frames uint64
	Lost   [daq.Overrun + 1]uint64 // by cause
	// LatenessS is from due time to trigger, and LatencyS from trigger to published estimate.
	LatenessS, LatencyS Histogram

	// BadFrames counts, for each channel that the rig has, the frames it was bad in.
	// ClippedFrames counts those among them in which it was clipped.
	BadFrames, ClippedFrames [daq.Channels]uint64
	// Faults are the chips' in the newest frame. FaultyFrames counts frames by chip and fault.
	Faults       [daq.MaxChips]daq.Fault
	FaultyFrames [daq.MaxChips][daq.FaultKinds]uint64
}

func newHealth() Health {
	boundsS := []float64{
		0.5e-6, 1e-6, 2e-6, 5e-6, 10e-6, 20e-6, 50e-6, 100e-6, 150e-6, 200e-6, 300e-6, 500e-6, 750e-6,
		1e-3, 2e-3, 5e-3, 20e-3, 100e-3, 1,
	}
	return Health{LatenessS: Histogram{Bounds: boundsS}, LatencyS: Histogram{Bounds: boundsS}}
}

// TotalLost returns the number of frames lost, to any cause.
func (h *Health) TotalLost() (frames uint64) {
	for _, lost := range h.Lost {
		frames += lost
	}
	return frames
}

func (h *Health) lose(gap daq.Gap) {
	if gap.Cause == daq.NoLoss || int(gap.Cause) >= len(h.Lost) { // a table, or damage, gives no cause
		gap.Cause = daq.MissedTick
	}
	h.Lost[gap.Cause] += gap.Frames
}

func (h *Health) add(layout *daq.Layout, f *daq.Frame, latency time.Duration) {
	h.lose(daq.Gap{Frames: f.Seq - h.Frames - h.TotalLost(), Cause: f.Loss})
	h.Frames++
	h.LatenessS.add(f.Lateness.Seconds())
	h.LatencyS.add(latency.Seconds())

	for bad := uint64(f.Bad); bad != 0; bad &= bad - 1 {
		i := bits.TrailingZeros64(bad)
		if channel := &layout.Channels[i]; !channel.Absent {
			h.BadFrames[i]++
			if channel.Clipped(f.Counts[i]) {
				h.ClippedFrames[i]++
			}
		}
	}
	h.Faults = f.Faults
	for chip, fault := range f.Faults {
		if int(fault) < daq.FaultKinds { // a replayed file may know of more
			h.FaultyFrames[chip][fault]++
		}
	}
}
