package recording

import (
	"os"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording/segment"
	"github.com/ommatid/ommatid/recording/table"
)

// Reader reads a recording or a table as samples, in one pass and in flat
// memory. It is a pipeline.Source. It skips what is damaged, and keeps account.
type Reader struct {
	header Header
	input
	// segments and scaler are the input if it is a recording.
	segments *segment.Reader
	scaler   scaler
}

// input is what recordings and tables have in common.
type input interface {
	// Read fills dst with the next samples, and returns io.EOF after the last.
	Read(dst []daq.Sample) (int, error)
	// Damage describes what has been skipped so far, in a sentence for each place.
	Damage() []string
	// LostAtEnds returns, once all is read, how many frames damage is known to have
	// taken from before the first and after the last. Other losses show as jumps in Seq.
	LostAtEnds() uint64
	// Progress returns the part of the input that has been read, from 0 to 1.
	Progress() float64
	Close() error
}

// Open opens a recording's folder, one segment or a table.
func Open(path string, options Options) (*Reader, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	r := new(Reader)
	if info.IsDir() || segment.IsSegment(path) {
		if r.segments, err = segment.Open(path); err != nil {
			return nil, err
		}
		r.header, r.scaler.source = *r.segments.Header(), r.segments
		r.input = struct {
			*segment.Reader
			*scaler
		}{r.segments, &r.scaler}
	} else {
		rows, err := table.Open(path, options.Table)
		if err != nil {
			return nil, err
		}
		r.header, r.input = Header{FromTable: true, Simulated: rows.Simulated(), Layout: *rows.Layout()}, rows
	}

	if r.header.Calibration = options.Calibration.Over(r.header.Calibration); r.header.FromTable {
		r.header.Calibration = r.header.Calibration.ForTable()
	}
	return r, nil
}

// Header describes the input. Its calibration is the one to apply, and its version is 0 for a table.
func (r *Reader) Header() *Header { return &r.header }

// Layout gives the frame rate and the channels.
func (r *Reader) Layout() *daq.Layout { return &r.header.Layout }

// Calibration returns the options' calibration, laid over the input's own.
func (r *Reader) Calibration() calibration.Set { return r.header.Calibration }

// Frames returns the raw frames behind the samples of the latest Read. A table has none.
func (r *Reader) Frames() []daq.Frame { return r.scaler.frames }

// Events returns the events read so far, with only the first 10,000 gaps and faults. A table has none.
func (r *Reader) Events() []Event {
	if r.segments == nil {
		return nil
	}
	return r.segments.Events()
}
