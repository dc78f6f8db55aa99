package daemon

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// outliveTerminal keeps a dropped SSH link from ending a walk. A hang-up stops the
// daemon only if it is not recording.
func (d *daemon) outliveTerminal(ctx context.Context, stop func()) {
	if signal.Ignored(syscall.SIGHUP) { // by nohup
		return
	}
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	for {
		select {
		case <-ctx.Done():
			return
		case <-hangUps:
		}
		if isRecording(d.recorder) {
			d.log.Warn("the terminal has gone, and the recording goes on")
		} else {
			stop()
		}
	}
}
