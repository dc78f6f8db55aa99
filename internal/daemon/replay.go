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
		clock          daq.SystemClock
		shift          time.Duration
		firstSeq, next uint64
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
			if f.Seq == next {
				f.Loss = daq.NoLoss
			} else if f.Loss == daq.NoLoss || f.Loss > daq.Overrun { // a table, or damage, gives no cause
				f.Loss = daq.MissedTick
			}
			select {
			case <-time.After(f.Trigger - clock.Now()):
			case <-ctx.Done():
				return nil
			}
			ring.Write(&f)
			next = f.Seq + 1
		}
		if errors.Is(err, io.EOF) || ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
	}
}
