package daemon

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording"
)

// replay writes a source's frames to the ring at the pace they were taken, as if
// a sampler were taking them now. It stops after so many are due, unless that is 0.
func replay(ctx context.Context, source recording.FrameSource, ring *daq.Ring, limit uint64) error {
	var (
		clock    daq.SystemClock
		shift    time.Duration
		firstSeq uint64
	)
	frames := make([]daq.Frame, 250)
	for {
		n, err := source.ReadFrames(frames)
		for _, f := range frames[:n] {
			if ring.Written() == 0 {
				shift, firstSeq = clock.Now()-f.Trigger, f.Seq
			}
			if f.Seq, f.Trigger = f.Seq-firstSeq, f.Trigger+shift; limit > 0 && f.Seq >= limit {
				return nil
			}
			select {
			case <-time.After(f.Trigger - clock.Now()):
			case <-ctx.Done():
				return nil
			}
			ring.Write(&f)
		}
		switch {
		case err == nil:
		case errors.Is(err, io.EOF), errors.Is(err, context.Cause(ctx)):
			return nil
		default:
			return err
		}
	}
}
