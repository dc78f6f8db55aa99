// Package recording reads and writes walks, as recordings or as tables, behind one interface.
//
// A recording is a folder of segments, or one segment: see package segment.
// A table is CSV, LabVIEW or Parquet: see package table.
package recording

import (
	"iter"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/readahead"
	"github.com/ommatid/ommatid/pipeline"
	"github.com/ommatid/ommatid/recording/segment"
	"github.com/ommatid/ommatid/recording/table"
)

type (
	// Header describes a walk.
	Header = segment.Header
	// Event is a gap, a fault, a step of the wall clock or a marker.
	Event = segment.Event
	// TableOptions describe a table that does not use our names and units.
	TableOptions = table.Options
)

// Options say how to read an input.
type Options struct {
	// Calibration is laid over the one that the input carries.
	Calibration calibration.Set
	Table       TableOptions
	// FirstPass, if set, is told again and again how far OpenFrames has read through a table, from 0 to 1.
	FirstPass func(progress float64)
}

// FrameSource is a stream of raw frames: a FrameReader or a simulation.
type FrameSource interface {
	Header() *Header
	// ReadFrames fills dst with the next frames, in rising order of Seq, as io.Reader does bytes.
	ReadFrames(dst []daq.Frame) (n int, err error)
}

// Frames yields every frame of a source. Each is reused once the loop body
// returns. An error is the last thing yielded.
func Frames(source FrameSource) iter.Seq2[*daq.Frame, error] {
	return readahead.Each(source.ReadFrames)
}

// Samples returns a source's frames in physical units.
func Samples(source FrameSource) pipeline.Source { return &scaler{source: source} }

type scaler struct {
	source FrameSource
	frames []daq.Frame // those of the latest Read
}

func (s *scaler) Layout() *daq.Layout          { return &s.source.Header().Layout }
func (s *scaler) Calibration() calibration.Set { return s.source.Header().Calibration }

func (s *scaler) Read(dst []daq.Sample) (int, error) {
	if cap(s.frames) < len(dst) {
		s.frames = make([]daq.Frame, len(dst))
	}
	n, err := s.source.ReadFrames(s.frames[:len(dst)])
	s.frames = s.frames[:n]
	layout := s.Layout()
	for i := range s.frames {
		layout.Scale(&dst[i], &s.frames[i])
	}
	return n, err
}
