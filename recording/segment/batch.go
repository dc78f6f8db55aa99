package segment

import (
	"slices"
	"time"

	"github.com/ommatid/ommatid/daq"
)

// The limits of a batch, which is the unit of loss.
const (
	BatchSpan      = 250 * time.Millisecond
	maxBatchFrames = 1024
	maxBatchEvents = 1024
)

// Batch gathers frames and events for a Writer. One Batch serves a whole
// recording, so that it sees gaps and faults across segments.
type Batch struct {
	Frames []daq.Frame
	Events []Event

	chips  []string
	period time.Duration
	// What the last frame added showed.
	started bool
	seq     uint64
	faults  [daq.MaxChips]daq.Fault
}

// NewBatch returns an empty batch.
func NewBatch(layout *daq.Layout) *Batch {
	return &Batch{chips: slices.Clone(layout.Chips), period: layout.Period()}
}

// Fits reports whether f may join the batch, or must begin the next.
func (b *Batch) Fits(f *daq.Frame) bool {
	return len(b.Frames) == 0 || len(b.Frames) < maxBatchFrames && len(b.Events) < maxBatchEvents &&
		f.Trigger-b.Frames[0].Trigger+b.period/2 < BatchSpan
}

// Add adds a frame that fits, and events for the gap before it and the faults that it shows.
func (b *Batch) Add(f *daq.Frame) {
	b.SkipTo(f.Seq, f.Trigger, f.Loss)
	if f.Faults != b.faults {
		for chip, name := range b.chips[:min(len(b.chips), daq.MaxChips)] {
			if fault := f.Faults[chip]; fault != b.faults[chip] {
				b.Events = append(b.Events, Event{Kind: Fault, Seq: f.Seq, Trigger: f.Trigger, Chip: name, Text: fault.String()})
			}
		}
	}
	b.Frames = append(b.Frames, *f)
	b.started, b.seq, b.faults = true, f.Seq, f.Faults
}

// SkipTo declares as lost the frames after the last one added, up to and not including frame seq.
func (b *Batch) SkipTo(seq uint64, trigger time.Duration, cause daq.Loss) {
	if b.started && seq > b.seq+1 {
		gap := Event{Kind: Gap, Seq: seq, Trigger: trigger, Frames: seq - b.seq - 1}
		if cause != daq.NoLoss {
			gap.Text = cause.String()
		}
		b.Events = append(b.Events, gap)
	}
}

// Clear empties the batch once it is written.
func (b *Batch) Clear() { b.Frames, b.Events = b.Frames[:0], b.Events[:0] }
