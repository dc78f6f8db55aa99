package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ommatid/ommatid/internal/inorder"
	"github.com/ommatid/ommatid/recording/internal/damage"
)

// chunkBytes is the size of the pieces that are parsed in parallel, and the longest line.
const chunkBytes = 256 << 10

// textRows reads the rows of a delimited text file.
type textRows struct {
	*preamble
	text    io.Reader
	rest    []byte // read, and not yet in a chunk
	ended   bool
	onlyCR  bool // lines end as on the classic Mac OS, and in Excel's "CSV (Macintosh)"
	chunks  *inorder.Jobs[chunk]
	line    int // the last one handed out
	skipped *damage.Log
}

func openText(file io.Reader, options Options, skipped *damage.Log) (*textRows, error) {
	t := &textRows{
		text:    transform.NewReader(bufio.NewReaderSize(file, 64<<10), unicode.BOMOverride(transform.Nop)),
		skipped: skipped,
	}
	var first chunk
	if t.fill(&first); first.err != nil {
		return nil, first.err
	}
	var err error
	if t.preamble, err = readPreamble(first.text, options); err != nil {
		return nil, err
	}
	if first.unfinished && t.size < len(first.text) {
		first.text = first.text[:len(first.text)-1]
	}
	t.rest, t.ended, t.line = slices.Concat(first.text[t.size:], t.rest), false, t.lines
	t.chunks = inorder.New(t.parse)
	return t, nil
}

// fill gives a chunk the next whole lines.
func (t *textRows) fill(c *chunk) {
	text := append(slices.Grow(c.text[:0], len(t.rest)+chunkBytes+lookAhead+1), t.rest...)
	n, err := io.ReadFull(t.text, text[len(text):len(text)+chunkBytes])
	text, c.err, t.ended = text[:len(text)+n], nil, err != nil
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		c.err = err
	}
	if t.preamble == nil {
		t.onlyCR = bytes.Count(text, []byte{'\r'}) > 2*bytes.Count(text, []byte{'\n'})+1
	}
	if t.onlyCR {
		copy(text, bytes.ReplaceAll(text, []byte{'\r'}, []byte{'\n'}))
	}

	end := bytes.LastIndexByte(text, '\n') + 1
	c.unfinished = t.ended && end < len(text)
	switch {
	case c.unfinished:
		text = append(text, '\n')
		end = len(text)
	case end > 0 || t.ended:
	case bytes.IndexByte(text, 0) >= 0:
		text = append(text[:0], 0) // one zero marks the line as damaged
	default:
		c.err, t.ended = fmt.Errorf("not a table: it has a line longer than %d KiB", chunkBytes>>10), true
	}
	c.text, t.rest = text[:end], append(t.rest[:0], text[end:]...)
}

func (t *textRows) next() ([]row, error) {
	for !t.ended && !t.chunks.Full() {
		t.chunks.Start(t.fill)
	}
	if t.chunks.Len() == 0 {
		return nil, io.EOF
	}
	c := t.chunks.Take()
	if t.clock != nil {
		t.stamp(c)
	}
	for i := range c.rows {
		c.rows[i].number += t.line
	}
	for _, flaw := range c.skipped {
		t.skipped.Addf("skipped line %d: %v", t.line+flaw.line, flaw.cause)
	}
	if t.line += c.lines; c.err != nil {
		return nil, fmt.Errorf("line %d: %w", t.line, c.err)
	}
	return c.rows, nil
}

// stamp gives the rows of a LabVIEW file the times that the headers among them state.
func (t *textRows) stamp(c *chunk) {
	headings := c.headings
	for i := 0; ; i++ {
		for ; len(headings) > 0 && headings[0].before == i; headings = headings[1:] {
			t.clock.read(headings[0].cells)
		}
		if i == len(c.rows) {
			return
		}
		c.rows[i].cells[timeSlot] = t.clock.next()
	}
}
