package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ommatid/ommatid/internal/clitest"
)

// screen is a command on a terminal of 80 by 24, in a tmux server of its own.
type screen struct {
	t      *testing.T
	socket string
}

func onScreen(t *testing.T, dir string, args ...string) screen {
	s := screen{t, filepath.Join(dir, "tmux")}
	s.tmux(append([]string{"new-session", "-d", "-x80", "-y24", "-c", dir, "env", "STATE_DIRECTORY=" + dir, clitest.Binary(t)}, args...)...)
	t.Cleanup(func() {
		s.tmux("send-keys", "C-c")
		eventually(t, "Ctrl-C to end the command", func() bool { return exec.Command("tmux", "-S", s.socket, "has-session").Run() != nil })
	})
	return s
}

func (s screen) tmux(args ...string) string {
	s.t.Helper()
	out, err := exec.Command(clitest.Program(s.t, "tmux"), append([]string{"-u", "-S", s.socket, "-f", os.DevNull}, args...)...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("tmux %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

// await returns the screen, with all that has scrolled off it, once it matches a pattern.
func (s screen) await(pattern string) (text string) {
	s.t.Helper()
	eventually(s.t, "the screen to show "+pattern, func() bool {
		text = s.tmux("capture-pane", "-p", "-J", "-S-")
		return regexp.MustCompile(pattern).MatchString(text)
	})
	return text
}

const livePanel = `(?s)simulated *\n.*\ngyro +[+-]\d.*\nfield +[+-]\d.*\nlocal .* lost`

func TestRunSharesATerminalWithItsLog(t *testing.T) {
	t.Parallel()
	s := onScreen(t, t.TempDir(), "run", "--demo", "--listen=0.0.0.0:0", "--record=walks", "--inject=unplug:adc3@1s+500ms")
	text := s.await(`(?s)▄.*\?token=.*chip fault[^\n]*"} *\n.*chip recovered[^\n]*"} *\n.*` + livePanel + `.*recording \d`)
	if strings.Count(text, "yaw deg/s") != 1 {
		t.Errorf("the log has left pieces of the readout behind:\n%s", text)
	}
}

func TestWatchShowsALostLinkAndReconnects(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, "--demo")
	link := newCable(t, d)
	s := onScreen(t, t.TempDir(), "watch", link.url)
	s.await(livePanel)
	link.target.Store(nil)
	s.await(`(?s)STALE: no link.*\nfield +- `)
	link.target.Store(d)
	s.await(livePanel)
}
