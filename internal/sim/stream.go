package sim

import (
	"io"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/recording"
)

// gyroRangeDPS is wide enough for the fastest recorded hand.
const gyroRangeDPS = 2000

// maxSensors is as many goroutines as a writer can keep up with.
const maxSensors = 4

// Stream samples a world through ideal 16-bit converters, unpaced. It is a pipeline.Source and a recording.FrameSource.
type Stream struct {
	sensors     []*sensor
	layout      daq.Layout
	seq, frames uint64
	frame       daq.Frame
}

// NewStream returns the frames of a world's first duration.
func NewStream(world World, rateHz float64, duration time.Duration) *Stream {
	s := &Stream{sensors: []*sensor{{world: world}}, layout: daq.Layout{RateHz: rateHz}, frames: uint64(math.Round(duration.Seconds() * rateHz))}
	if walk, ok := world.(*Walk); ok {
		for range min(runtime.GOMAXPROCS(0), maxSensors) - 1 {
			s.sensors = append(s.sensors, &sensor{world: walk.twin()})
		}
	}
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
	s.sensors[0].take(&s.frame, s.seq, &s.layout)
	s.seq++
	return &s.frame
}

// sensor is one goroutine's view of the world.
type sensor struct {
	world   World
	signals Signals
}

func (s *sensor) take(f *daq.Frame, seq uint64, layout *daq.Layout) {
	*f = daq.Frame{Seq: seq, Trigger: time.Duration(float64(seq)*float64(time.Second)/layout.RateHz + 0.5)}
	s.world.Sense(&s.signals, f.Trigger)
	digitise(f, 0, s.signals.PhotodiodeVolts[:], layout.Channels[0].Scale)
	digitise(f, daq.FirstGyro, s.signals.Gyro[:], layout.Channels[daq.FirstGyro].Scale)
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

// ReadFrames fills dst with the next frames, sharing a Walk's among the processors.
func (s *Stream) ReadFrames(dst []daq.Frame) (int, error) {
	const leastShare = 50 // frames that are worth a goroutine
	dst = dst[:min(uint64(len(dst)), s.frames-s.seq)]
	share := max(leastShare, (len(dst)+len(s.sensors)-1)/len(s.sensors))
	var group sync.WaitGroup
	for i := 0; i*share < len(dst); i++ {
		group.Go(func() {
			for j := i * share; j < min((i+1)*share, len(dst)); j++ {
				s.sensors[i].take(&dst[j], s.seq+uint64(j), &s.layout)
			}
		})
	}
	group.Wait()
	if s.seq += uint64(len(dst)); s.seq == s.frames {
		return len(dst), io.EOF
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
