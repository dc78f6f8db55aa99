package web

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	// sendBufferBytes stands in for the megabytes that the kernel would queue for
	// a slow client, which would cost memory and keep the client in the past.
	sendBufferBytes = 64 << 10
	// batchBytes is about the most that one write carries.
	batchBytes = 32 << 10
)

// stream sends a line of JSON for each frame, or for so many a second.
func (s *server) stream(w http.ResponseWriter, r *http.Request) {
	rateHz := s.About.Layout.RateHz
	if query := r.URL.Query(); query.Has("rate") {
		var err error
		if rateHz, err = strconv.ParseFloat(query.Get("rate"), 64); err != nil || !(rateHz > 0) {
			refuse(w, http.StatusBadRequest, fmt.Errorf("rate must be a positive number of lines a second, not %q", query.Get("rate")))
			return
		}
	}
	c, err := s.relay.join(rateHz)
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, err)
		return
	}
	defer s.relay.leave(c)
	if conn, ok := r.Context().Value(connKey{}).(*net.TCPConn); ok {
		_ = conn.SetWriteBuffer(sendBufferBytes) // the stream works without
	}
	w.Header().Set("Content-Type", "application/x-ndjson")

	var batch []byte
	out, control := patientWriter{w}, http.NewResponseController(w)
	for r.Method != http.MethodHead && control.Flush() == nil {
		c.skipped.Store(false)
		if len(batch) < batchBytes { // else it has yet to catch up
			time.Sleep(s.relay.pause())
		}
		select {
		case line, open := <-c.lines:
			batch = c.appendQueued(append(batch[:0], line...))
			if _, err := out.Write(batch); err != nil || !open {
				return
			}
		case <-r.Context().Done():
			return
		}
	}
}

// appendQueued adds lines that are waiting, to be written at once.
func (c *client) appendQueued(lines []byte) []byte {
	for len(lines) < batchBytes {
		select {
		case next, open := <-c.lines:
			if !open {
				return lines
			}
			lines = append(lines, next...)
		default:
			return lines
		}
	}
	return lines
}
