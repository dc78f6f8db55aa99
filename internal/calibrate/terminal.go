package calibrate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// Terminal is a Guide that prints its instructions, and waits for Enter.
type Terminal struct {
	keys    *bufio.Reader // nil if nobody need answer
	screen  io.Writer
	seconds int // the last count shown
}

// NewTerminal returns a guide for a person. With no keys it only prints, and does not count the time: the demo needs no hands.
func NewTerminal(keys io.Reader, screen io.Writer) *Terminal {
	t := &Terminal{screen: screen}
	if keys != nil {
		t.keys = bufio.NewReader(keys)
	}
	return t
}

// Ask implements Guide.
func (t *Terminal) Ask(ctx context.Context, instruction string) error {
	if t.keys == nil {
		fmt.Fprintf(t.screen, "> %s (simulated)\n", instruction)
		return nil
	}
	fmt.Fprintf(t.screen, "> %s\n  Press Enter when ready. ", instruction)
	answered := make(chan error, 1)
	go func() {
		_, err := t.keys.ReadString('\n')
		answered <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-answered:
		if errors.Is(err, io.EOF) {
			return errors.New("this procedure waits for Enter, and standard input has ended")
		}
		return err
	}
}

// Progress implements Guide. It writes once a second, since it runs between frames.
func (t *Terminal) Progress(done, total time.Duration) {
	left := int((total - done + time.Second - 1) / time.Second)
	if t.keys == nil || left == t.seconds {
		return
	}
	line := ""
	if t.seconds = left; left > 0 {
		line = fmt.Sprintf("  Measuring: at most %d s more", left)
	}
	fmt.Fprintf(t.screen, "%-36s\r", line)
}
