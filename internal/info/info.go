// Package info describes a walk, and says whether it is usable.
package info

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/pipeline"
	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
)

// Input is a recording.Reader.
type Input interface {
	pipeline.Source
	Header() *recording.Header
	Frames() []daq.Frame
	Events() []recording.Event
	Damage() []string
	LostAtEnds() uint64
}

// Summary is what one pass over a walk shows.
type Summary struct {
	// Version is that of a recording's format, and 0 for a table.
	Version   int       `json:"format_version,omitempty"`
	Software  string    `json:"software,omitempty"`
	Simulated bool      `json:"simulated"`
	Start     time.Time `json:"start,omitzero"`
	RateHz    float64   `json:"rate_hz"`
	DurationS float64   `json:"duration_s"`

	// Frames could be read. Lost were never taken, never saved, or are damaged.
	Frames      uint64            `json:"frames"`
	Lost        uint64            `json:"lost"`
	LostByCause map[string]uint64 `json:"lost_by_cause"`
	Gaps        int               `json:"gaps"`
	LongestGapS float64           `json:"longest_gap_s"`
	Damage      []string          `json:"damage"`

	Light Light `json:"light"`
	// Motion has the axes that a gyro measured.
	Motion map[string]Motion `json:"motion"`
	// FaultyFrames counts, for each chip that had a fault, the frames that it spoiled.
	FaultyFrames map[string]uint64 `json:"faulty_frames"`
	Events       []recording.Event `json:"events"`

	Verdict Verdict  `json:"verdict"`
	Reasons []string `json:"reasons"`
}

// The causes of loss that frames do not give.
const (
	unknownCause = "unknown" // a jump in a table's times
	damageCause  = "damage"
)

// Describe reads an input to its end.
func Describe(in Input) (*Summary, error) {
	header := in.Header()
	s := &Summary{
		Version: header.Version, Software: header.Software, Simulated: header.Simulated, Start: header.Start,
		RateHz: header.Layout.RateHz, LostByCause: map[string]uint64{}, FaultyFrames: map[string]uint64{},
	}
	light, motion := newLightSurvey(in), newMotionSurvey(in)
	var first, last time.Duration
	var nextSeq uint64

	samples := make([]daq.Sample, 250)
	for err := error(nil); !errors.Is(err, io.EOF); {
		var n int
		if n, err = in.Read(samples); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		frames := in.Frames()
		for i := range n {
			sample, frame := &samples[i], &tableFrame
			if frames != nil {
				frame = &frames[i]
			}
			if s.Frames++; s.Frames == 1 {
				first = sample.Trigger
			} else if sample.Seq > nextSeq {
				s.addGap(sample.Seq-nextSeq, causeOf(frame, in))
			}
			last, nextSeq = sample.Trigger, sample.Seq+1
			s.addFaults(frame, header.Layout.Chips)
			light.add(sample, frame)
			motion.add(sample, frame)
		}
	}

	if s.Frames > 0 {
		s.DurationS = (last - first + header.Layout.Period()).Seconds()
	}
	if lost := in.LostAtEnds(); lost > 0 {
		cause := causeOf(&tableFrame, in)
		for _, event := range in.Events() {
			if event.Kind == segment.Gap && event.Seq > nextSeq { // the recording ends in a gap
				cause = cmp.Or(event.Text, cause)
			}
		}
		s.addGap(lost, cause)
	}
	s.Damage, s.Events = append([]string{}, in.Damage()...), append([]recording.Event{}, in.Events()...)
	s.Light, s.Motion = light.result(), motion.result()
	s.judge()
	return s, nil
}

// tableFrame stands in for the raw frame that a table's row does not have.
var tableFrame daq.Frame

// causeOf says why the frames before f are missing.
func causeOf(f *daq.Frame, in Input) string {
	switch {
	case f.Loss != daq.NoLoss:
		return f.Loss.String()
	case len(in.Damage()) > 0:
		return damageCause
	}
	return unknownCause
}

func (s *Summary) addGap(frames uint64, cause string) {
	s.Gaps++
	s.Lost += frames
	s.LostByCause[cause] += frames
	s.LongestGapS = max(s.LongestGapS, float64(frames)/s.RateHz)
}

func (s *Summary) addFaults(f *daq.Frame, chips []string) {
	if f.Faults == tableFrame.Faults {
		return
	}
	for chip, name := range chips[:min(len(chips), daq.MaxChips)] {
		if f.Faults[chip] != daq.Healthy {
			s.FaultyFrames[name]++
		}
	}
}
