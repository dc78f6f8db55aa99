package clitest

import (
	"os"
	"os/exec"
	"testing"
)

// Lacks ends a test that needs something this machine does not have. It skips,
// except in CI, which must provide everything.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI must provide %s", what)
	}
	t.Skipf("needs %s", what)
}

// Program returns the path of a program that the test needs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Lacks(t, name+" on the PATH")
	}
	return path
}

// Python returns an interpreter with NumPy and PyArrow: $OMMATID_PYTHON, or python3.
func Python(t testing.TB) string {
	t.Helper()
	python := os.Getenv("OMMATID_PYTHON")
	if python == "" {
		python = "python3"
	}
	if exec.Command(python, "-c", "import numpy, pyarrow").Run() != nil {
		Lacks(t, "a Python with NumPy and PyArrow, named by $OMMATID_PYTHON")
	}
	return python
}

// Shared returns the path of a file in the folder of panoramas and motion
// traces, which lies beside the source tree where it is present.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	path := Root(append([]string{"..", "shared"}, elem...)...)
	if _, err := os.Stat(path); err != nil {
		Lacks(t, path)
	}
	return path
}
