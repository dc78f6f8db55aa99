package recording

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/outfile"
	"github.com/ommatid/ommatid/internal/readahead"
	"github.com/ommatid/ommatid/recording/segment"
	"github.com/ommatid/ommatid/recording/table"
)

// Write saves a source in the form that path's extension names: a calibrated
// table for .csv and .parquet, one segment for .arrows, and a new folder of
// segments for no extension. A failure leaves nothing at path.
//
// If the source has a method Events() []Event, as a FrameReader has, a recording keeps its events.
func Write(path string, source FrameSource) error {
	if err := CheckOutput(path); err != nil {
		return err
	}
	if table.Writable(path) {
		return WriteTable(path, Samples(source), source.Header())
	}
	c := &copier{source: source, batch: segment.NewBatch(&source.Header().Layout)}
	if segment.IsSegment(path) {
		return c.writeSegment(path, math.MaxInt64)
	}
	return c.writeFolder(filepath.Clean(path))
}

// CheckOutput says why Write would refuse a path, before any work is done for it.
func CheckOutput(path string) error {
	if _, err := os.Stat(path); err == nil && segment.IsNumbered(path) {
		return fmt.Errorf("cannot write %s: it is a segment of a recording, and a recording is never overwritten", path)
	}
	if table.Writable(path) || segment.IsSegment(path) {
		return nil
	}
	entries, err := os.ReadDir(path)
	switch {
	case err != nil && filepath.Ext(path) != "":
		return fmt.Errorf("cannot write %s: the name must end in .csv, .parquet or .arrows, or have no extension for a folder of segments", path)
	case len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot write the recording %s: it exists, and a recording is never overwritten", path)
	}
	return nil
}

// copier cuts a source into batches and segments.
type copier struct {
	source FrameSource
	batch  *segment.Batch
	buffer [readahead.Length]daq.Frame
	frames []daq.Frame // read, and not yet in a batch
	last   uint64      // the Seq of the latest frame in a batch
	events int         // those of the source that have been passed on
	ended  bool
}

func (c *copier) writeFolder(path string) error {
	temp := outfile.TempPath(path)
	if err := os.Mkdir(temp, 0o777); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.RemoveAll(temp)
	for number := 1; !c.ended; number++ {
		if err := c.writeSegment(filepath.Join(temp, segment.Name(number)), segment.Span); err != nil {
			return err
		}
	}
	_ = os.Remove(path) // it is absent or empty; if not, renaming fails
	return os.Rename(temp, path)
}

// writeSegment writes batches until they cover span, or the source ends.
func (c *copier) writeSegment(path string, span time.Duration) error {
	return outfile.Write(path, func(file io.Writer) error {
		w, err := segment.NewWriter(file, *c.source.Header())
		if err != nil {
			return err
		}
		for covered := time.Duration(0); covered < span && !c.ended; covered += segment.BatchSpan {
			if err := c.fillBatch(); err != nil {
				return err
			}
			if err := w.Write(c.batch); err != nil {
				return err
			}
		}
		return w.Close()
	})
}

func (c *copier) fillBatch() error {
	c.batch.Clear()
	for !c.ended && (len(c.frames) == 0 || c.batch.Fits(&c.frames[0])) {
		if len(c.frames) > 0 {
			c.batch.Add(&c.frames[0])
			c.last, c.frames = c.frames[0].Seq, c.frames[1:]
			continue
		}
		n, err := c.source.ReadFrames(c.buffer[:])
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		c.frames, c.ended = c.buffer[:n], n == 0 && err != nil
	}

	if source, ok := c.source.(interface{ Events() []Event }); ok {
		for _, event := range source.Events()[c.events:] {
			if !c.ended && event.Seq >= c.frames[0].Seq {
				break
			}
			// The batch makes gaps and faults anew from the frames, but no frame follows a gap at the very end.
			if c.events++; !event.Kind.FromFrames() || c.ended && event.Seq > c.last {
				c.batch.Events = append(c.batch.Events, event)
			}
		}
	}
	return nil
}
