// Package inorder spreads the blocks of a stream over the processors, and keeps their order.
package inorder

import (
	"runtime"
	"sync"

	"github.com/ommatid/ommatid/pipeline"
)

// Jobs works on a bounded number of jobs at once. Jobs are reused, and with
// them their buffers. It needs no closing: no goroutine outlives its job.
type Jobs[J any] struct {
	queue *pipeline.Queue[slot[J]]
	work  func(*J)
}

type slot[J any] struct {
	job  J
	done sync.WaitGroup
}

// New returns jobs that are done by work.
func New[J any](work func(*J)) *Jobs[J] {
	return &Jobs[J]{pipeline.NewQueue[slot[J]](min(4*runtime.GOMAXPROCS(0), 16)), work}
}

// Len returns the number of jobs started and not yet taken.
func (j *Jobs[J]) Len() int { return j.queue.Len() }

// Full reports whether Take must come before the next Start.
func (j *Jobs[J]) Full() bool { return j.queue.Full() }

// Start lets fill prepare a job, and works on it in the background.
func (j *Jobs[J]) Start(fill func(*J)) {
	s := j.queue.Push()
	fill(&s.job)
	s.done.Go(func() { j.work(&s.job) })
}

// Take waits for the oldest job, which stays intact until the next Start.
func (j *Jobs[J]) Take() *J {
	s := j.queue.Pop()
	s.done.Wait()
	return &s.job
}
