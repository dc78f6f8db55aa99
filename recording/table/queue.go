package table

// rowSource is a file format.
type rowSource interface {
	// next returns some more rows, perhaps none, which stay intact until the next call.
	next() ([]row, error)
}

// rowQueue lets a reader look ahead across a source's blocks, and copies only the rows that it must.
type rowQueue struct {
	source rowSource
	// The queue is held, which is kept in buffer, and then block, which is the source's.
	held, block, buffer []row
	// err is why no more rows will come.
	err error
}

func (q *rowQueue) len() int { return len(q.held) + len(q.block) }

// fill makes the queue n rows long or more, unless the source ends first.
func (q *rowQueue) fill(n int) {
	for q.len() < n && q.err == nil {
		q.buffer = append(append(q.buffer[:0], q.held...), q.block...)
		q.held = q.buffer
		q.block, q.err = q.source.next()
	}
}

func (q *rowQueue) at(i int) *row {
	if i < len(q.held) {
		return &q.held[i]
	}
	return &q.block[i-len(q.held)]
}

// pop removes the first row, which stays intact until the next fill.
func (q *rowQueue) pop() *row {
	first := q.at(0)
	if len(q.held) > 0 {
		q.held = q.held[1:]
	} else {
		q.block = q.block[1:]
	}
	return first
}
