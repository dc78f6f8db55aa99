package table

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording/internal/damage"
)

// rowSource is a file format.
type rowSource interface {
	// next returns some more rows, perhaps none, which stay intact until the next call.
	next() ([]row, error)
}

// Reader reads a table as samples, in one pass and in flat memory.
type Reader struct {
	path    string
	file    *os.File
	source  rowSource
	rowWord string // what messages call a row
	// progress returns the part of the file that has been read.
	progress func() float64
	skipped  damage.Log

	rows      []row
	timeline  timeline
	layout    daq.Layout
	absent    daq.Mask
	simulated bool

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
	columns, clocked, err := r.openFormat(options)
	if err != nil {
		return err
	}
	for len(r.rows) < rateRows {
		rows, err := r.source.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		r.rows = append(r.rows, rows...)
	}
	if len(r.rows) == 0 {
		return errors.New(strings.Join(append([]string{"the table has a header and no rows that can be read"}, r.skipped.Lines()...), "\n"))
	}

	r.timeline.rateHz = options.RateHz
	if columns.has(timeSlot) || clocked {
		r.timeline.unit = options.timeUnit()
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
	r.simulated = columns.has(simulatedSlot) && r.rows[0].cells[simulatedSlot] > 0
	return nil
}

// openFormat tells the format by the file's content. A clocked file gives times with no column of them.
func (r *Reader) openFormat(options Options) (_ *binding, clocked bool, _ error) {
	info, err := r.file.Stat()
	if err != nil {
		return nil, false, err
	}
	content := bufio.NewReader(r.file)
	if start, _ := content.Peek(len(parquetMagic)); string(start) == parquetMagic { // any error comes again below
		rows, err := openParquet(r.file, info.Size(), options, &r.skipped)
		if err != nil {
			return nil, false, err
		}
		r.source, r.rowWord, r.progress = rows, "row", rows.progress
		return rows.binding, false, nil
	}
	text, err := openText(content, options, &r.skipped)
	if err != nil {
		return nil, false, err
	}
	r.source, r.rowWord = text, "line"
	r.progress = func() float64 {
		at, _ := r.file.Seek(0, io.SeekCurrent) // a pipe shows no progress
		return float64(at) / float64(max(1, info.Size()))
	}
	return text.binding, text.clock != nil, nil
}

// measureRate finds the rate from the first rows' times, or checks the one given against them.
func (r *Reader) measureRate() error {
	trial := timeline{rateHz: 1, unit: r.timeline.unit}
	var steps []float64
	for i := range r.rows[:min(len(r.rows), rateRows)] {
		before := trial.trigger
		if err := trial.advance(r.rows[i].cells[timeSlot]); err != nil {
			return fmt.Errorf("%s %d: %w", r.rowWord, r.rows[i].number, err)
		}
		if i > 0 {
			steps = append(steps, (trial.trigger - before).Seconds())
		}
	}
	if len(steps) == 0 {
		return nil
	}
	given, found := r.timeline.rateHz, findRate(steps)
	mean := float64(len(steps)) / floats.Sum(steps)
	if given != 0 && math.Abs(found/given-1) > 0.02 && math.Abs(mean/given-1) > 0.02 {
		return fmt.Errorf("the rate is given as %g Hz, and the times show %g Hz; drop --rate, or give --time-unit or --time-column=-", given, found)
	}
	r.timeline.rateHz = cmp.Or(given, found)
	return nil
}

// Layout gives the frame rate, and marks the channels that have no column as absent.
func (r *Reader) Layout() *daq.Layout { return &r.layout }

// Simulated reports whether the table says that it is simulated.
func (r *Reader) Simulated() bool { return r.simulated }

// Progress returns the part of the file that has been read, from 0 to 1.
func (r *Reader) Progress() float64 { return r.progress() }

// Damage describes what has been skipped so far.
func (r *Reader) Damage() []string {
	lines := r.skipped.Lines()
	for i, line := range lines {
		lines[i] = r.path + ": " + line
	}
	return lines
}

// Read fills dst with the next rows. The first is frame 0, and a jump in time is a jump in Seq.
func (r *Reader) Read(dst []daq.Sample) (n int, err error) {
	for len(r.rows) == 0 {
		if r.rows, err = r.source.next(); errors.Is(err, io.EOF) {
			return 0, io.EOF
		} else if err != nil {
			return 0, fmt.Errorf("%s: %w", r.path, err)
		}
	}
	for ; n < len(dst) && n < len(r.rows); n++ {
		if err := r.convert(&dst[n], &r.rows[n]); err != nil {
			return n, fmt.Errorf("%s: %s %d: %w", r.path, r.rowWord, r.rows[n].number, err)
		}
	}
	r.rows = r.rows[n:]
	return n, nil
}

func (r *Reader) convert(dst *daq.Sample, src *row) error {
	if err := r.timeline.advance(src.cells[timeSlot]); err != nil {
		return err
	}
	dst.Seq, dst.Trigger, dst.Bad = r.timeline.seq, r.timeline.trigger, r.absent
	for channel := daq.FirstGyro; channel < daq.Channels; channel++ {
		if !r.absent.Has(channel) {
			src.cells[channel] = (src.cells[channel] - r.gyroZero) * r.gyroScale
		}
	}
	dst.Values = [daq.Channels]float64(src.cells[:])
	if finite(floats.Sum(dst.Values[:])) {
		return nil
	}
	for channel, v := range &dst.Values {
		if !finite(v) {
			dst.Values[channel] = 0
			dst.Bad |= 1 << channel
		}
	}
	return nil
}

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }
