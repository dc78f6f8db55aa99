package table

import (
	"io"
	"math"
	"runtime"
	"slices"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
)

// groupRows is the length of a row group, which is held in memory until it is complete.
const groupRows = 64 * blockRows

type parquetEncoder struct {
	writer  *parquet.GenericWriter[any]
	columns []Column
	values  [][]parquet.Value // for each processor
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

// Noisy light does not compress, so only whole numbers are packed.
func newParquetEncoder(file io.Writer, columns []Column) encoder {
	group := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		node := parquet.Leaf(parquet.DoubleType)
		if column.Integer {
			node = parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked)
		}
		group.Group[column.Name] = parquet.Optional(node)
	}
	sorted := group.Group.Fields()
	for _, column := range columns {
		group.fields = append(group.fields, sorted[slices.IndexFunc(sorted, func(f parquet.Field) bool { return f.Name() == column.Name })])
	}
	return &parquetEncoder{
		writer:  parquet.NewGenericWriter[any](file, parquet.NewSchema("frames", group), parquet.PageBufferSize(64<<10), parquet.WriteBufferSize(0)),
		columns: columns,
		values:  make([][]parquet.Value, runtime.GOMAXPROCS(0)),
	}
}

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
	for part := range e.values {
		e.busy.Go(func() error { return e.encodePart(part) })
	}
	return rows[:0], nil
}

// encodePart encodes one processor's share of the columns.
func (e *parquetEncoder) encodePart(part int) error {
	width, parts := len(e.columns), len(e.values)
	values := slices.Grow(e.values[part][:0], blockRows)[:len(e.rows)/width]
	e.values[part] = values
	for i := part * width / parts; i < (part+1)*width/parts; i++ {
		column := e.columns[i]
		for row := range values {
			switch v := e.rows[row*width+i]; {
			case math.IsNaN(v):
				values[row] = parquet.NullValue().Level(0, 0, i)
			case column.Integer:
				values[row] = parquet.Int64Value(int64(v)).Level(0, 1, i)
			case column.Decimals > 0:
				values[row] = parquet.DoubleValue(round(v, column.Decimals)).Level(0, 1, i)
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
