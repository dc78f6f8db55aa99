package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// separators are tried in this order. A space stands for any run of spaces.
const separators = ",\t;| "

// dialect is how a text table is spelled.
type dialect struct {
	separator, decimalMark byte
	labVIEW                bool
}

// split cuts a line into cells, without their quotes and padding.
func (d dialect) split(line []byte) []string {
	var cells []string
	if d.separator == ' ' {
		line = bytes.Join(bytes.Fields(line), []byte{' '})
	}
	if bytes.IndexByte(line, '"') < 0 {
		cells = strings.Split(string(line), string(d.separator))
	} else {
		reader := csv.NewReader(bytes.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = rune(d.separator), true, d.separator != '\t'
		cells, _ = reader.Read() // with lazy quotes, any one line can be read
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

var errNotNumber = errors.New("is not a number")

// thousands matches a number whose digits are grouped, once its decimal mark is a point.
var thousands = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,' \x{a0}\x{202f}\x{2019}]\d{3})+(\.\d*)?$`)
})

// number reads a cell in any spelling that leaves no doubt. A missing value is NaN.
func (d dialect) number(cell string) (float64, error) {
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "<na>", "null", "none", "-nan":
		return math.NaN(), nil
	}
	cell = strings.Replace(cell, "−", "-", 1)
	if d.decimalMark == ',' {
		cell = strings.Map(swapMarks, cell)
	}
	v, err := strconv.ParseFloat(cell, 64)
	if err != nil && thousands().MatchString(cell) {
		v, err = strconv.ParseFloat(strings.Map(dropGrouping, cell), 64)
	}
	if err == nil {
		return v, nil
	}
	if _, err := strconv.ParseFloat(strings.Map(swapMarks, cell), 64); err == nil {
		return 0, fmt.Errorf("%w in a table whose decimal mark is %q", errNotNumber, d.decimalMark)
	}
	return 0, errNotNumber
}

func swapMarks(r rune) rune {
	switch r {
	case ',':
		return '.'
	case '.':
		return ','
	}
	return r
}

func dropGrouping(r rune) rune {
	if strings.ContainsRune("-.0123456789", r) {
		return r
	}
	return -1
}

// markOf returns the decimal mark that a cell must have. It is 0 for a cell
// that has none, or that reads both ways, as 1,234 does.
func markOf(cell string) (mark byte, ambiguous bool) {
	if !strings.ContainsAny(cell, ".,") {
		return 0, false
	}
	_, asPoint := dialect{decimalMark: '.'}.number(cell)
	_, asComma := dialect{decimalMark: ','}.number(cell)
	switch {
	case asPoint == nil && asComma != nil:
		return '.', false
	case asPoint != nil && asComma == nil:
		return ',', false
	}
	return 0, asPoint == nil
}
