package web

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/estimate"
	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/internal/recorder"
	"github.com/ommatid/ommatid/internal/web/api"
)

const secret = "a-token-of-some-length"

// bench is a server on loopback whose frames the test publishes.
type bench struct {
	t            *testing.T
	address, dir string
	board        live.Board
	stop         func()
}

func newBench(t *testing.T, token string) *bench {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	model, err := estimate.LoadModel("")
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{t: t, address: listener.Addr().String(), dir: t.TempDir()}
	layout := &daq.Layout{RateHz: 1000}
	b.board.Post(live.NewMonitor(layout, calibration.Set{}, model).Snapshot(), 0)
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() {
		served <- Serve(ctx, listener, Options{
			About: live.About{Layout: layout}, Board: &b.board, Token: token, Log: zap.NewNop(), RecordDir: b.dir,
			Recorder: recorder.New(recorder.Options{Dir: b.dir, Newest: func(*daq.Frame) bool { return false }}),
			Metrics:  http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}),
		})
	}()
	b.stop = sync.OnceFunc(func() {
		if cancel(); <-served != nil {
			t.Error("the server failed")
		}
	})
	t.Cleanup(b.stop)
	return b
}

// open sends a request exactly as written, and returns the reply with its body unread.
func (b *bench) open(line, body string, headers ...string) (code int, header http.Header, rest io.Reader) {
	b.t.Helper()
	if !strings.Contains(strings.Join(headers, ""), "Host:") {
		headers = append(headers, "Host: "+b.address)
	}
	conn := b.dial()
	fmt.Fprintf(conn, "%s HTTP/1.1\r\n%s\r\nContent-Length: %d\r\n\r\n%s", line, strings.Join(headers, "\r\n"), len(body), body)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // dial closes the connection
	if err != nil {
		b.t.Fatalf("%s: %v", line, err)
	}
	return response.StatusCode, response.Header, response.Body
}

func (b *bench) dial() net.Conn {
	b.t.Helper()
	conn, err := net.Dial("tcp", b.address)
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	return conn
}

func (b *bench) expect(want int, line, body string, headers ...string) {
	b.t.Helper()
	if got, _, _ := b.open(line, body, headers...); got != want {
		b.t.Errorf("%s with %.80q: got %d, want %d", line, headers, got, want)
	}
}

func (b *bench) publish(from, to uint64) {
	for seq := from; seq < to; seq++ {
		b.board.Publish(&live.Readout{Seq: seq})
	}
}

// seqsUpTo reads a stream as far as frame last, or to its clean end.
func seqsUpTo(t *testing.T, lines *json.Decoder, last uint64) (seqs []uint64) {
	t.Helper()
	for !slices.Contains(seqs[max(0, len(seqs)-1):], last) {
		var f api.Frame
		if err := lines.Decode(&f); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		seqs = append(seqs, f.Seq)
	}
	return seqs
}

var (
	reads  = []string{"/", "/page/main.js", "/api/v1/status", "/api/v1/stream", "/api/v1/eye", "/api/v1/analysis", "/api/v1/addresses", "/api/v1/recordings"}
	writes = []string{"/api/v1/record/start", "/api/v1/record/marker", "/api/v1/record/stop"}
)

func TestAnotherSiteCanNeitherReadNorControl(t *testing.T) {
	b := newBench(t, "")
	for method, paths := range map[string][]string{"GET ": append(reads, "/metrics"), "POST ": writes} {
		for _, path := range paths {
			for _, headers := range [][]string{
				{"Host: rebound.example"},
				{"Host: localhost.example", "Origin: http://localhost.example", "Sec-Fetch-Site: same-origin"},
				{"Host: rebound.example", "Sec-Fetch-Dest: document"},
				{"Origin: http://other.example"},
				{"Origin: null"},
				{"Origin: http://127.0.0.1:1"},
				{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: script"},
				{"Sec-Fetch-Site: same-site"},
			} {
				b.expect(http.StatusForbidden, method+path, "", headers...)
			}
			b.expect(http.StatusOK, method+path, "", "Origin: http://"+b.address)
		}
	}
	link := []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"}
	b.expect(http.StatusOK, "GET /", "", link...)
	b.expect(http.StatusForbidden, "POST "+writes[0], "", link...)
	b.expect(http.StatusMethodNotAllowed, "GET "+writes[0], "", link...)
	b.expect(http.StatusOK, "GET /", "", "Host: localhost:8000") // through an SSH tunnel
	b.expect(http.StatusOK, "GET /", "", "Host: [::1]:9361")
}

func TestTheTokenGuardsAllButHealthAndMetrics(t *testing.T) {
	b := newBench(t, secret)
	b.expect(http.StatusOK, "GET /metrics", "")
	b.expect(http.StatusServiceUnavailable, "GET /healthz", "") // there has been no frame
	b.expect(http.StatusUnauthorized, "GET /api/v1/recordings/a.zip", "")

	code, header, _ := b.open("GET /?token="+secret, "")
	cookie, err := http.ParseSetCookie(header.Get("Set-Cookie"))
	if err != nil || code != http.StatusSeeOther || header.Get("Location") != "/" || !cookie.HttpOnly {
		t.Fatalf("the link gave %d, %v, %v", code, header, err)
	}
	for method, paths := range map[string][]string{"GET ": reads, "POST ": writes} {
		for _, right := range []string{"Authorization: Bearer " + secret, "Cookie: " + cookie.Name + "=" + cookie.Value} {
			for _, path := range paths {
				b.expect(http.StatusUnauthorized, method+path, "")
				b.expect(http.StatusUnauthorized, method+path+"?token=", "", "Authorization: Bearer ")
				b.expect(http.StatusUnauthorized, method+path, "", right[:len(right)-1])
				b.expect(http.StatusForbidden, method+path, "", right, "Origin: http://other.example")
				b.expect(http.StatusOK, method+path, "", right, "Host: rig.local:9361")
			}
		}
	}
}

func TestHealthEndsWithTheFrames(t *testing.T) {
	b := newBench(t, "")
	empty, _ := b.board.Snapshot()
	flowing := *empty
	flowing.Frames = 1
	b.board.Post(&flowing, 0)
	code, _, _ := b.open("GET /healthz", "")
	if _, age := b.board.Snapshot(); code != http.StatusOK && age < live.StaleAfter {
		t.Errorf("with fresh frames: status %d", code)
	}
	time.Sleep(live.StaleAfter)
	b.expect(http.StatusServiceUnavailable, "GET /healthz", "")
}

func TestBadRequestsAreRefused(t *testing.T) {
	b := newBench(t, "")
	for _, rate := range []string{"", "0", "-1", "fast", "NaN"} {
		b.expect(http.StatusBadRequest, "GET /api/v1/stream?rate="+rate, "")
	}
	b.expect(http.StatusConflict, "POST /api/v1/record/stop", "")
	b.expect(http.StatusConflict, "POST /api/v1/record/marker", "")
	for _, body := range []string{"name=walk", `{"nam":"walk"}`, `{"time":"noon"}`} {
		b.expect(http.StatusBadRequest, "POST /api/v1/record/start", body)
	}
	b.expect(http.StatusOK, "POST /api/v1/record/start", "")
	b.expect(http.StatusConflict, "POST /api/v1/record/start", "")
	marker := func(bytes int) string { return `{"text":"` + strings.Repeat("a", bytes) + `"}` }
	b.expect(http.StatusOK, "POST /api/v1/record/marker", marker(recorder.MaxMarkerBytes))
	b.expect(http.StatusBadRequest, "POST /api/v1/record/marker", marker(recorder.MaxMarkerBytes+1))
	b.expect(http.StatusRequestEntityTooLarge, "POST /api/v1/record/marker", marker(maxBodyBytes))
	b.expect(http.StatusRequestHeaderFieldsTooLarge, "GET /", "", "Padding: "+strings.Repeat("a", 2*maxHeaderBytes))
}

func TestClientsBeyondTheLimitsAreTurnedAway(t *testing.T) {
	b := newBench(t, "")
	for range maxStreams {
		b.expect(http.StatusOK, "GET /api/v1/stream", "")
	}
	b.expect(http.StatusServiceUnavailable, "GET /api/v1/stream", "")
	for range maxConnections - maxStreams - 1 {
		b.expect(http.StatusOK, "GET /metrics", "")
	}
	conn := b.dial()
	fmt.Fprint(conn, "GET /metrics HTTP/1.0\r\nHost: localhost\r\n\r\n")
	if reply, _ := io.ReadAll(conn); len(reply) > 0 {
		t.Errorf("a connection beyond the limit got %q", reply)
	}
}

func TestStreamsEndWithEveryFrameAtTheirRates(t *testing.T) {
	b := newBench(t, "")
	streams := map[string]io.Reader{}
	counts := map[string]int{"": 3000, "?rate=5000": 3000, "?rate=300": 900, "?rate=10": 30, "?rate=0.5": 2}
	for query := range counts {
		_, _, streams[query] = b.open("GET /api/v1/stream"+query, "")
	}
	b.publish(0, 3000)
	go b.stop()
	var readers sync.WaitGroup
	for query, want := range counts {
		readers.Go(func() {
			text, err := io.ReadAll(streams[query])
			if got := bytes.Count(text, []byte("\n")); err != nil || got != want {
				t.Errorf("%q gave %d lines and %v, want %d", query, got, err, want)
			}
		})
	}
	readers.Wait()
}

func TestAStalledClientSkipsToThePresentAndCostsOthersNothing(t *testing.T) {
	b := newBench(t, "")
	_, _, stalled := b.open("GET /api/v1/stream", "")
	_, _, body := b.open("GET /api/v1/stream", "")
	const burst, total = 1000, 20_000
	for from, reader := uint64(0), json.NewDecoder(body); from < total; from += burst {
		b.publish(from, from+burst)
		if got := len(seqsUpTo(t, reader, from+burst-1)); got != burst {
			t.Fatalf("the reader got %d of %d frames", got, burst)
		}
	}
	seqs := seqsUpTo(t, json.NewDecoder(stalled), total-1)
	if len(seqs) > 2*queueLines || !slices.IsSorted(seqs) || seqs[len(seqs)-1] != total-1 {
		t.Errorf("the stalled client got %d frames, up to %d", len(seqs), seqs[len(seqs)-1])
	}
}

func TestADownloadHoldsOnlyTheRecording(t *testing.T) {
	b := newBench(t, "")
	outside := t.TempDir()
	for _, path := range []string{b.dir + "/walk/000001.arrows", b.dir + "/walk/notes.txt", b.dir + "/000001.arrows", outside + "/000001.arrows"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(path), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(outside, filepath.Join(b.dir, "link")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"..%2F" + filepath.Base(outside), "%2e", "walk%2F..", "", "nothing"} {
		b.expect(http.StatusNotFound, "GET /api/v1/recordings/"+name+".zip", "")
	}
	conn := b.dial()
	fmt.Fprint(conn, "GET /api/v1/recordings/link.zip HTTP/1.0\r\nHost: localhost\r\n\r\n")
	if reply, _ := io.ReadAll(conn); bytes.Contains(reply, []byte(outside)) {
		t.Error("a link led out of the folder")
	}

	_, _, body := b.open("GET /api/v1/recordings/walk.zip", "")
	content, _ := io.ReadAll(body)
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil || len(archive.File) != 1 || archive.File[0].Name != "walk/000001.arrows" {
		t.Fatalf("the archive is %+v, %v", archive, err)
	}
}
