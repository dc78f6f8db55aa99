package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// mostTitleLines is how far down a file its header is looked for.
const mostTitleLines = 500

// preamble is what the start of a text table says about the rest.
type preamble struct {
	dialect
	*binding
	// The rows start after so many bytes and lines.
	size, lines int
	// clock is set for a LabVIEW file whose times are in its headers.
	clock *labVIEWClock
}

// readPreamble finds the header in the first lines of a table, and the table's dialect.
func readPreamble(start []byte, options Options) (*preamble, error) {
	labVIEW := bytes.HasPrefix(start, []byte(labVIEWMagic))
	p, err := findHeader(start, options, labVIEW)
	if err != nil {
		return nil, err
	}
	if err := p.findDecimalMark(start[p.size:]); err != nil {
		return nil, err
	}
	if labVIEW {
		p.clock = p.readLabVIEW(start[:p.size], options)
	}
	p.passSubheadings(start)
	return p, nil
}

// passSubheadings counts the lines of text under the header, such as a row of units, as part of it.
func (p *preamble) passSubheadings(start []byte) {
	for line := range bytes.Lines(start[p.size:]) {
		if err := p.parseAny(new(row), line); !errors.Is(err, errText) && !errors.Is(err, errBlank) {
			return
		}
		p.size, p.lines = p.size+len(line), p.lines+1
	}
}

// findHeader takes the first line that has every column asked for. Failing
// that, it says what is wrong with the line that comes nearest.
func findHeader(start []byte, options Options, labVIEW bool) (*preamble, error) {
	nearest, nearestErr := 0, errors.New("the file is empty")
	if bytes.IndexByte(start, 0) >= 0 {
		nearest, nearestErr = foundWeight, errors.New("it is not text, Parquet or a recording whose name ends in .arrows")
	}
	size, lines := 0, 0
	for line := range bytes.Lines(start) {
		size += len(line)
		if lines++; lines > mostTitleLines {
			break
		}
		if bytes.IndexByte(line, 0) >= 0 || labVIEW && !bytes.HasPrefix(line, []byte(labVIEWColumn)) {
			continue
		}
		for _, separator := range []byte(separators) {
			d := dialect{separator: separator, decimalMark: '.', labVIEW: labVIEW}
			names := d.split(bytes.TrimLeft(line, "#% ")) // NumPy and MATLAB write the header as a comment
			b, err := bind(names, options)
			numeric := mostlyNumbers(names)
			switch {
			case err == nil && numeric && !labVIEW && byPosition(options):
				return &preamble{dialect: d, binding: b.unnamed(), size: size - len(line), lines: lines - 1}, nil
			case err == nil && (labVIEW || !byPosition(options) || options.TimeColumn == ""):
				return &preamble{dialect: d, binding: b, size: size, lines: lines}, nil
			case err == nil:
				continue
			}
			if likeness := b.likeness(separator); likeness > nearest {
				nearest, nearestErr = likeness, fmt.Errorf("line %d: %w", lines, err)
			}
		}
	}
	return nil, nearestErr
}

// byPosition reports whether the options name no column, so that the table needs no header.
func byPosition(o Options) bool {
	return len(o.PixelColumns) > 0 && !slices.ContainsFunc(
		slices.Concat(o.PixelColumns, o.GyroColumns, []string{cmp.Or(o.TimeColumn, absentName)}),
		func(name string) bool { return name != absentName && !isPosition(name) })
}

// unnamed drops the names that were taken from a row of values.
func (b *binding) unnamed() *binding {
	for column := range b.names {
		b.names[column] = "#" + strconv.Itoa(column+1)
	}
	return b
}

const foundWeight = 1 << 20

// likeness ranks a line as a header: by the columns found in it, and then by its width.
func (b *binding) likeness(separator byte) int {
	found, words := 0, 0
	for column, slot := range b.slot {
		if slot != unusedSlot {
			found++
		}
		if b.names[column] != "" {
			words++
		}
	}
	if separator == ' ' {
		words = min(words, 1) // or any sentence would outrank a short header
	}
	if mostlyNumbers(b.names) {
		words = min(words, 2)
	}
	return found*foundWeight + words
}

func mostlyNumbers(cells []string) bool {
	numbers := 0
	for _, cell := range cells {
		if _, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
			numbers++
		}
	}
	return 2*numbers > len(cells)
}

// findDecimalMark goes by the first cell that can be read only one way.
func (p *preamble) findDecimalMark(rows []byte) error {
	if p.separator == ',' && !bytes.Contains(rows, []byte{'"'}) {
		return nil
	}
	var doubt error
	number := p.lines
	for line := range bytes.Lines(rows) {
		if number++; number > p.lines+mostTitleLines {
			break
		}
		for column, cell := range p.split(line) {
			if column >= len(p.slot) || p.slot[column] == unusedSlot && !p.labVIEW {
				continue
			}
			mark, ambiguous := markOf(cell)
			if mark != 0 {
				p.decimalMark = mark
				return nil
			}
			if ambiguous && strings.Contains(cell, ",") {
				doubt = cmp.Or(doubt, fmt.Errorf("line %d: the comma in %q could mark decimals or thousands; save the table without thousands separators, or with more decimals", number, cell))
			}
		}
	}
	return doubt
}
