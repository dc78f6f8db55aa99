package segment

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/klauspost/compress/huff0"

	"github.com/ommatid/ommatid/daq"
)

// column is one field of a frame, as Arrow holds it.
type column struct {
	name   string
	bits   int
	signed bool
	// list is the length of a fixed-size list, and 0 for a single value.
	list  int
	noisy bool
	put   func(dst []byte, f *daq.Frame)
	get   func(f *daq.Frame, src []byte)
}

func (c *column) width() int { return c.bits / 8 * max(1, c.list) }

var le = binary.LittleEndian

// columns are those of version 1. The counts share one column, because zstd
// takes longer to set up 64 small buffers than to decode one large one.
var columns = [...]column{
	{
		name: "seq", bits: 64, signed: true,
		put: func(dst []byte, f *daq.Frame) { le.PutUint64(dst, f.Seq) },
		get: func(f *daq.Frame, src []byte) { f.Seq = le.Uint64(src) },
	}, {
		name: "trigger_ns", bits: 64, signed: true,
		put: func(dst []byte, f *daq.Frame) { le.PutUint64(dst, uint64(f.Trigger)) },
		get: func(f *daq.Frame, src []byte) { f.Trigger = time.Duration(le.Uint64(src)) },
	}, {
		name: "counts", bits: 32, signed: true, list: daq.Channels, noisy: true,
		put: func(dst []byte, f *daq.Frame) {
			bytes := (*[4 * daq.Channels]byte)(dst)
			for i, count := range &f.Counts {
				le.PutUint32(bytes[4*i:], uint32(count))
			}
		},
		get: func(f *daq.Frame, src []byte) {
			bytes := (*[4 * daq.Channels]byte)(src)
			for i := range f.Counts {
				f.Counts[i] = int32(le.Uint32(bytes[4*i:]))
			}
		},
	}, {
		name: "bad", bits: 64,
		put: func(dst []byte, f *daq.Frame) { le.PutUint64(dst, uint64(f.Bad)) },
		get: func(f *daq.Frame, src []byte) { f.Bad = daq.Mask(le.Uint64(src)) },
	}, {
		name: "lateness_ns", bits: 64, signed: true, noisy: true,
		put: func(dst []byte, f *daq.Frame) { le.PutUint64(dst, uint64(f.Lateness)) },
		get: func(f *daq.Frame, src []byte) { f.Lateness = time.Duration(le.Uint64(src)) },
	}, {
		name: "loss", bits: 8,
		put: func(dst []byte, f *daq.Frame) { dst[0] = byte(f.Loss) },
		get: func(f *daq.Frame, src []byte) { f.Loss = daq.Loss(src[0]) },
	}, {
		name: "faults", bits: 8, list: 16,
		put: func(dst []byte, f *daq.Frame) {
			for i, fault := range &f.Faults {
				dst[i] = byte(fault)
			}
		},
		get: func(f *daq.Frame, src []byte) {
			for i, fault := range (*[16]byte)(src) {
				f.Faults[i] = daq.Fault(fault)
			}
		},
	},
}

// extent is where a column's buffer lies in a message's body.
type extent struct{ offset, length int }

// codec turns frames into the body of a message, and back. It reuses its buffers.
type codec struct {
	frames  []daq.Frame
	body    []byte
	extents [len(columns)]extent
	plain   []byte
	huffman huff0.Scratch
}

func (c *codec) encode() {
	c.body = c.body[:0]
	for i := range columns {
		width := columns[i].width()
		c.plain = resize(c.plain, len(c.frames)*width)
		for row := range c.frames {
			columns[i].put(c.plain[row*width:], &c.frames[row])
		}
		offset := len(c.body)
		if c.body = le.AppendUint64(c.body, uint64(len(c.plain))); columns[i].noisy {
			c.body = appendNoisy(c.body, c.plain, &c.huffman)
		} else {
			c.body = compressor().EncodeAll(c.plain, c.body)
		}
		c.extents[i] = extent{offset, len(c.body) - offset}
		c.body = pad(c.body)
	}
}

var errBody = errors.New("its buffers do not match its length")

func (c *codec) decode(rows int) (err error) {
	const sizePrefix, slack = 8, 32 // zstd is quicker with room to overshoot
	c.frames = resize(c.frames, rows)
	for i, at := range c.extents {
		if at.offset < 0 || at.length < sizePrefix || at.length > len(c.body) || at.offset > len(c.body)-at.length {
			return errBody
		}
		width := columns[i].width()
		c.plain, err = decompressor().DecodeAll(c.body[at.offset+sizePrefix:at.offset+at.length], slices.Grow(c.plain[:0], rows*width+slack))
		if err != nil {
			return err
		} else if len(c.plain) != rows*width {
			return errBody
		}
		for row := range c.frames {
			columns[i].get(&c.frames[row], c.plain[row*width:])
		}
	}
	return nil
}

func resize[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }

// pad fills b out to Arrow's alignment.
func pad(b []byte) []byte { return append(b, make([]byte, -len(b)&7)...) }
