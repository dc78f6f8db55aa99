package sim

import (
	"io"
	"math"
	"slices"
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/inorder"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/recording"
)

// gyroRangeDPS is wide enough for the fastest recorded hand.
const gyroRangeDPS = 2000

// Stream samples a world through ideal 16-bit converters, unpaced. It is a
// pipeline.Source and a recording.FrameSource, and must be read as only one of them.
type Stream struct {
	world       World
	layout      daq.Layout
	seq, frames uint64
	signals     Signals
	frame       daq.Frame

	// ReadFrames renders a Walk's frames ahead, on every processor.
	blocks   *inorder.Jobs[block]
	rendered []daq.Frame // and not yet read
}

// NewStream returns the frames of a world's first duration.
func NewStream(world World, rateHz float64, duration time.Duration) *Stream {
	s := &Stream{world: world, layout: daq.Layout{RateHz: rateHz}, frames: uint64(math.Round(duration.Seconds() * rateHz))}
	s.blocks = inorder.New(s.render)
	for i := range s.layout.Channels {
		fullScale := FullScaleVolts
		if i >= daq.FirstGyro {
			fullScale = gyroRangeDPS
		}
		s.layout.Channels[i] = daq.Channel{Scale: fullScale / -math.MinInt16, MinCount: math.MinInt16, MaxCount: math.MaxInt16}
	}
	return s
}

// Layout says what the counts mean.
func (s *Stream) Layout() *daq.Layout { return &s.layout }

// Calibration is what is known of a simulated rig before it is measured: its nominal dark level.
func (s *Stream) Calibration() calibration.Set { return NominalCalibration() }

// NominalCalibration removes DarkVolts, and corrects nothing else.
func NominalCalibration() calibration.Set {
	return calibration.Set{
		Simulated:   true,
		Photodiodes: photodiode.Calibration{DarkV: slices.Repeat([]float64{DarkVolts}, photodiode.Pixels)},
	}
}

// Next returns the next frame, which the call after reuses, or nil at the end.
func (s *Stream) Next() *daq.Frame {
	if s.seq == s.frames {
		return nil
	}
	s.stamp(&s.frame)
	s.world.Sense(&s.signals, s.frame.Trigger)
	s.convert(&s.frame, &s.signals)
	return &s.frame
}

// stamp makes f the next frame, with no counts yet.
func (s *Stream) stamp(f *daq.Frame) {
	f.Seq, f.Trigger, f.Bad = s.seq, time.Duration(float64(s.seq)*float64(time.Second)/s.layout.RateHz).Round(time.Microsecond), 0
	s.seq++
}

func (s *Stream) convert(f *daq.Frame, signals *Signals) {
	digitise(f, 0, signals.PhotodiodeVolts[:], s.layout.Channels[0].Scale)
	digitise(f, daq.FirstGyro, signals.Gyro[:], s.layout.Channels[daq.FirstGyro].Scale)
}

func digitise(f *daq.Frame, first int, values []float64, scale float64) {
	perUnit := 1 / scale
	for i, value := range values {
		count := int32(math.Floor(value*perUnit + 0.5))
		if count <= math.MinInt16 || count >= math.MaxInt16 {
			count = min(max(count, math.MinInt16), math.MaxInt16)
			f.Bad |= 1 << (first + i)
		}
		f.Counts[first+i] = count
	}
}

// Header describes the stream to a recording.
func (s *Stream) Header() *recording.Header {
	return &recording.Header{Simulated: true, Layout: s.layout, Calibration: s.Calibration()}
}

// Progress returns the part of the frames that has been made, from 0 to 1.
func (s *Stream) Progress() float64 { return float64(s.seq) / float64(max(1, s.frames)) }

// ReadFrames fills dst with the next frames. The world must be a Walk.
func (s *Stream) ReadFrames(dst []daq.Frame) (int, error) {
	if len(s.rendered) == 0 {
		for s.seq < s.frames && !s.blocks.Full() {
			s.blocks.Start(s.plan)
		}
		if s.blocks.Len() == 0 {
			return 0, io.EOF
		}
		b := s.blocks.Take()
		s.rendered = b.frames[:b.length]
	}
	n := copy(dst, s.rendered)
	s.rendered = s.rendered[n:]
	return n, nil
}

const blockFrames = 500

// block is some frames of a walk. Their poses are found in order, and their signals in any order.
type block struct {
	length int
	frames [blockFrames]daq.Frame
	poses  [blockFrames]pose
	noise  noise
}

func (s *Stream) plan(b *block) {
	b.length = int(min(blockFrames, s.frames-s.seq))
	for i := range b.length {
		s.stamp(&b.frames[i])
		b.poses[i] = s.world.(*Walk).move(b.frames[i].Trigger)
	}
}

func (s *Stream) render(b *block) {
	var signals Signals
	for i := range b.length {
		s.world.(*Walk).render(&signals, &b.poses[i], b.frames[i].Trigger, &b.noise)
		s.convert(&b.frames[i], &signals)
	}
}

// Read fills dst with the next frames, in volts and deg/s.
func (s *Stream) Read(dst []daq.Sample) (int, error) {
	for i := range dst {
		frame := s.Next()
		if frame == nil {
			return i, io.EOF
		}
		s.layout.Scale(&dst[i], frame)
	}
	return len(dst), nil
}
