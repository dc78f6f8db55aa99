package segment

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"time"

	"github.com/ommatid/ommatid/internal/build"
	"github.com/ommatid/ommatid/internal/inorder"
)

// Extension ends the name of every segment.
const Extension = ".arrows"

// Span is the length of the segments in a folder.
const Span = 5 * time.Minute

// Name returns the file name of a recording's segment. The first is number 1.
func Name(number int) string { return fmt.Sprintf("%06d%s", number, Extension) }

// note is what each batch says beside its frames.
type note struct {
	// Recording is the checksum of the header. It keeps out the batches of
	// other recordings, which a damaged file system can leave in a file.
	Recording uint32 `json:"recording"`
	// The segment has the frames from FirstSeq up to, and not including, EndSeq so far.
	FirstSeq uint64  `json:"first_seq"`
	EndSeq   uint64  `json:"end_seq"`
	Events   []Event `json:"events,omitempty"`
}

// Writer writes one segment, and each batch in a single call to Write.
// After an error it writes nothing more.
type Writer struct {
	file      io.Writer
	header    []byte
	recording uint32
	span      seqRange
	batches   uint
	jobs      *inorder.Jobs[encoding]
	err       error
}

type encoding struct {
	codec
	builder
	note, header, message []byte
}

// NewWriter writes the start of a segment.
func NewWriter(file io.Writer, header Header) (*Writer, error) {
	header.Version, header.Software = Version, build.Version()
	text, err := json.Marshal(&header)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, header: text, recording: crc32.ChecksumIEEE(text)}
	w.jobs = inorder.New(func(e *encoding) {
		e.encode()
		e.message = e.batchMessage(e.message, &e.codec, e.note, e.header)
	})
	w.write(new(builder).schemaMessage(text))
	return w, w.err
}

// Write starts to encode a copy of the batch. It is in the file once Flush returns.
func (w *Writer) Write(b *Batch) error {
	w.batches++
	// Repeating the header in batches 1, 2, 4, 8 and so on costs next to
	// nothing, and saves a segment whose start is damaged.
	return w.start(b, bits.OnesCount(w.batches) == 1)
}

func (w *Writer) start(b *Batch, withHeader bool) error {
	if len(b.Frames) > 0 {
		w.span.extend(b.Frames[0].Seq, b.Frames[len(b.Frames)-1].Seq+1)
	}
	for _, event := range b.Events {
		if event.Kind == Gap { // a recording may end in one
			w.span.extend(event.Seq, event.Seq)
		}
	}
	text, err := json.Marshal(note{w.recording, w.span.first, w.span.end, b.Events})
	if err != nil {
		return err
	}
	if w.jobs.Full() {
		w.write(w.jobs.Take().message)
	}
	w.jobs.Start(func(e *encoding) {
		e.frames, e.note, e.header = append(e.frames[:0], b.Frames...), text, nil
		if withHeader {
			e.header = w.header
		}
	})
	return w.err
}

// Flush writes the batches that are still being encoded.
func (w *Writer) Flush() error {
	for w.jobs.Len() > 0 {
		w.write(w.jobs.Take().message)
	}
	return w.err
}

// Close marks the segment as complete, and leaves the file open. Its last,
// empty batch tells a reader how much is missing if the ones before are damaged.
func (w *Writer) Close() error {
	if w.start(new(Batch), true) == nil && w.Flush() == nil {
		w.write([]byte(endOfStream))
	}
	return w.err
}

func (w *Writer) write(message []byte) {
	switch {
	case w.err != nil:
	case len(message) > maxMessageBytes:
		w.err = fmt.Errorf("a header or batch of %d bytes is over the limit of %d", len(message), maxMessageBytes)
	default:
		_, w.err = w.file.Write(message)
	}
}
