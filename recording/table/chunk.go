package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// chunk is a run of whole lines, and what parsing made of them. Its lines count from 1.
type chunk struct {
	text       []byte
	unfinished bool // the file ends in the middle of the last line

	rows     []row
	lines    int
	skipped  []flaw
	headings []heading
	err      error
}

// heading is a line of a header among the rows.
type heading struct {
	before int // the index of the next row
	cells  []string
}

type flaw struct {
	line  int
	cause error
}

// A line may be no row, and still leave the table readable.
var (
	errBlank   = errors.New("it is blank")
	errHeading = errors.New("it is a comment or a header")
	errText    = errors.New("it holds text and no numbers")
	errZeroed  = errors.New("it holds zero bytes")
	errCut     = errors.New("the file ends in the middle of it")
)

func (p *preamble) parse(c *chunk) {
	c.rows, c.skipped, c.headings, c.lines = c.rows[:0], c.skipped[:0], c.headings[:0], 0
	padded := c.text[:len(c.text)+lookAhead]
	for at := 0; at < len(c.text) && c.err == nil; {
		c.lines++
		c.rows = slices.Grow(c.rows, 1)
		r := &c.rows[:len(c.rows)+1][len(c.rows)]
		r.number = c.lines
		end := at + bytes.IndexByte(c.text[at:], '\n')

		var err error
		line := c.text[at:end]
		if !p.parsePlain(r, padded, at, end) {
			err = p.parseAny(r, line)
		}
		at = end + 1
		switch {
		case err == nil:
			c.rows = c.rows[:len(c.rows)+1]
		case errors.Is(err, errBlank):
		case errors.Is(err, errHeading):
			c.headings = append(c.headings, heading{len(c.rows), p.split(line)})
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
func (p *preamble) parsePlain(r *row, text []byte, at, end int) bool {
	if end > at && text[end-1] == '\r' {
		end--
	}
	separator, mark, numbers := p.separator, p.decimalMark, 0
	if separator == mark || p.labVIEW && text[at] >= 'A' { // quotes are sure to come, or this is a header
		return false
	}
	for column, slot := range p.slot {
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
				v, err = p.number(string(bytes.TrimSpace(cell)))
			}
			if err != nil {
				return false
			} else if slot != unusedSlot && finite(v) {
				numbers++
			}
		}
		r.cells[slot] = v
		if at = after + 1; after == end {
			return numbers > 1 && p.complete(column+1)
		}
	}
	return numbers > 1 && at == end
}

// complete reports whether a row of so many cells reaches every column that we read.
func (b *binding) complete(cells int) bool {
	return cells >= len(b.slot) || !slices.ContainsFunc(b.slot[cells:], func(slot uint8) bool { return slot != unusedSlot })
}

// parseAny reads any line, or says why it is no row.
func (p *preamble) parseAny(r *row, line []byte) error {
	if bytes.IndexByte(line, 0) >= 0 {
		return errZeroed
	}
	cells := p.split(line)
	filled := func(cell string) bool { return cell != "" }
	if !slices.ContainsFunc(cells, filled) {
		return errBlank
	} else if p.isHeading(cells) {
		return errHeading
	}
	numbers := 0
	var wrong error
	for column, cell := range cells[:min(len(cells), len(p.slot))] {
		slot := p.slot[column]
		if slot == unusedSlot {
			continue
		}
		v, err := p.number(cell)
		if r.cells[slot] = v; err == nil && !math.IsNaN(v) {
			numbers++
		} else if err != nil && wrong == nil {
			wrong = fmt.Errorf("%.40q in column %s %w", cell, p.names[column], err)
		}
	}
	switch {
	case numbers == 0 && wrong != nil && !slices.ContainsFunc(cells, startsAsNumber):
		return errText
	case !p.complete(len(cells)) || len(cells) > len(p.slot) && slices.ContainsFunc(cells[len(p.slot):], filled):
		return fmt.Errorf("it has %d cells, and the header has %d", len(cells), len(p.slot))
	}
	return wrong
}

func startsAsNumber(cell string) bool { return cell != "" && cell[0]-'0' < 10 }

// isHeading reports whether a line among the rows is a comment, or repeats the header.
func (p *preamble) isHeading(cells []string) bool {
	comment := strings.HasPrefix(cells[0], "#") && !p.complete(len(cells)) // a whole row may start with a spreadsheet's #N/A
	return comment || p.labVIEW && isLabVIEWHeading(cells[0]) || slices.Equal(cells, p.names)
}

func isLabVIEWHeading(first string) bool { return first != "" && (first[0] == '*' || first[0] >= 'A') }
