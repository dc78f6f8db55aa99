package e2e

import (
	"bytes"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ommatid/ommatid/internal/clitest"
)

// patience is how long a test waits for something that must happen, however busy the machine is.
const patience = 90 * time.Second

// eventually waits for a condition.
func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// transcript collects a process's output while tests read it.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// daemon is a running `ommatid run`.
type daemon struct {
	t            *testing.T
	cmd          *exec.Cmd
	url          string
	readout, log transcript
	ended        chan struct{}
}

// startDaemon runs the daemon on a free port, and returns once it listens.
func startDaemon(t *testing.T, args ...string) *daemon {
	t.Helper()
	return launch(t, exec.Command(clitest.Binary(t), append([]string{"run", "--listen=127.0.0.1:0"}, args...)...))
}

// launch is startDaemon for a command made by the caller.
func launch(t *testing.T, cmd *exec.Cmd) *daemon {
	t.Helper()
	d := &daemon{t: t, cmd: cmd, ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &d.readout, &d.log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // its exit code is in ProcessState
		close(d.ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-d.ended
		if t.Failed() {
			t.Logf("the daemon's log:\n%s", &d.log)
		}
	})
	d.url = d.awaitLog(`listening.*"(http://[^"/]+)`)[1]
	return d
}

// awaitLog returns the submatches of the log's last match of a pattern, once there is one.
func (d *daemon) awaitLog(pattern string) []string {
	d.t.Helper()
	var matches [][]string
	eventually(d.t, "the log to show "+pattern, func() bool {
		ended := false
		select {
		case <-d.ended:
			ended = true
		default:
		}
		if matches = regexp.MustCompile(pattern).FindAllStringSubmatch(d.log.String(), -1); matches == nil && ended {
			d.t.Fatalf("the daemon ended without logging %s", pattern)
		}
		return matches != nil
	})
	return matches[len(matches)-1]
}

// samplerPID returns the process id of the newest sampler.
func (d *daemon) samplerPID() int {
	pid, _ := strconv.Atoi(d.awaitLog(`"sampler_pid": (\d+)`)[1])
	return pid
}

// wait requires the daemon to end well.
func (d *daemon) wait() {
	d.t.Helper()
	select {
	case <-d.ended:
	case <-time.After(patience):
		d.t.Fatal("the daemon did not end")
	}
	if !d.cmd.ProcessState.Success() {
		d.t.Fatalf("the daemon ended with %v", d.cmd.ProcessState)
	}
}

// stop sends SIGTERM and waits.
func (d *daemon) stop() {
	d.t.Helper()
	if err := d.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		d.t.Fatal(err)
	}
	d.wait()
}

// get returns the body of a request that must succeed.
func (d *daemon) get(path string) string {
	d.t.Helper()
	response, err := http.Get(d.url + path)
	if err != nil {
		d.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		d.t.Fatalf("GET %s: %s, %v\n%s", path, response.Status, err, body)
	}
	return string(body)
}

// scrape maps each series, as written but for the ommatid_ prefix, to its value.
type scrape map[string]float64

func (d *daemon) metrics() scrape {
	d.t.Helper()
	all := scrape{}
	for line := range strings.Lines(d.get("/metrics")) {
		if cut := strings.LastIndexByte(line, ' '); line[0] != '#' {
			all[strings.TrimPrefix(line[:cut], "ommatid_")], _ = strconv.ParseFloat(strings.TrimSpace(line[cut:]), 64)
		}
	}
	return all
}

// awaitMetric waits for a series to exceed a value, and returns that scrape.
func (d *daemon) awaitMetric(series string, above float64) (latest scrape) {
	d.t.Helper()
	eventually(d.t, series+" to pass "+strconv.FormatFloat(above, 'g', -1, 64), func() bool {
		latest = d.metrics()
		value, found := latest[series]
		return found && value > above
	})
	return latest
}
