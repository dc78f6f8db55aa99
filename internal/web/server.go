// Package web serves a daemon's page, API and metrics. It only ever reads the
// board and queues commands for the recorder, so no frame waits for a client.
package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/internal/recorder"
	"github.com/ommatid/ommatid/internal/web/access"
)

// The limits, which docs/api.md states.
const (
	maxConnections = 1024
	maxStreams     = 256
	maxHeaderBytes = 16 << 10
	maxBodyBytes   = 4 << 10
	readTimeout    = 10 * time.Second
	// writeTimeout is how long a client may leave a reply unread.
	writeTimeout = 30 * time.Second
	idleTimeout  = time.Minute
	// grace is how long clients have to take their last frames once the daemon stops.
	grace = 2 * time.Second
)

// Options say what to serve.
type Options struct {
	About    live.About
	Board    *live.Board
	Recorder *recorder.Recorder
	// RecordDir is the recorder's folder.
	RecordDir string
	Metrics   http.Handler
	// Token must be set unless the listener is on loopback.
	Token string
	Log   *zap.Logger
}

type server struct {
	Options
	address     *net.TCPAddr
	guard       access.Guard
	relay       *relay
	connections atomic.Int32
}

// connKey finds a request's net.Conn in its context.
type connKey struct{}

// Serve answers on a TCP listener until ctx ends, which must be after the
// board's last frame. Streams then get every frame that is left, and end.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	s := &server{Options: options, address: listener.Addr().(*net.TCPAddr)}
	if s.Token == "" && !s.address.IP.IsLoopback() {
		return errors.New("a listener that is not on loopback needs a token")
	}
	s.guard = access.Guard{Token: s.Token, Port: s.address.Port}
	s.relay = newRelay(ctx, &s.About, s.Board)
	httpServer := &http.Server{
		Handler:        s.routes(),
		MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout:    readTimeout,
		WriteTimeout:   writeTimeout,
		IdleTimeout:    idleTimeout,
		ConnState:      s.count,
		ConnContext:    func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) },
		ErrorLog:       zap.NewStdLog(s.Log),
	}
	defer httpServer.Close()

	failed := make(chan error, 1)
	go func() { failed <- httpServer.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	_ = httpServer.Shutdown(leaving) // a client that is not reading is cut off by Close
	return nil
}

// count closes connections beyond the limit.
func (s *server) count(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		if s.connections.Add(1) > maxConnections {
			_ = conn.Close()
		}
	case http.StateClosed:
		s.connections.Add(-1)
	default:
	}
}

// patientWriter gives each write of a long reply the whole writeTimeout.
type patientWriter struct{ http.ResponseWriter }

func (w patientWriter) Write(p []byte) (int, error) {
	if err := http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(p)
}
