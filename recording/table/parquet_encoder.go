package table

import (
	"io"
	"math"
	"runtime"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"golang.org/x/sync/errgroup"
)

const (
	// groupRows is the length of a row group, which is held in memory until it is
	// complete, and is the unit of loss. It must be long enough to pay for its dictionaries.
	groupRows = 1 << 17
	// dictionaryBytes holds half the levels of a 16-bit converter. A column with more goes on as plain values.
	dictionaryBytes = 8 << 15
	// Each column buffers a page, and each page written leaves an entry in memory for the footer.
	pageBytes = 128 << 10

	// A tile of cells is turned into columns at once. It is long enough to be
	// worth bringing a dictionary into cache, and one cache line wide.
	tileRows, tileColumns = 4096, 8
)

type parquetEncoder struct {
	writer  *parquet.GenericWriter[struct{}] // takes columns, and never a row
	columns []Column
	tiles   []tile // one for each processor
	// The block that is being encoded, while the caller fills the next.
	rows    []float64
	busy    errgroup.Group
	grouped int
}

type tile struct {
	cells  [tileColumns][tileRows + 8]float64 // the spare cells keep the columns in different cache sets
	values [tileRows]parquet.Value
}

func newParquetEncoder(file io.Writer, columns []Column) encoder {
	return &parquetEncoder{
		writer: parquet.NewGenericWriter[struct{}](file, parquetSchema(columns), parquet.Compression(&zstd.Codec{Level: zstd.SpeedFastest}),
			parquet.PageBufferSize(pageBytes), parquet.DictionaryMaxBytes(dictionaryBytes), parquet.WriteBufferSize(0)),
		columns: columns,
		tiles:   make([]tile, min(runtime.GOMAXPROCS(0), len(columns)/tileColumns+1)),
	}
}

// orderedGroup keeps its columns in the order given, where a Group sorts them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func parquetSchema(columns []Column) *parquet.Schema {
	group := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		node := parquet.Leaf(parquet.DoubleType)
		if column.Integer {
			node = parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked)
		} else if column.Quantised {
			node = parquet.Encoded(node, &parquet.RLEDictionary)
		}
		group.Group[column.Name] = parquet.Optional(node)
		group.fields = append(group.fields, parquet.Group{column.Name: parquet.Optional(node)}.Fields()...)
	}
	return parquet.NewSchema("frames", group)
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
	width, parts := len(e.columns), len(e.tiles)
	e.grouped += len(e.rows) / width
	for part := range parts {
		e.busy.Go(func() error { return e.encodeColumns(&e.tiles[part], part*width/parts, (part+1)*width/parts) })
	}
	return rows[:0], nil
}

// encodeColumns encodes the block's columns from first up to, and not including, end.
func (e *parquetEncoder) encodeColumns(t *tile, first, end int) error {
	width := len(e.columns)
	rows := len(e.rows) / width
	for columns := range slices.Chunk(e.columns[first:end], tileColumns) {
		for row := range rows {
			for i, v := range e.rows[row*width+first:][:len(columns)] {
				t.cells[i][row] = v
			}
		}
		for i, column := range columns {
			column.toValues(t.values[:rows], t.cells[i][:rows])
			if _, err := e.writer.ColumnWriters()[first+i].WriteRowValues(t.values[:rows]); err != nil {
				return err
			}
		}
		first += len(columns)
	}
	return nil
}

func (c Column) toValues(dst []parquet.Value, cells []float64) {
	for row, v := range cells {
		switch {
		case math.IsNaN(v):
			dst[row] = parquet.NullValue()
			continue
		case c.Integer:
			dst[row] = parquet.Int64Value(int64(v))
		case c.Decimals > 0:
			dst[row] = parquet.DoubleValue(round(v, c.Decimals))
		default:
			dst[row] = parquet.DoubleValue(v)
		}
		dst[row].SetDefinitionLevel(1) // not null
	}
}

func (e *parquetEncoder) finish() error {
	if err := e.busy.Wait(); err != nil {
		return err
	}
	return e.writer.Close()
}
