package daemon

import (
	"time"

	"go.uber.org/zap"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/live"
)

const (
	// A chip has recovered after this long without a fault, so one that flaps is logged once.
	chipCalm = time.Second
	// The sun clips a pixel, and a busy machine misses a tick, far too often to log each time.
	repeatPause = time.Minute
)

// journal logs trouble once, from the counters, so that no frame waits for a log line.
type journal struct {
	log    *zap.Logger
	layout *daq.Layout

	seen      live.Health
	faultAt   [daq.MaxChips]time.Time // zero for a healthy chip
	clippedAt [daq.Channels]time.Time
	lostAt    [len(live.Health{}.Lost)]time.Time
}

func (j *journal) update(health *live.Health, now time.Time) {
	for chip := range j.layout.Chips {
		j.noteChip(chip, health, now)
	}
	var clipped []string
	for channel, frames := range health.ClippedFrames {
		if frames > j.seen.ClippedFrames[channel] && begins(&j.clippedAt[channel], now) {
			clipped = append(clipped, daq.ChannelName(channel))
		}
	}
	if clipped != nil {
		j.log.Warn("clipping", zap.Strings("channels", clipped))
	}
	for cause, frames := range health.Lost {
		if frames > j.seen.Lost[cause] && begins(&j.lostAt[cause], now) {
			j.log.Warn("losing frames", zap.Stringer("cause", daq.Loss(cause)), zap.Uint64("total", frames))
		}
	}
	j.seen = *health
}

// begins notes that trouble was seen now, and reports whether that follows a long pause.
func begins(last *time.Time, now time.Time) bool {
	paused := now.Sub(*last) > repeatPause
	*last = now
	return paused
}

func (j *journal) noteChip(chip int, health *live.Health, now time.Time) {
	worst, most := daq.Healthy, uint64(0)
	for fault := daq.Healthy + 1; int(fault) < daq.FaultKinds; fault++ {
		if frames := health.FaultyFrames[chip][fault] - j.seen.FaultyFrames[chip][fault]; frames > most {
			worst, most = fault, frames
		}
	}
	name, wasHealthy := zap.String("chip", j.layout.Chips[chip]), j.faultAt[chip].IsZero()
	switch {
	case worst != daq.Healthy:
		if j.faultAt[chip] = now; wasHealthy {
			j.log.Warn("chip fault", name, zap.Stringer("fault", worst), zap.String("remedy", worst.Remedy()))
		}
	case !wasHealthy && now.Sub(j.faultAt[chip]) > chipCalm:
		j.faultAt[chip] = time.Time{}
		j.log.Info("chip recovered", name)
	}
}
