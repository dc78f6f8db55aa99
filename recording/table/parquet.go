package table

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"github.com/ommatid/ommatid/recording/internal/damage"
)

const (
	parquetMagic = "PAR1"
	// decodedRows is the length of a block.
	decodedRows = 1024
)

// parquetRows reads the rows of a Parquet file. It decodes a block's columns
// in parallel, while the caller uses the block before.
type parquetRows struct {
	*binding
	file    *parquet.File
	skipped *damage.Log

	float32Times bool

	groups  []parquet.RowGroup // not yet begun
	cursors []*pageCursor
	// The rows up to begun have been given to the cursors, whose group ends at groupEnd.
	begun, groupEnd int64
	ready, coming   []row
	busy            *errgroup.Group
}

func openParquet(file io.ReaderAt, size int64, options Options, skipped *damage.Log) (*parquetRows, error) {
	p := &parquetRows{skipped: skipped, busy: new(errgroup.Group)}
	var names []string
	err := guard(func() (err error) {
		if p.file, err = parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
			return err
		}
		for _, path := range p.file.Schema().Columns() {
			names = append(names, strings.Join(path, "."))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("the Parquet file is cut off, or its index is damaged: %w", err)
	}
	if p.binding, err = bind(names, options); err != nil {
		return nil, err
	}
	for column, path := range p.file.Schema().Columns() {
		leaf, _ := p.file.Schema().Lookup(path...)
		if _, empty := annotation(leaf.Node.Type()).(*format.NullType); empty {
			p.slot[column] = unusedSlot
		} else if p.slot[column] != unusedSlot && !numeric(leaf) {
			return nil, fmt.Errorf("the column %s holds %v, not plain numbers", names[column], leaf.Node.Type())
		} else if p.slot[column] == timeSlot {
			p.float32Times = leaf.Node.Type().Kind() == parquet.Float
		}
	}
	p.groups = p.file.RowGroups()
	p.begin()
	return p, nil
}

// guard turns the panics that damaged files can cause in the Parquet library into errors.
func guard(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return read()
}

func (p *parquetRows) next() ([]row, error) {
	err := p.busy.Wait()
	if len(p.coming) == 0 {
		return nil, io.EOF
	}
	p.ready, p.coming = p.coming, p.ready
	if err != nil { // the columns of this group can no longer be kept in step
		p.skipped.Addf("skipped rows %d to %d: %v", p.ready[0].number, p.groupEnd, err)
		p.ready, p.begun, p.busy = p.ready[:0], p.groupEnd, new(errgroup.Group)
	}
	p.begin()
	return p.ready, nil
}

// begin starts to decode the next block.
func (p *parquetRows) begin() {
	for p.begun == p.groupEnd && len(p.groups) > 0 {
		p.beginGroup()
	}
	length := int(min(decodedRows, p.groupEnd-p.begun))
	p.coming = slices.Grow(p.coming[:0], length)[:length]
	for i := range p.coming {
		p.begun++
		p.coming[i].number = int(p.begun)
	}
	for share := range slices.Chunk(p.cursors, len(p.cursors)/runtime.GOMAXPROCS(0)+1) {
		p.busy.Go(func() error { return guard(func() error { return fillRows(p.coming, share) }) })
	}
}

// fillRows turns columns into rows, a few at a time so that they stay in the nearest cache.
func fillRows(rows []row, cursors []*pageCursor) error {
	for tile := range slices.Chunk(rows, 64) {
		for _, cursor := range cursors {
			if err := cursor.fill(tile); errors.Is(err, io.EOF) {
				return fmt.Errorf("the column %s ends early", cursor.name)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *parquetRows) beginGroup() {
	p.close()
	group := p.groups[0]
	p.groups, p.groupEnd = p.groups[1:], p.groupEnd+max(0, group.NumRows())
	for column, chunk := range group.ColumnChunks() {
		if slot := p.slot[column]; slot != unusedSlot {
			p.cursors = append(p.cursors, &pageCursor{chunk: chunk, name: p.names[column], slot: slot})
		}
	}
}

func (p *parquetRows) progress() float64 {
	return float64(p.begun) / float64(max(1, p.file.NumRows()))
}

// close gives the pages back to the library's pools.
func (p *parquetRows) close() {
	_ = p.busy.Wait() // next has seen any error that matters
	for _, cursor := range p.cursors {
		cursor.close()
	}
	p.cursors = p.cursors[:0]
}
