package daemon

import (
	"bytes"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/ommatid/ommatid/internal/terminal"
)

// NewLogger returns a logger that writes lines for people to standard error,
// and a function that waits a moment for the last of them to get there.
func NewLogger() (log *zap.Logger, flush func()) {
	signal.Ignore(syscall.SIGPIPE) // a reader that leaves must not take the daemon with it
	lines := newLineQueue(terminal.Log(os.Stderr))
	encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
	return zap.New(zapcore.NewCore(encoder, zapcore.AddSync(lines), zap.InfoLevel)), lines.flush
}

// lineQueue is a writer that never blocks, so that a paused terminal or a stalled
// SSH link cannot hold up the recorder. When it is full, it drops lines.
type lineQueue struct {
	lines   chan []byte // nil asks for a word on flushed
	flushed chan struct{}
}

func newLineQueue(w io.Writer) lineQueue {
	q := lineQueue{lines: make(chan []byte, 4096), flushed: make(chan struct{}, 1)}
	go func() {
		for line := range q.lines {
			if line == nil {
				q.flushed <- struct{}{}
			} else {
				_, _ = w.Write(line) // there is nowhere left to complain
			}
		}
	}()
	return q
}

func (q lineQueue) Write(line []byte) (int, error) {
	q.offer(bytes.Clone(line))
	return len(line), nil
}

func (q lineQueue) offer(line []byte) {
	select {
	case q.lines <- line:
	default:
	}
}

func (q lineQueue) flush() {
	q.offer(nil)
	select {
	case <-q.flushed:
	case <-time.After(2 * time.Second):
	}
}
