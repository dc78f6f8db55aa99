package table

import (
	"encoding/csv"
	"io"
	"math"
	"slices"

	"github.com/ommatid/ommatid/internal/inorder"
)

type csvEncoder struct {
	file    io.Writer
	columns []Column
	blocks  *inorder.Jobs[csvBlock]
	err     error
}

type csvBlock struct {
	rows []float64
	text []byte
}

func newCSVEncoder(file io.Writer, columns []Column) encoder {
	e := &csvEncoder{file: file, columns: columns}
	e.blocks = inorder.New(e.format)
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	e.err = csv.NewWriter(file).WriteAll([][]string{names})
	return e
}

func (*csvEncoder) blockRows() int { return 512 }

func (e *csvEncoder) encode(rows []float64) ([]float64, error) {
	if e.blocks.Full() {
		e.writeOldest()
	}
	e.blocks.Start(func(b *csvBlock) { b.rows, rows = rows, b.rows })
	return rows[:0], e.err
}

func (e *csvEncoder) finish() error {
	for e.blocks.Len() > 0 {
		e.writeOldest()
	}
	return e.err
}

func (e *csvEncoder) writeOldest() {
	if text := e.blocks.Take().text; e.err == nil {
		_, e.err = e.file.Write(text)
	}
}

func (e *csvEncoder) format(b *csvBlock) {
	text := b.text[:0]
	for row := range slices.Chunk(b.rows, len(e.columns)) {
		for i, v := range row {
			switch decimals := e.columns[i].Decimals; {
			case math.IsNaN(v):
			case decimals > 0 || e.columns[i].Integer:
				text = appendRounded(text, v, decimals)
			default:
				text = appendExact(text, v)
			}
			text = append(text, ',')
		}
		text[len(text)-1] = '\n'
	}
	b.text = text
}
