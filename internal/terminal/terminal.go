// Package terminal shows a daemon's readout as text.
package terminal

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/ommatid/ommatid/internal/web/api"
)

// redrawPeriod is as fast as numbers can be read.
const redrawPeriod = 100 * time.Millisecond

// IsTerminal reports whether w can be redrawn.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Show keeps this process's readout on w until ctx ends: redrawn on a
// terminal, and otherwise as a line each second.
func Show(ctx context.Context, w io.Writer, status func() *api.Status) {
	if !IsTerminal(w) {
		for ticks := time.Tick(time.Second); wait(ctx, ticks); {
			fmt.Fprintln(w, summary(status()))
		}
		return
	}
	for ticks := time.Tick(redrawPeriod); wait(ctx, ticks); {
		draw(w, panel(status(), ""))
	}
}

// wait reports whether a tick came before the end.
func wait(ctx context.Context, ticks <-chan time.Time) bool {
	select {
	case <-ticks:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
