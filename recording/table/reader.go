package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording/internal/damage"
)

// Reader reads a table as samples, in one pass and in flat memory.
type Reader struct {
	path    string
	file    *os.File
	table   *openTable
	skipped damage.Log

	rows rowQueue
	// These are the numbers of the first row and of the latest.
	firstRow, lastRow int
	timeline          timeline
	layout            daq.Layout
	absent            daq.Mask
	simulated         bool

	gyroScale, gyroZero float64
}

// Open reads as much of a table as it takes to know its columns and its frame rate.
func Open(path string, options Options) (*Reader, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{path: path, file: file, gyroScale: cmp.Or(options.GyroScale, 1), gyroZero: options.GyroZero}
	if err := r.start(options); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func (r *Reader) start(options Options) error {
	columns, err := openFormat(r.file, options, &r.skipped)
	if err != nil {
		return err
	}
	r.table, r.rows.source = columns, columns.rows
	if r.rows.fill(rateRows); r.rows.err != nil && !errors.Is(r.rows.err, io.EOF) {
		return r.rows.err
	} else if r.rows.len() == 0 {
		return errors.New(strings.Join(append([]string{"the table has a header and no rows that can be read"}, r.skipped.Lines()...), "\n"))
	}

	r.timeline.rateHz = options.RateHz
	if columns.has(timeSlot) || columns.clocked {
		r.timeline.unit, r.timeline.float32s = options.timeUnit(), columns.float32Times
		if err := r.measureRate(); err != nil {
			return err
		}
	}
	switch hz := r.timeline.rateHz; {
	case hz == 0:
		return fmt.Errorf("the frame rate is unknown: that takes a column %s with two rows or more, or else --time-column or --rate", timeName)
	case !plausibleRate(hz):
		return fmt.Errorf("the times give a rate of %g Hz, outside the limits of %d and %d Hz; if they are not in seconds, give --time-unit", hz, MinRateHz, MaxRateHz)
	}

	r.layout.RateHz = r.timeline.rateHz
	for channel := range daq.Channels {
		r.layout.Channels[channel] = daq.Channel{Scale: 1, Absent: !columns.has(channel)}
		if !columns.has(channel) {
			r.absent |= 1 << channel
		}
	}
	r.simulated = columns.has(simulatedSlot) && r.rows.at(0).cells[simulatedSlot] > 0
	return nil
}

// measureRate finds the rate from the first rows' times, or checks the one given against them.
func (r *Reader) measureRate() error {
	var steps []float64
	var before time.Duration
	for i := range min(r.rows.len(), rateRows) {
		row := r.rows.at(i)
		trigger, err := r.timeline.timeOf(row)
		if err == nil && i > 0 {
			err = checkOrder(before, trigger)
			steps = append(steps, (trigger - before).Seconds())
		}
		if err != nil {
			return fmt.Errorf("%s %d: %w", r.table.rowWord, row.number, err)
		}
		before = trigger
	}
	if len(steps) == 0 {
		return nil
	}
	hz, err := findRate(steps, &r.rows, r.timeline.rateHz)
	if err != nil {
		return err
	}
	r.timeline.rateHz = hz
	if tick := tickOf(steps); onlyRounded(steps, 1/hz, tick) {
		r.timeline.tick = time.Duration(math.Round(tick * 1e9))
	}
	return nil
}

// Layout gives the frame rate, and marks the channels that have no column as absent.
func (r *Reader) Layout() *daq.Layout { return &r.layout }

// Simulated reports whether the table says that it is simulated.
func (r *Reader) Simulated() bool { return r.simulated }

// Progress returns the part of the file that has been read, from 0 to 1.
func (r *Reader) Progress() float64 { return r.table.progress() }

// Damage describes what has been skipped so far.
func (r *Reader) Damage() []string {
	lines := r.skipped.Lines()
	for i, line := range lines {
		lines[i] = r.path + ": " + line
	}
	return lines
}

// LostAtEnds returns, once all is read, how many rows damage is known to have
// taken from before the first and after the last. Other losses show as jumps in Seq.
func (r *Reader) LostAtEnds() uint64 {
	if r.table.declaredRows == 0 {
		return 0
	}
	return uint64(r.firstRow - 1 + max(0, r.table.declaredRows-r.lastRow))
}

// Read fills dst with the next rows. The first is frame 0, and a jump in time is a jump in Seq.
func (r *Reader) Read(dst []daq.Sample) (n int, err error) {
	for ; n < len(dst); n++ {
		if r.rows.fill(1 + witnessRows); r.rows.len() == 0 {
			break
		}
		row := r.rows.pop()
		if err := r.timeline.advance(row, &r.rows); err != nil {
			return n, fmt.Errorf("%s: %s %d: %w", r.path, r.table.rowWord, row.number, err)
		}
		r.firstRow, r.lastRow = cmp.Or(r.firstRow, row.number), row.number
		r.convert(&dst[n], row)
	}
	switch {
	case n > 0 || r.rows.len() > 0 || r.rows.err == nil:
		return n, nil
	case errors.Is(r.rows.err, io.EOF):
		return 0, io.EOF
	}
	return 0, fmt.Errorf("%s: %w", r.path, r.rows.err)
}

func (r *Reader) convert(dst *daq.Sample, src *row) {
	dst.Seq, dst.Trigger, dst.Bad = r.timeline.seq, r.timeline.trigger, r.absent
	for channel := daq.FirstGyro; channel < daq.Channels; channel++ {
		if !r.absent.Has(channel) {
			src.cells[channel] = (src.cells[channel] - r.gyroZero) * r.gyroScale
		}
	}
	dst.Values = [daq.Channels]float64(src.cells[:])
	if finite(floats.Sum(dst.Values[:])) {
		return
	}
	for channel, v := range &dst.Values {
		if !finite(v) {
			dst.Values[channel] = 0
			dst.Bad |= 1 << channel
		}
	}
}

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }
