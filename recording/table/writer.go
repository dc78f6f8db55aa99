package table

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ommatid/ommatid/internal/outfile"
)

// Column is a column of numbers. NaN is written as an empty cell.
type Column struct {
	Name string
	// Decimals is how many the values are rounded to. With 0 they are kept exactly.
	Decimals int
	// Integer says that the values are whole, so that Parquet stores them as such.
	Integer bool
	// Quantised says that the values come from a converter and so recur, which lets Parquet store each once.
	Quantised bool
}

// Time returns the column of trigger times, in seconds to the microsecond.
func Time() Column { return Column{Name: timeName, Decimals: 6} }

// Schema describes a table to be written.
type Schema struct {
	Columns []Column
	// Simulated adds a last column of that name, which holds 1.
	Simulated bool
}

// encoder is a file format.
type encoder interface {
	// blockRows is how many rows it is best given at once.
	blockRows() int
	// encode takes rows laid end to end, and returns an empty buffer for more.
	encode(rows []float64) ([]float64, error)
	finish() error
}

// Writer takes a table's rows.
type Writer struct {
	encoder   encoder
	simulated bool
	blockSize int // in values
	rows      []float64
}

// Writable reports whether Write knows the format that a path's extension names.
func Writable(path string) bool { return encoderFor(path) != nil }

func encoderFor(path string) func(io.Writer, []Column) encoder {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		return newCSVEncoder
	case ".parquet":
		return newParquetEncoder
	}
	return nil
}

// Write makes a .csv or .parquet file of the rows that fill appends. It puts the file at path only if fill succeeds.
func Write(path string, schema Schema, fill func(*Writer) error) error {
	if !Writable(path) {
		return fmt.Errorf("cannot write a table to %s: the name must end in .csv or .parquet", path)
	}
	columns := slices.Clone(schema.Columns)
	if schema.Simulated {
		columns = append(columns, Column{Name: simulatedName, Integer: true})
	}
	for i := range columns {
		if columns[i].Decimals > maxDecimals {
			columns[i].Decimals = 0
		}
	}
	return outfile.Write(path, func(file io.Writer) error {
		encoder := encoderFor(path)(file, columns)
		w := &Writer{encoder: encoder, simulated: schema.Simulated, blockSize: encoder.blockRows() * len(columns)}
		if err := fill(w); err != nil {
			return err
		}
		if _, err := w.encoder.encode(w.rows); err != nil {
			return err
		}
		return w.encoder.finish()
	})
}

// Append adds a row, which has a value for each of the schema's columns.
func (w *Writer) Append(row []float64) (err error) {
	if w.rows == nil {
		w.rows = make([]float64, 0, w.blockSize)
	}
	if w.rows = append(w.rows, row...); w.simulated {
		w.rows = append(w.rows, 1)
	}
	if len(w.rows) >= w.blockSize {
		w.rows, err = w.encoder.encode(w.rows)
	}
	return err
}
