package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ommatid/ommatid/internal/clitest"
)

func simulatedTable(t *testing.T, args ...string) []byte {
	t.Helper()
	return contentOf(t, simulateTo(t, "walk.csv", args...))
}

func TestSimulateIsTheSameOnAnyNumberOfCores(t *testing.T) {
	t.Setenv("GOMAXPROCS", "1")
	alone := simulatedTable(t, "--duration=2s", "--seed=5", "--rough")
	t.Setenv("GOMAXPROCS", "3")
	if !bytes.Equal(alone, simulatedTable(t, "--duration=2s", "--seed=5", "--rough")) {
		t.Error("three cores gave another walk than one")
	}
	if bytes.Equal(alone, simulatedTable(t, "--duration=2s", "--seed=6", "--rough")) {
		t.Error("another seed gave the same walk")
	}
	header, _, _ := strings.Cut(string(alone), "\n")
	if rows := bytes.Count(alone, []byte("\n")) - 1; rows != 2000 || !strings.Contains(header, "simulated") {
		t.Errorf("%d rows under %s", rows, header)
	}
}

func TestSimulateRunsForTheMotionFilesLength(t *testing.T) {
	table := simulatedTable(t, "--rate=100",
		"--scene", clitest.Shared(t, "data", "scenes", "forest_slope_1k.hdr"),
		"--motion", clitest.Shared(t, "data", "motion", "broad_15_fast_translation_A.csv"))
	if seconds := bytes.Count(table, []byte("\n")) / 100; seconds < 105 || seconds > 106 {
		t.Errorf("%d s from a trace of 106 s", seconds)
	}
}

func TestSimulateRefusesBadInput(t *testing.T) {
	dir := t.TempDir()
	motion, out := filepath.Join(dir, "motion.csv"), filepath.Join(dir, "out.csv")
	if err := os.WriteFile(motion, []byte("t_s,yaw_dps,pitch_dps,roll_dps\n0,1,2,3\n0.01,1,2,3\n0.02,1,2,3\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for cause, args := range map[string][]string{
		"is the input":   {"--out", motion, "--motion", motion},
		"not a Radiance": {"--out", out, "--scene", motion},
		"--duration":     {"--out", out, "--duration=0s"},
		"--rate":         {"--out", out, "--rate=NaN"},
	} {
		if message := clitest.Refused(t, append([]string{"simulate"}, args...)...); !strings.Contains(message, cause) {
			t.Errorf("%q: %s", args, message)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("files left behind: %v", left)
	}
}
