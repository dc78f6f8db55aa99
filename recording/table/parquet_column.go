package table

import (
	"bytes"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

// numeric reports whether a column has one number in each row, which means what it says.
func numeric(leaf parquet.LeafColumn) bool {
	switch t := leaf.Node.Type(); {
	case leaf.MaxRepetitionLevel > 0 || leaf.MaxDefinitionLevel > 1:
		return false
	case t.Kind() == parquet.Int32 || t.Kind() == parquet.Int64:
		switch annotation(t).(type) {
		case nil, *format.IntType:
			return true
		}
		return false
	default:
		return t.Kind() == parquet.Float || t.Kind() == parquet.Double || t.Kind() == parquet.Boolean
	}
}

func annotation(t parquet.Type) format.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// pageCursor reads one column of a row group, a page at a time.
type pageCursor struct {
	chunk parquet.ColumnChunk
	name  string
	slot  uint8

	pages parquet.Pages
	page  parquet.Page
	// What is left of the page. It has no levels if it has no nulls, and no indexes if it has no dictionary.
	rows    int
	levels  []byte
	indexes []int32
	values  []float64
	// widened holds the values of a page or dictionary that has another type.
	widened    []float64
	dictionary parquet.Dictionary
}

// fill sets the cursor's slot in every row.
func (c *pageCursor) fill(rows []row) error {
	for len(rows) > 0 {
		if c.rows == 0 {
			if err := c.turnPage(); err != nil {
				return err
			}
		}
		n := min(len(rows), c.rows)
		c.copyTo(rows[:n])
		rows, c.rows = rows[n:], c.rows-n
	}
	return nil
}

// copyTo copies the runs of values between the nulls.
func (c *pageCursor) copyTo(rows []row) {
	if c.levels != nil {
		levels := c.levels[:len(rows):len(c.levels)]
		c.levels = c.levels[len(rows):]
		for null := bytes.IndexByte(levels, 0); null >= 0; null = bytes.IndexByte(levels, 0) {
			c.copyValues(rows[:null])
			rows[null].cells[c.slot] = math.NaN()
			rows, levels = rows[null+1:], levels[null+1:]
		}
	}
	c.copyValues(rows)
}

func (c *pageCursor) copyValues(rows []row) {
	slot, values := c.slot, c.values
	if c.indexes == nil {
		for i, v := range values[:len(rows):len(values)] {
			rows[i].cells[slot] = v
		}
		c.values = values[len(rows):]
		return
	}
	for i, index := range c.indexes[:len(rows):len(c.indexes)] {
		rows[i].cells[slot] = values[index]
	}
	c.indexes = c.indexes[len(rows):]
}

func (c *pageCursor) turnPage() (err error) {
	if c.pages == nil {
		c.pages = c.chunk.Pages()
	}
	parquet.Release(c.page)
	if c.page, err = c.pages.ReadPage(); err != nil {
		return err
	}
	c.rows, c.levels, c.indexes = int(c.page.NumRows()), nil, nil
	if c.page.NumNulls() > 0 {
		c.levels = c.page.DefinitionLevels()
	}
	dictionary := c.page.Dictionary()
	if dictionary == nil {
		c.values = c.widen(c.page)
	} else if data := c.page.Data(); dictionary == c.dictionary {
		c.indexes = data.Int32()
	} else {
		c.indexes, c.values = data.Int32(), c.widen(dictionary.Page())
	}
	c.dictionary = dictionary
	return nil
}

// widen returns a page's values, without its nulls.
func (c *pageCursor) widen(page parquet.Page) []float64 {
	integer, _ := annotation(c.chunk.Type()).(*format.IntType)
	unsigned := integer != nil && !integer.IsSigned
	switch data := page.Data(); {
	case data.Kind() == encoding.Double:
		return data.Double()
	case data.Kind() == encoding.Float:
		c.widened = widen(c.widened, data.Float())
	case data.Kind() == encoding.Int32 && unsigned:
		c.widened = widen(c.widened, data.Uint32())
	case data.Kind() == encoding.Int32:
		c.widened = widen(c.widened, data.Int32())
	case data.Kind() == encoding.Int64:
		c.widened = widen(c.widened, data.Int64())
	default:
		c.widened = c.widened[:0]
		for i := range page.NumValues() - page.NumNulls() {
			c.widened = append(c.widened, float64(data.Boolean()[i/8]>>(i%8)&1))
		}
	}
	return c.widened
}

func widen[T float32 | int32 | uint32 | int64](dst []float64, src []T) []float64 {
	dst = dst[:0]
	for _, v := range src {
		dst = append(dst, float64(v))
	}
	return dst
}

func (c *pageCursor) close() {
	if c.pages != nil {
		parquet.Release(c.page)
		c.pages.Close()
	}
}
