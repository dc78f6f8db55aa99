package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ommatid/ommatid/internal/clitest"
)

// TestEveryExampleRuns requires each example's estimate to follow its gyro,
// which takes the right channels, signs and scales from both.
func TestEveryExampleRuns(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(clitest.Root("config", "examples", "*.toml"))
	if len(paths) == 0 {
		t.Fatal("no examples")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			d := startDaemon(t, "--demo", "--config", path)
			const yaw = `{axis="yaw",estimator="field"}`
			// Without real-time priority a busy machine loses many frames, so some stretches are poor.
			var before, after scrape
			grown := func(series string) float64 { return after[series+yaw] - before[series+yaw] }
			eventually(t, "1,500 frames whose squared error is under a tenth of the gyro's square", func() bool {
				before, after = after, d.awaitMetric("estimate_scored_frames_total"+yaw, after["estimate_scored_frames_total"+yaw]+1500)
				t.Logf("squared error %.3g, and gyro %.3g", grown("estimate_squared_error_total"), grown("estimate_squared_gyro_total"))
				return grown("estimate_squared_error_total") < grown("estimate_squared_gyro_total")/10
			})
			d.stop()
		})
	}
}

func TestFaultsAreCountedLoggedOnceAndRecoveredFrom(t *testing.T) {
	t.Parallel()
	faults := map[string]string{
		"unplug:adc0": "unplugged", "unplug-low:adc1": "unplugged", "reset:adc2": "reset", "crc:adc3": "corrupt",
		"repeat:adc4": "stale", "nack:adc5": "bus_error", "slow:gyro": "slow_bus",
	}
	args := []string{"--demo", "--config", clitest.Root("config", "examples", "mpu6050.toml"), "--inject=clip:pd50@1s+2s"}
	for fault := range faults {
		args = append(args, "--inject="+fault+"@1s+2s")
	}
	d := startDaemon(t, args...)
	for fault, name := range faults {
		_, chip, _ := strings.Cut(fault, ":")
		d.awaitMetric(fmt.Sprintf("chip_faulty_frames_total{chip=%q,fault=%q}", chip, name), 0)
		d.awaitLog(`chip recovered.*"` + chip + `"`)
		d.awaitMetric(fmt.Sprintf("chip_healthy{chip=%q}", chip), 0)
	}
	m := d.awaitMetric(`channel_clipped_frames_total{channel="pd50"}`, 0)
	d.stop()
	if bad := m[`channel_bad_frames_total{channel="pd60"}`]; bad > 0 || m[`channel_bad_frames_total{channel="pd00"}`] == 0 {
		t.Errorf("a healthy channel was bad in %v frames, or a faulty one in none", bad)
	}
	if n := strings.Count(d.log.String(), "chip fault"); n != len(faults) {
		t.Errorf("%d faults were logged, want %d", n, len(faults))
	}
}

func rigFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rig.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// absentRig is on a bus that no machine has.
const absentRig = "[[chip]]\ntype = 'mpu6050'\nbus = '/dev/i2c-9999'\nchannels = ['gyro_yaw']\n"

func TestRigThatCannotRunIsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		absentRig:                      "/dev/i2c-9999",
		absentRig + "speed_hz = 50e3":  "chip0 1645 = 1645 us",
		absentRig + "colour = 'green'": `line 5: unknown key "chip.colour"`,
		"[table]":                      "no [[chip]]",
	} {
		if got := clitest.Refused(t, "run", "--listen=127.0.0.1:0", "--config", rigFile(t, text)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCheckSaysGoOrNoGoWithRemedies(t *testing.T) {
	t.Parallel()
	if out := clitest.Run(t, "check", "--demo", "--duration=1s"); !strings.Contains(out, "\nGO (simulated rig)") {
		t.Error(out)
	}
	for failing, args := range map[string][]string{
		"pixels":  {"--demo", "--duration=300ms", "--inject=dead:pd17"},
		"devices": {"--config", rigFile(t, absentRig)},
	} {
		result := clitest.Try(t, append([]string{"check", "--json"}, args...)...)
		var report struct {
			Go      bool
			Results []struct{ Name, Status, Remedy string }
		}
		if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || report.Go || result.ExitCode != 3 || len(report.Results) == 0 {
			t.Fatalf("%+v: %v", result, err)
		}
		for _, r := range report.Results {
			if (r.Status == "fail" && r.Remedy != "") != (r.Name == failing) {
				t.Errorf("only %s should fail: %+v", failing, r)
			}
		}
	}
	if result := clitest.Try(t, "check", "--config", rigFile(t, "nonsense")); result.ExitCode != 1 {
		t.Errorf("a bad config: %+v", result)
	}
}
