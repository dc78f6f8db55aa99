package segment

import "time"

// Kind is a kind of event.
type Kind string

// The kinds of event. A Batch makes gaps and faults itself, from the frames.
const (
	Gap       Kind = "gap"
	Fault     Kind = "fault"
	ClockStep Kind = "clock_step"
	Marker    Kind = "marker"
	// DiskError says why a segment ended early.
	DiskError Kind = "disk_error"
)

// FromFrames reports whether events of this kind only restate what the frames show.
func (k Kind) FromFrames() bool { return k == Gap || k == Fault }

// Event is something that happened at a frame, or just before it.
type Event struct {
	Kind    Kind          `json:"kind"`
	Seq     uint64        `json:"seq"`
	Trigger time.Duration `json:"trigger_ns"`
	// Text is a marker's words, a gap's cause, a chip's new state or a disk's error.
	Text string `json:"text,omitempty"`
	// Frames is the length of a gap.
	Frames uint64 `json:"frames,omitempty"`
	// Chip names the chip that has a fault, or is healthy again.
	Chip string `json:"chip,omitempty"`
	// Step is how far the wall clock jumped.
	Step time.Duration `json:"step_ns,omitempty"`
}
