package daemon

import (
	"context"
	"errors"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording"
)

// replay writes a source's frames to the ring at the pace they were taken, as if
// a sampler were taking them now. It stops once so many are due.
func replay(ctx context.Context, source recording.FrameSource, ring *daq.Ring, limit uint64) (tail daq.Gap, err error) {
	var (
		clock    daq.SystemClock
		shift    time.Duration
		firstSeq uint64
		nextSeq  uint64
	)
	for f, err := range recording.Frames(source) {
		if err != nil {
			if errors.Is(err, context.Cause(ctx)) {
				break
			}
			return tail, err
		}
		if ring.Written() == 0 {
			shift, firstSeq = clock.Now()-f.Trigger, f.Seq
		}
		if f.Seq, f.Trigger = f.Seq-firstSeq, f.Trigger+shift; f.Seq >= limit {
			return daq.Gap{Frames: limit - nextSeq, Cause: f.Loss}, nil
		}
		select {
		case <-time.After(f.Trigger - clock.Now()):
		case <-ctx.Done():
			return tail, nil
		}
		ring.Write(f)
		nextSeq = f.Seq + 1
	}
	return tail, nil
}
