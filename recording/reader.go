package recording

import (
	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording/table"
)

// Reader reads a recording or a table as samples, in one pass and in flat
// memory. It is a pipeline.Source. It skips what is damaged, and keeps account.
type Reader struct {
	header Header
	// One of these is set.
	table *table.Reader
}

// Open opens a recording's folder, one segment or a table.
func Open(path string, options Options) (*Reader, error) {
	r := new(Reader)
	var err error
	if r.table, err = table.Open(path, options.Table); err != nil {
		return nil, err
	}
	r.header = Header{FromTable: true, Simulated: r.table.Simulated(), Layout: *r.table.Layout()}
	r.header.Calibration = options.Calibration.Over(r.header.Calibration).ForTable()
	return r, nil
}

// Header describes the input. Its calibration is the one to apply, and its version is 0 for a table.
func (r *Reader) Header() *Header { return &r.header }

// Layout gives the frame rate and the channels.
func (r *Reader) Layout() *daq.Layout { return &r.header.Layout }

// Calibration returns the options' calibration, laid over the input's own.
func (r *Reader) Calibration() calibration.Set { return r.header.Calibration }

// Read fills dst with the next samples, and returns io.EOF after the last.
func (r *Reader) Read(dst []daq.Sample) (int, error) { return r.table.Read(dst) }

// Frames returns the raw frames behind the samples of the latest Read. A table has none.
func (r *Reader) Frames() []daq.Frame { return nil }

// Events returns the events read so far. A table has none.
func (r *Reader) Events() []Event { return nil }

// Damage describes what has been skipped so far, in a sentence for each place.
func (r *Reader) Damage() []string { return r.table.Damage() }

// Progress returns the part of the input that has been read, from 0 to 1.
func (r *Reader) Progress() float64 { return r.table.Progress() }

// Close closes the input.
func (r *Reader) Close() error { return r.table.Close() }
