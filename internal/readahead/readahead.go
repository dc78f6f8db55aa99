// Package readahead turns a stream that is read in batches into a sequence.
package readahead

import (
	"errors"
	"io"
	"iter"
)

// Length is the number of frames or samples read at once: few enough to stay in cache.
const Length = 250

// Each yields every item that read gives, as io.Reader does bytes. Each is reused
// once the loop body returns. An error other than io.EOF is the last thing yielded.
func Each[T any](read func(dst []T) (int, error)) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		items := make([]T, Length)
		for {
			n, err := read(items)
			for i := range items[:n] {
				if !yield(&items[i], nil) {
					return
				}
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, err)
				}
				return
			}
		}
	}
}
