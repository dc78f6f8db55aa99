package pipeline

// Queue holds frames back while an Aligner waits for the gyro. Its slots are reused.
type Queue[T any] struct {
	slots         []T
	first, length int
}

// NewQueue returns an empty queue.
func NewQueue[T any](capacity int) *Queue[T] { return &Queue[T]{slots: make([]T, capacity)} }

// Len returns the number of items waiting.
func (q *Queue[T]) Len() int { return q.length }

// Full reports whether Pop must come before the next Push.
func (q *Queue[T]) Full() bool { return q.length == len(q.slots) }

// Push returns a new last item, for the caller to fill.
func (q *Queue[T]) Push() *T {
	q.length++
	return &q.slots[(q.first+q.length-1)%len(q.slots)]
}

// Pop removes the first item, which stays intact until the next Push.
func (q *Queue[T]) Pop() *T {
	item := &q.slots[q.first]
	q.first, q.length = (q.first+1)%len(q.slots), q.length-1
	return item
}
