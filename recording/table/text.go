package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ommatid/ommatid/recording/internal/damage"
	"github.com/ommatid/ommatid/recording/internal/inorder"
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

// chunk is a run of whole lines, and what parsing made of them. Its lines count from 1.
type chunk struct {
	text       []byte
	unfinished bool // the file ends in the middle of the last line

	rows    []row
	lines   int
	skipped []flaw
	err     error
}

type flaw struct {
	line  int
	cause error
}

// A line may be no row, and still leave the table readable.
var (
	errBlank  = errors.New("it is blank, or a heading")
	errText   = errors.New("it holds text and no numbers")
	errZeroed = errors.New("it holds zero bytes")
	errCut    = errors.New("the file ends in the middle of it")
)

func (t *textRows) parse(c *chunk) {
	c.rows, c.skipped, c.lines = c.rows[:0], c.skipped[:0], 0
	padded := c.text[:len(c.text)+lookAhead]
	for at := 0; at < len(c.text) && c.err == nil; {
		c.lines++
		c.rows = slices.Grow(c.rows, 1)
		r := &c.rows[:len(c.rows)+1][len(c.rows)]
		r.number = c.lines
		end := at + bytes.IndexByte(c.text[at:], '\n')

		var err error
		if !t.parsePlain(r, padded, at, end) {
			err = t.parseAny(r, c.text[at:end])
		}
		at = end + 1
		switch {
		case err == nil:
			c.rows = c.rows[:len(c.rows)+1]
		case errors.Is(err, errBlank):
		case errors.Is(err, errText), errors.Is(err, errZeroed):
			c.skipped = append(c.skipped, flaw{c.lines, err})
		case c.unfinished && at == len(c.text):
			c.skipped = append(c.skipped, flaw{c.lines, errCut})
		default:
			c.err = err
		}
	}
}

// parsePlain reads the line text[at:end] if it holds nothing unusual, as nearly all do.
func (t *textRows) parsePlain(r *row, text []byte, at, end int) bool {
	if end > at && text[end-1] == '\r' {
		end--
	}
	separator, mark, numbers := t.separator, t.decimalMark, 0
	if separator == mark {
		return false
	}
	for column, slot := range t.slot {
		v, after, ok := scanNumber(text, at, mark)
		switch {
		case ok && (text[after] == separator || after == end):
			numbers++
		case separator == ' ':
			return false
		case text[at] == separator || at == end:
			v, after = math.NaN(), at
		default:
			cell, _, _ := bytes.Cut(text[at:end], []byte{separator})
			var err error
			if after = at + len(cell); bytes.ContainsAny(cell, "\"\x00") {
				return false
			} else if slot != unusedSlot {
				v, err = t.number(string(bytes.TrimSpace(cell)))
			}
			if err != nil {
				return false
			} else if slot != unusedSlot && finite(v) {
				numbers++
			}
		}
		r.cells[slot] = v
		if at = after + 1; after == end {
			return numbers > 1 && t.complete(column+1)
		}
	}
	return numbers > 1 && at == end
}

// complete reports whether a row of so many cells reaches every column that we read.
func (b *binding) complete(cells int) bool {
	return cells >= len(b.slot) || !slices.ContainsFunc(b.slot[cells:], func(slot uint8) bool { return slot != unusedSlot })
}

// parseAny reads any line, or says why it is no row.
func (t *textRows) parseAny(r *row, line []byte) error {
	if bytes.IndexByte(line, 0) >= 0 {
		return errZeroed
	}
	cells := t.split(line)
	if len(cells) == 0 || t.isHeading(cells) {
		return errBlank
	}
	numbers := 0
	var wrong error
	for column, cell := range cells[:min(len(cells), len(t.slot))] {
		slot := t.slot[column]
		if slot == unusedSlot {
			continue
		}
		v, err := t.number(cell)
		if r.cells[slot] = v; err == nil && !math.IsNaN(v) {
			numbers++
		} else if err != nil && wrong == nil {
			wrong = fmt.Errorf("%.40q in column %s %w", cell, t.names[column], err)
		}
	}
	filled := func(cell string) bool { return cell != "" }
	switch {
	case !slices.ContainsFunc(cells, filled) && (t.has(timeSlot) || !t.complete(len(cells))):
		return errBlank
	case numbers == 0 && wrong != nil && !slices.ContainsFunc(cells, startsAsNumber):
		return errText
	case !t.complete(len(cells)) || len(cells) > len(t.slot) && slices.ContainsFunc(cells[len(t.slot):], filled):
		return fmt.Errorf("it has %d cells, and the header has %d", len(cells), len(t.slot))
	}
	return wrong
}

func startsAsNumber(cell string) bool { return cell != "" && cell[0]-'0' < 10 }

// isHeading reports whether a line among the rows is a comment, or repeats the header.
func (t *textRows) isHeading(cells []string) bool {
	if first := cells[0]; first != "" && (first[0] == '#' && first != "#N/A" || t.labVIEW && (first[0] == '*' || first[0] >= 'A')) {
		return true
	}
	return slices.Equal(cells, t.names)
}
