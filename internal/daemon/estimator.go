package daemon

import (
	"errors"
	"io"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/live"
)

// snapshotPeriod is the oldest that a page or a scrape finds the snapshot while frames flow.
const snapshotPeriod = 25 * time.Millisecond

// runEstimator is the estimator goroutine. It runs until the ring has ended and is drained.
func runEstimator(ring *daq.Reader, monitor *live.Monitor, board *live.Board) error {
	var (
		clock    daq.SystemClock
		frame    daq.Frame
		postedAt time.Duration
		unposted bool
	)
	post := func() {
		postedAt, unposted = clock.Now(), false
		board.Post(monitor.Snapshot(), postedAt-frame.Trigger)
	}
	for {
		for ring.Read(&frame) {
			board.Publish(monitor.Estimate(&frame))
			now := clock.Now()
			monitor.Account(&frame, now-frame.Trigger)
			if unposted = true; now-postedAt >= snapshotPeriod {
				post()
			}
		}
		switch err := ring.Wait(1, live.StaleAfter/4); {
		case errors.Is(err, io.EOF):
			monitor.Lose(ring.Tail())
			post()
			return nil
		case err != nil:
			return err
		case unposted && !ring.Ready(): // the frames have stopped, so no later one will bring a snapshot
			post()
		}
	}
}
