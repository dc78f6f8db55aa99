package table

import (
	"io"
	"math"
	"runtime"
	"slices"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
)

const (
	// groupRows is the length of a row group, which is held in memory until it is
	// complete. It must be long enough to pay for its dictionaries.
	groupRows = 1 << 17
	// dictionaryBytes holds half the levels of a 16-bit converter. A column with more goes on as plain values.
	dictionaryBytes = 8 << 15
	// tileRows are turned into columns together: enough to make it worth bringing a dictionary into cache.
	tileRows = 4096
)

type parquetEncoder struct {
	writer  *parquet.GenericWriter[any]
	columns []Column
	tiles   [][tileRows]parquet.Value // a workspace for each processor
	// The block that is being encoded, while the caller fills the next.
	rows    []float64
	busy    errgroup.Group
	grouped int
}

// orderedGroup keeps its columns in the order given, where a Group sorts them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// Noisy light does not compress, so there is no codec: the encodings do the packing.
func newParquetEncoder(file io.Writer, columns []Column) encoder {
	group := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		node := parquet.Leaf(parquet.DoubleType)
		if column.Integer {
			node = parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked)
		} else if column.Quantised {
			node = parquet.Encoded(node, &parquet.RLEDictionary)
		}
		group.Group[column.Name] = parquet.Optional(node)
	}
	sorted := group.Group.Fields()
	for _, column := range columns {
		group.fields = append(group.fields, sorted[slices.IndexFunc(sorted, func(f parquet.Field) bool { return f.Name() == column.Name })])
	}
	return &parquetEncoder{
		writer: parquet.NewGenericWriter[any](file, parquet.NewSchema("frames", group),
			parquet.PageBufferSize(64<<10), parquet.DictionaryMaxBytes(dictionaryBytes), parquet.WriteBufferSize(0)),
		columns: columns,
		tiles:   make([][tileRows]parquet.Value, runtime.GOMAXPROCS(0)),
	}
}

func (*parquetEncoder) blockRows() int { return tileRows }

func (e *parquetEncoder) encode(rows []float64) ([]float64, error) {
	if err := e.busy.Wait(); err != nil {
		return nil, err
	}
	if e.grouped >= groupRows {
		if err := e.writer.Flush(); err != nil {
			return nil, err
		}
		e.grouped = 0
	}
	e.rows, rows = rows, e.rows
	e.grouped += len(e.rows) / len(e.columns)
	for part := range e.tiles {
		e.busy.Go(func() error { return e.encodePart(part) })
	}
	return rows[:0], nil
}

// encodePart encodes one processor's share of the columns.
func (e *parquetEncoder) encodePart(part int) error {
	width, parts := len(e.columns), len(e.tiles)
	var buffer [tileRows]float64
	cells, values := buffer[:len(e.rows)/width], e.tiles[part][:len(e.rows)/width]
	for i := part * width / parts; i < (part+1)*width/parts; i++ {
		column := e.columns[i]
		for row := range cells {
			cells[row] = e.rows[row*width+i]
		}
		if column.Decimals > 0 {
			for row, v := range cells {
				cells[row] = round(v, column.Decimals)
			}
		}
		for row, v := range cells {
			switch {
			case math.IsNaN(v):
				values[row] = parquet.NullValue().Level(0, 0, i)
			case column.Integer:
				values[row] = parquet.Int64Value(int64(v)).Level(0, 1, i)
			default:
				values[row] = parquet.DoubleValue(v).Level(0, 1, i)
			}
		}
		if _, err := e.writer.ColumnWriters()[i].WriteRowValues(values); err != nil {
			return err
		}
	}
	return nil
}

func (e *parquetEncoder) finish() error {
	if err := e.busy.Wait(); err != nil {
		return err
	}
	return e.writer.Close()
}
