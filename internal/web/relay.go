package web

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/internal/web/api"
)

const (
	// queueLines is how far a client may fall behind before it skips to the present.
	queueLines = 4096
	// Up to promptClients get each line at once. A larger crowd gets its lines in
	// batches, a writePeriod apart for each client, which bounds the writes a second.
	promptClients = 16
	writePeriod   = 50 * time.Microsecond
)

var errCrowded = fmt.Errorf("the limit of %d streams is reached", maxStreams)

// relay is the board's one follower, so a frame costs the estimator the same
// however many clients there are. It encodes each line once, and runs only while it has clients.
type relay struct {
	ended context.Context // done after the board's last frame
	about *live.About
	board *live.Board
	// crowd counts the clients that took the last line and are keeping up.
	crowd atomic.Int64

	mu      sync.Mutex
	clients map[*client]struct{}
	running bool
}

// client is one stream. Its lines are shared, and closed after the last frame.
type client struct {
	lines chan []byte
	// share is the part of the frames that it wants. It gets the first frame of each slot.
	share    float64
	nextSlot uint64
	// skipped is true from an overflow until the client next writes.
	skipped atomic.Bool
}

// offer queues a line. It never waits: a full queue is emptied instead.
func (c *client) offer(line []byte) {
	if len(c.lines) == queueLines {
		c.skipped.Store(true)
		for len(c.lines) > 0 {
			select {
			case <-c.lines:
			default: // the client took the last one
			}
		}
	}
	c.lines <- line
}

func (c *client) keepingUp() bool { return len(c.lines) < queueLines/16 && !c.skipped.Load() }

func newRelay(ended context.Context, about *live.About, board *live.Board) *relay {
	return &relay{ended: ended, about: about, board: board, clients: map[*client]struct{}{}}
}

func (r *relay) join(rateHz float64) (*client, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.clients) >= maxStreams {
		return nil, errCrowded
	}
	c := &client{lines: make(chan []byte, queueLines), share: min(1, rateHz/r.about.Layout.RateHz)}
	r.clients[c] = struct{}{}
	if !r.running {
		r.running = true
		go r.run(r.board.Follow())
	}
	return c, nil
}

func (r *relay) leave(c *client) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.clients, c)
}

// pause returns how long a client should wait between writes. It varies, or the
// whole crowd would wake together and stand between the estimator and a processor.
func (r *relay) pause() time.Duration {
	if crowd := r.crowd.Load(); crowd > promptClients {
		mean := time.Duration(crowd) * writePeriod
		return mean/2 + rand.N(mean)
	}
	return 0
}

func (r *relay) run(follower *live.Follower) {
	readouts := make([]live.Readout, 64)
	for running := true; running; {
		// Only a read that began after the end can tell that no frame is left.
		ended := r.ended.Err() != nil
		n, _ := follower.Read(r.ended, readouts)

		r.mu.Lock()
		for i := range readouts[:n] {
			r.send(&readouts[i])
		}
		if ended && n == 0 {
			for c := range r.clients {
				close(c.lines)
			}
			clear(r.clients)
		}
		running = len(r.clients) > 0
		r.running = running
		r.mu.Unlock()
	}
}

func (r *relay) send(readout *live.Readout) {
	var line []byte
	var crowd int64
	for c := range r.clients {
		slot := uint64(float64(readout.Seq) * c.share)
		if slot < c.nextSlot {
			continue
		}
		c.nextSlot = slot + 1
		if line == nil {
			line, _ = json.Marshal(api.NewFrame(r.about, readout)) // an estimate is always finite
			line = append(line, '\n')
		}
		if c.offer(line); c.keepingUp() {
			crowd++
		}
	}
	if line != nil {
		r.crowd.Store(crowd)
	}
}
