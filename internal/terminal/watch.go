package terminal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ommatid/ommatid/internal/web/api"
)

const (
	// linkPatience is how long the readout waits for an answer before it shows as stale.
	linkPatience = 800 * time.Millisecond
	// RequestTimeout is how long a daemon has to answer at all.
	RequestTimeout = 5 * time.Second
)

// Watch shows another process's readout until ctx ends. On a terminal it
// outlasts a lost link. Anything else gets lines of JSON, and then an error.
func Watch(ctx context.Context, w io.Writer, client *api.Client) error {
	status, err := fetch(ctx, client)
	if err == nil && IsTerminal(w) {
		err = redraw(ctx, w, client, status)
	} else if err == nil {
		err = pipe(ctx, w, client, status)
	}
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the error is only that of being stopped
	}
	return err
}

func fetch(ctx context.Context, client *api.Client) (*api.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	status, err := client.Status(ctx)
	if err != nil && !refused(err) {
		return nil, fmt.Errorf("no daemon answers at %s: %w", client.Origin, err)
	}
	return status, err
}

func refused(err error) bool { return errors.As(err, new(*api.Refusal)) }

func pipe(ctx context.Context, w io.Writer, client *api.Client, status *api.Status) (err error) {
	for lines, ticks := json.NewEncoder(w), time.Tick(redrawPeriod); err == nil; status, err = fetch(ctx, client) {
		if err := lines.Encode(status); err != nil || !wait(ctx, ticks) {
			return err
		}
	}
	return err
}

func redraw(ctx context.Context, w io.Writer, client *api.Client, status *api.Status) error {
	defer fmt.Fprint(w, "\r"+eraseBelow)
	type answer struct {
		status *api.Status
		err    error
	}
	answers := make(chan answer, 1)
	answers <- answer{status: status}
	heard := time.Now()
	for ticks := time.Tick(redrawPeriod); wait(ctx, ticks); {
		select {
		case a := <-answers:
			if refused(a.err) {
				return a.err
			} else if a.err == nil {
				status, heard = a.status, time.Now()
			}
			go func() {
				status, err := fetch(ctx, client)
				answers <- answer{status, err}
			}()
		default:
		}
		var stale string
		if silence := time.Since(heard); silence > linkPatience {
			stale = fmt.Sprintf("no link for %.0f s, reconnecting", silence.Seconds())
		}
		draw(w, panel(status, stale))
	}
	return nil
}
