package live

import (
	"sync"
	"testing"
)

func TestFollowersGetEveryReadoutInOrder(t *testing.T) {
	var board Board
	var followers sync.WaitGroup
	for range 4 {
		follower := board.Follow()
		followers.Go(func() {
			batch := make([]Readout, 7)
			for next := uint64(0); next < backlog; {
				n, err := follower.Read(t.Context(), batch)
				for _, readout := range batch[:n] {
					if readout.Seq != next || err != nil {
						t.Errorf("got readout %d for %d: %v", readout.Seq, next, err)
						return
					}
					next++
				}
			}
		})
	}
	for seq := range uint64(backlog) {
		board.Publish(&Readout{Seq: seq})
	}
	followers.Wait()
}

func TestAFollowerThatFallsBehindSkipsToTheNewest(t *testing.T) {
	var board Board
	follower := board.Follow()
	for seq := range uint64(3 * backlog) {
		board.Publish(&Readout{Seq: seq})
	}
	batch := make([]Readout, 7)
	if n, err := follower.Read(t.Context(), batch); n != 1 || err != nil || batch[0].Seq != 3*backlog-1 {
		t.Errorf("got %d readouts from %d on: %v", n, batch[0].Seq, err)
	}
}
