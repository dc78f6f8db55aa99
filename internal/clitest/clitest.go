// Package clitest runs the real ommatid binary for tests.
package clitest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// Root returns the path of a file in the source tree.
func Root(elem ...string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(here), "..", ".."}, elem...)...)
}

// binaryDir is the temporary folder of the binary, once Main has made it.
var binaryDir string

// Main is the TestMain of a package that uses Binary.
func Main(m *testing.M) {
	var err error
	if binaryDir, err = os.MkdirTemp("", "ommatid-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaryDir)
	if err := os.Chmod(binaryDir, 0o755); err != nil { // for tests that run it as another user
		panic(err)
	}
	m.Run()
}

var build = sync.OnceValues(func() (string, error) {
	if binaryDir == "" {
		return "", errors.New("TestMain must call clitest.Main")
	}
	path := filepath.Join(binaryDir, "ommatid")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, Root("cmd", "ommatid")).CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})

// Binary builds the program, once, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Try runs a command that may fail.
func Try(t testing.TB, args ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), Binary(t), args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a command that must succeed, and returns its standard output.
func Run(t testing.TB, args ...string) string {
	t.Helper()
	result := Try(t, args...)
	if result.ExitCode != 0 {
		t.Fatalf("ommatid %q: exit code %d\n%s%s", args, result.ExitCode, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// Refused runs a command that must fail, and returns its standard error.
func Refused(t testing.TB, args ...string) string {
	t.Helper()
	result := Try(t, args...)
	if result.ExitCode == 0 {
		t.Fatalf("ommatid %q succeeded, and should not have\n%s%s", args, result.Stdout, result.Stderr)
	}
	return result.Stderr
}
