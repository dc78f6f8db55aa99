package segment

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/inorder"
	"github.com/ommatid/ommatid/recording/internal/damage"
)

// maxFrameEvents bounds the gap and fault events that a Reader keeps. The frames show them all.
const maxFrameEvents = 10_000

// Reader reads every intact batch of a recording, and keeps account of the rest.
type Reader struct {
	header    *Header
	recording uint32 // the header's checksum
	files     []File
	// The scanner is in files[opened-1].
	opened  int
	scanner *scanner
	jobs    *inorder.Jobs[decoding]

	frames      []daq.Frame // decoded, and not yet read
	events      []Event
	frameEvents int
	skipped     damage.Log
	// The frames that the batches speak of, and those that were read.
	declared, delivered seqRange
}

// seqRange runs from first up to, and not including, end. It is empty if end is 0.
type seqRange struct{ first, end uint64 }

func (r *seqRange) extend(first, end uint64) {
	if r.end == 0 {
		r.first = first
	}
	r.end = max(r.end, end)
}

// decoding is one message on its way to being frames. It has none if the segments have run out.
type decoding struct {
	found
	path string
	// flaws are what was skipped on the way to the message.
	flaws []string

	codec codec
	said  note
	err   error
}

// Open opens a folder of segments, or one segment. It needs one intact copy of the header.
func Open(path string) (*Reader, error) {
	files, err := locate(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{files: files, jobs: inorder.New((*decoding).decode)}
	var source string
	for _, file := range files {
		text, err := findHeader(file.Path)
		switch {
		case err != nil:
			return nil, err
		case text == nil:
		case r.header == nil:
			source, r.recording = file.Path, crc32.ChecksumIEEE(text)
			if r.header, err = parseHeader(text); err != nil {
				return nil, fmt.Errorf("%s: %w", file.Path, err)
			}
		case crc32.ChecksumIEEE(text) != r.recording:
			return nil, fmt.Errorf("%s and %s are of different recordings; name one file, or give each recording a folder", source, file.Path)
		}
	}
	if r.header == nil {
		return nil, fmt.Errorf("%s has no intact header: it is not an ommatid recording, or was cut off before its first frame", path)
	}
	return r, nil
}

// findHeader returns the first intact copy of a segment's header, or nil.
func findHeader(path string) ([]byte, error) {
	s, err := newScanner(path, func(string) {})
	if err != nil {
		return nil, err
	}
	defer s.file.Close()
	for f := new(found); s.next(f); {
		if f.header != nil {
			return f.header, nil
		}
	}
	return nil, nil
}

// Header describes the recording.
func (r *Reader) Header() *Header { return r.header }

// ReadFrames fills dst with the next frames, and returns io.EOF after the last.
func (r *Reader) ReadFrames(dst []daq.Frame) (int, error) {
	for len(r.frames) == 0 {
		for !r.jobs.Full() && (r.scanner != nil || r.opened < len(r.files)) {
			r.jobs.Start(r.scan)
		}
		if r.jobs.Len() == 0 {
			return 0, io.EOF
		}
		r.accept(r.jobs.Take())
	}
	n := copy(dst, r.frames)
	r.frames = r.frames[n:]
	return n, nil
}

// scan moves on by one message, or to the end of a segment.
func (r *Reader) scan(d *decoding) {
	d.flaws, d.err, d.message = d.flaws[:0], nil, message{}
	if r.scanner == nil {
		file := r.files[r.opened]
		if r.opened++; file.Number > 1 && (r.opened == 1 || r.files[r.opened-2].Number < file.Number-1) {
			d.flaws = append(d.flaws, "the segment before it, "+Name(file.Number-1)+", is missing")
		}
		r.scanner, d.err = newScanner(file.Path, nil)
	}
	if d.path = r.files[r.opened-1].Path; d.err != nil {
		return
	}
	r.scanner.report = func(flaw string) { d.flaws = append(d.flaws, flaw) }
	if !r.scanner.next(&d.found) {
		r.scanner.file.Close()
		r.scanner, d.message = nil, message{}
	}
}

func (d *decoding) decode() {
	if d.note == nil {
		return
	}
	d.said, d.codec.body, d.codec.extents = note{}, d.body, d.extents
	d.err = errors.Join(json.Unmarshal(d.note, &d.said), d.codec.decode(int(d.rows)))
}

// accept takes a decoded batch's frames and events, if they are the next of this recording.
func (r *Reader) accept(d *decoding) {
	for _, flaw := range d.flaws {
		r.skipped.Addf("%s: %s", d.path, flaw)
	}
	if d.err == nil && d.note != nil {
		d.err = r.check(d)
	}
	if d.err != nil {
		r.skipped.Addf("%s: skipped the batch at byte %d: %v", d.path, d.start, d.err)
	}
	if d.err != nil || d.note == nil {
		return
	}

	r.declared.extend(d.said.FirstSeq, d.said.EndSeq)
	if r.frames = d.codec.frames; len(r.frames) > 0 {
		r.delivered.extend(r.frames[0].Seq, r.frames[len(r.frames)-1].Seq+1)
	}
	for _, event := range d.said.Events {
		if event.Kind.FromFrames() {
			if r.frameEvents++; r.frameEvents > maxFrameEvents {
				continue
			}
		}
		r.events = append(r.events, event)
	}
}

func (r *Reader) check(d *decoding) error {
	if d.said.Recording != r.recording {
		return errors.New("it is of another recording")
	}
	next := max(r.delivered.end, d.said.FirstSeq)
	for i := range d.codec.frames {
		seq := d.codec.frames[i].Seq
		if seq < next || seq >= d.said.EndSeq {
			return errors.New("it repeats earlier frames, or is out of order")
		}
		next = seq + 1
	}
	return nil
}

// Events returns the events of the batches read so far, in order.
func (r *Reader) Events() []Event { return r.events }

// Damage describes what has been skipped so far.
func (r *Reader) Damage() []string { return r.skipped.Lines() }

// LostAtEnds returns how many frames damage is known to have taken from before
// the first frame read and after the last. Other losses show as jumps in Seq.
func (r *Reader) LostAtEnds() uint64 {
	return r.declared.end - r.declared.first - (r.delivered.end - r.delivered.first)
}

// Progress returns the part of the recording that has been read, from 0 to 1.
func (r *Reader) Progress() float64 {
	var done, total int64
	for i, file := range r.files {
		if total += file.Bytes; i == r.opened-1 && r.scanner != nil {
			done += r.scanner.at
		} else if i < r.opened {
			done += file.Bytes
		}
	}
	return min(1, float64(done)/float64(max(1, total)))
}

// Close closes the segment that is being read.
func (r *Reader) Close() error {
	if r.scanner == nil {
		return nil
	}
	return r.scanner.file.Close()
}
