package table

import (
	"bufio"
	"errors"
	"io"
	"os"

	"github.com/ommatid/ommatid/recording/internal/damage"
)

// openTable is a file of any format, ready to give its rows.
type openTable struct {
	*binding
	rows    rowSource
	rowWord string // what messages call a row
	// clocked says that the rows have times, though no column holds them.
	clocked bool
	// float32Times says that the times have seven digits, and so get coarser as they grow.
	float32Times bool
	// declaredRows is 0 if the file does not say how many it has.
	declaredRows int
	// progress returns the part of the file that has been read.
	progress func() float64
}

// openFormat tells the format by the file's content.
func openFormat(file *os.File, options Options, skipped *damage.Log) (*openTable, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	content := bufio.NewReader(file)
	if start, _ := content.Peek(len(parquetMagic)); string(start) == parquetMagic { // any error comes again below
		if !info.Mode().IsRegular() {
			return nil, errors.New("a Parquet file has its index at the end, and cannot be read from a pipe; save it to a file first")
		}
		p, err := openParquet(file, info.Size(), options, skipped)
		if err != nil {
			return nil, err
		}
		return &openTable{
			binding: p.binding, rows: p, rowWord: "row",
			float32Times: p.float32Times, declaredRows: int(p.file.NumRows()), progress: p.progress,
		}, nil
	}

	text, err := openText(content, options, skipped)
	if err != nil {
		return nil, err
	}
	progress := func() float64 {
		at, _ := file.Seek(0, io.SeekCurrent) // a pipe shows no progress
		return float64(at) / float64(max(1, info.Size()))
	}
	return &openTable{binding: text.binding, rows: text, rowWord: "line", clocked: text.clock != nil, progress: progress}, nil
}
