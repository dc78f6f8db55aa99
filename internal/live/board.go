package live

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// backlog is the number of readouts kept for followers that fall behind.
const backlog = 4096

// Board is where the estimator goroutine posts its results for any number of
// others. No reader can make it wait for longer than a short copy.
type Board struct {
	posted atomic.Pointer[posting]

	mu        sync.Mutex
	readouts  [backlog]Readout
	published uint64
	news      chan struct{} // closed by the next Publish; nil while nobody waits
}

type posting struct {
	snapshot *Snapshot
	at       time.Time
}

// Post replaces the snapshot. Age is how old its newest frame is by now.
func (b *Board) Post(s *Snapshot, age time.Duration) {
	b.posted.Store(&posting{s, time.Now().Add(-age)})
}

// StaleAfter is the age at which a snapshot no longer describes the present.
const StaleAfter = time.Second

// Snapshot returns the last one posted, and its age. The age grows while no frames come.
func (b *Board) Snapshot() (*Snapshot, time.Duration) {
	p := b.posted.Load()
	return p.snapshot, time.Since(p.at)
}

// Publish adds a frame's readout.
func (b *Board) Publish(r *Readout) {
	b.mu.Lock()
	b.readouts[b.published%backlog] = *r
	b.published++
	news := b.news
	b.news = nil
	b.mu.Unlock()
	if news != nil {
		close(news)
	}
}

// Follower reads every readout in turn.
type Follower struct {
	board *Board
	next  uint64
}

// Follow returns a follower that starts with the next readout.
func (b *Board) Follow() *Follower {
	b.mu.Lock()
	defer b.mu.Unlock()
	return &Follower{board: b, next: b.published}
}

// Read waits for readouts, and fills dst with as many as there are. A follower
// that has fallen a whole backlog behind skips to the newest, which shows as a jump in Seq.
func (f *Follower) Read(ctx context.Context, dst []Readout) (int, error) {
	for {
		n, news := f.take(dst)
		if n > 0 {
			return n, nil
		}
		select {
		case <-news:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

func (f *Follower) take(dst []Readout) (n int, news <-chan struct{}) {
	b := f.board
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.published-f.next > backlog {
		f.next = b.published - 1
	}
	for ; n < len(dst) && f.next < b.published; n, f.next = n+1, f.next+1 {
		dst[n] = b.readouts[f.next%backlog]
	}
	if n == 0 && b.news == nil {
		b.news = make(chan struct{})
	}
	return n, b.news
}
