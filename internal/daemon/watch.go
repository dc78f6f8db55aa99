package daemon

import (
	"context"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"
)

// watchPeriod is how often the counters are looked at.
const watchPeriod = 250 * time.Millisecond

// watch keeps the journal, and tells systemd that all is well for only as long as frames come.
func (d *daemon) watch(ctx context.Context) {
	journal := journal{log: d.log, layout: d.about.Layout}
	var frames uint64
	for ticks := time.Tick(watchPeriod); ctx.Err() == nil; {
		select {
		case <-ticks:
		case <-ctx.Done():
		}
		snapshot, _ := d.board.Snapshot()
		if snapshot.Frames == frames {
			continue
		}
		if frames == 0 {
			notify(systemd.SdNotifyReady)
		}
		notify(systemd.SdNotifyWatchdog)
		journal.update(&snapshot.Health, time.Now())
		frames = snapshot.Frames
	}
}

// notify does nothing outside systemd. Under it, a message that fails is what the watchdog is for.
func notify(state string) { _, _ = systemd.SdNotify(false, state) }
