// Package terminal shows the live readout as text.
package terminal

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/live"
)

// Show writes a line each second until ctx ends.
func Show(ctx context.Context, w io.Writer, about live.About, board *live.Board) {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		s, _ := board.Snapshot()
		yaw := s.Quality.Tracks[0]
		fmt.Fprintf(w, "%7.1f s  yaw %+7.1f deg/s (%s)  gyro %+7.1f  SNR %6.1f  lost %d  %s\n", s.Latest.Time.Seconds(),
			s.Latest.Estimate.Rates[gyro.Yaw], yaw.Estimator, s.Latest.Gyro.Rates[gyro.Yaw], yaw.BandSNR[0], s.TotalLost(), about.Mode)
	}
}
