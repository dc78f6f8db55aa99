package sim

import (
	"io"
	"math"
	"slices"
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/recording"
)

// gyroRangeDPS is wide enough for the fastest recorded hand.
const gyroRangeDPS = 2000

// Stream samples a world through ideal 16-bit converters, unpaced. It is a pipeline.Source and a recording.FrameSource.
type Stream struct {
	world       World
	layout      daq.Layout
	seq, frames uint64
	signals     Signals
	frame       daq.Frame
}

// NewStream returns the frames of a world's first duration.
func NewStream(world World, rateHz float64, duration time.Duration) *Stream {
	s := &Stream{world: world, layout: daq.Layout{RateHz: rateHz}, frames: uint64(math.Round(duration.Seconds() * rateHz))}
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
	f := &s.frame
	f.Seq, f.Bad = s.seq, 0
	f.Trigger = time.Duration(float64(s.seq)*float64(time.Second)/s.layout.RateHz + 0.5)
	s.seq++
	s.world.Sense(&s.signals, f.Trigger)
	digitise(f, 0, s.signals.PhotodiodeVolts[:], s.layout.Channels[0].Scale)
	digitise(f, daq.FirstGyro, s.signals.Gyro[:], s.layout.Channels[daq.FirstGyro].Scale)
	return f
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

// ReadFrames fills dst with the next frames.
func (s *Stream) ReadFrames(dst []daq.Frame) (int, error) {
	for i := range dst {
		frame := s.Next()
		if frame == nil {
			return i, io.EOF
		}
		dst[i] = *frame
	}
	return len(dst), nil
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
