package recorder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ommatid/ommatid/internal/clitest"
)

func TestRequireMountRefusesTheRootFileSystem(t *testing.T) {
	root, _ := device("/")
	bare := t.TempDir()
	mounted, err := os.MkdirTemp("/dev/shm", "ommatid-test") //nolint:usetesting // it must be on another file system
	defer os.RemoveAll(mounted)
	if temp, _ := device(bare); temp != root || err != nil {
		clitest.Lacks(t, "/dev/shm, and a temporary folder on the root file system")
	}

	if err := New(Options{Dir: filepath.Join(mounted, "walks"), RequireMount: true}).Check(); err != nil {
		t.Error(err)
	}
	err = New(Options{Dir: filepath.Join(bare, "walks"), RequireMount: true}).Check()
	if made, _ := os.ReadDir(bare); err == nil || !strings.Contains(err.Error(), "no disk is mounted") || len(made) > 0 {
		t.Errorf("on the root file system: %v, and made %v", err, made)
	}
}
