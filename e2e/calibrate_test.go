package e2e

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/internal/clitest"
	"github.com/ommatid/ommatid/internal/sim"
)

type walkFinding struct {
	Simulated bool
	Channel   []int
	Gain      []float64
	Warning   string
	LagMs     float64 `json:"gyro_lag_ms"`
}

func calibrateWalk(t *testing.T, args ...string) (found walkFinding) {
	t.Helper()
	if err := json.Unmarshal([]byte(clitest.Run(t, append([]string{"calibrate", "walk", "--json"}, args...)...)), &found); err != nil {
		t.Fatal(err)
	}
	return found
}

func TestCalibrateTakesTheDemoRigFromItsBox(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "rig.json")
	rig := []string{"--demo", "--rough", "--seed=11", "--out", file}
	walk, err := sim.New(sim.Options{Seed: 11, Flaws: sim.Flaws{Rough: true}})
	if err != nil {
		t.Fatal(err)
	}
	truth := walk.Truth()

	// The walk measures the dark offsets and the gyro's axes first, unasked.
	if found := calibrateWalk(t, rig...); !found.Simulated || !slices.Equal(found.Channel, truth.Channel[:]) {
		t.Errorf("the walk found %+v", found)
	}
	for _, procedure := range []string{"still", "flat", "axes", "led", "raster"} {
		if summary := clitest.Run(t, append([]string{"calibrate", procedure}, rig...)...); !strings.Contains(summary, "SIMULATED") {
			t.Errorf("%s does not say that it is simulated: %s", procedure, summary)
		}
	}

	set, err := calibration.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	if !set.Simulated || set.Gyro.NoiseDensity == nil || *set.Gyro.Mounting != truth.Mounting || !slices.Equal(set.Photodiodes.Channel, truth.Channel[:]) ||
		math.Abs(*set.Gyro.LagMs-truth.GyroLag.Seconds()*1000) > 1 || math.Abs(set.Gyro.BiasDPS[0]-truth.GyroBiasDPS[0]) > 0.01 {
		t.Errorf("the file holds %+v", set)
	}
	for channel, gain := range set.Photodiodes.Gain {
		if math.Abs(gain/set.Photodiodes.Gain[0]/(truth.Gain[channel]/truth.Gain[0])-1) > 0.01 ||
			math.Abs(set.Photodiodes.DarkV[channel]-truth.DarkV[channel]) > 1e-4 ||
			math.Abs(set.Photodiodes.DelayMs[channel]-truth.ResponseMs[channel]) > 0.15 ||
			set.Photodiodes.Centre[channel].DistanceDeg(truth.Centre[channel]) > 0.05 {
			t.Errorf("channel %d is not as it really is", channel)
		}
	}
	for _, plot := range []string{"rig.still.svg", "rig.led.svg", "rig.raster.svg"} {
		if text, err := os.ReadFile(filepath.Join(dir, plot)); err != nil || !strings.Contains(string(text), "simulated") {
			t.Errorf("%s is missing, or does not say that it is simulated: %v", plot, err)
		}
	}
}

func TestCalibrateDemoTakesTheChipsOfAConfig(t *testing.T) {
	walk, err := sim.New(sim.Options{Seed: 11, Flaws: sim.Flaws{Rough: true}})
	if err != nil {
		t.Fatal(err)
	}
	truth := walk.Truth()
	found := calibrateWalk(t, "--demo", "--rough", "--seed=11", "--config", clitest.Root("config", "examples", "mixed.toml"), "--out", filepath.Join(t.TempDir(), "rig.json"))
	if !slices.Equal(found.Channel, truth.Channel[:]) || math.Abs(found.LagMs-truth.GyroLag.Seconds()*1000) > 1 {
		t.Errorf("the walk found %+v", found)
	}
}

func TestCalibrateWalkLeavesNothingToCorrect(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	clitest.Run(t, "simulate", "--duration=30s", "--shuffle", "--gain-spread=0.2", "--gyro-lag=17ms", "--out", in("shuffled.csv"))
	if found := calibrateWalk(t, in("shuffled.csv"), "--out", in("first.json")); math.Abs(found.LagMs-17) > 1 || slices.IsSorted(found.Channel) {
		t.Errorf("before: %+v", found)
	}
	clitest.Run(t, "convert", in("shuffled.csv"), "--calibration", in("first.json"), "--out", in("corrected.arrows"))
	clitest.Run(t, "convert", in("corrected.arrows"), "--out", in("corrected.csv"))
	after := calibrateWalk(t, in("corrected.csv"), "--out", in("second.json"))
	if math.Abs(after.LagMs) > 0.5 || !slices.IsSorted(after.Channel) || slices.Max(after.Gain) > 1.003 || slices.Min(after.Gain) < 0.997 {
		t.Errorf("after: %+v", after)
	}
	if message := clitest.Refused(t, "calibrate", "walk", in("corrected.csv"), "--out", in("first.json")); !strings.Contains(message, "applied already") {
		t.Error(message)
	}
}

func TestCalibrateNeverPassesAnAssumedOrientationForAMeasuredOne(t *testing.T) {
	dir := t.TempDir()
	table, file := filepath.Join(dir, "walk.parquet"), filepath.Join(dir, "rig.json")
	clitest.Run(t, "simulate", "--duration=30s", "--shuffle", "--out", table)
	assumed := calibrateWalk(t, table, "--out", file)
	if again := calibrateWalk(t, table, "--out", file); !strings.Contains(assumed.Warning, "mirrored") || !strings.Contains(again.Warning, "assumed") {
		t.Errorf("it warned %q, and then %q", assumed.Warning, again.Warning)
	}
	if summary := clitest.Run(t, "calibrate", "axes", "--demo", "--remount", "--out", file); !strings.Contains(summary, "may be mirrored") {
		t.Errorf("another mounting casts no doubt on the wiring: %s", summary)
	}
	upsideDown := calibrateWalk(t, table, "--mounting=-yaw,-pitch,+roll", "--out", file)
	if slices.Reverse(upsideDown.Channel); upsideDown.Warning != "" || !slices.Equal(upsideDown.Channel, assumed.Channel) {
		t.Errorf("an upside-down gyro should turn the map by half a circle: %+v", upsideDown)
	}
}

func TestCalibrateStillOnRecordedHands(t *testing.T) {
	file := filepath.Join(t.TempDir(), "rig.json")
	moving := clitest.Shared(t, "data", "motion", "broad_01_slow_rotation_A.csv")
	if message := clitest.Refused(t, "calibrate", "still", moving, "--out", file); !strings.Contains(message, "the rig moved") {
		t.Error(message)
	}
	clitest.Run(t, "calibrate", "still", clitest.Shared(t, "data", "motion", "broad_03_rest.csv"), "--out", file)
	set, err := calibration.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	for axis, columnMean := range []float64{-0.249, 0.499, -0.186} {
		if math.Abs(set.Gyro.BiasDPS[axis]-columnMean) > 0.001 || set.Simulated {
			t.Errorf("the file holds %v, simulated %t", *set.Gyro.BiasDPS, set.Simulated)
		}
	}
}

func TestCalibrateRefusesAndChangesNothing(t *testing.T) {
	dir := t.TempDir()
	measured, table, fresh := filepath.Join(dir, "real.json"), filepath.Join(dir, "walk.csv"), filepath.Join(dir, "new.json")
	if err := (calibration.Set{}).Save(measured); err != nil {
		t.Fatal(err)
	}
	clitest.Run(t, "simulate", "--duration=3s", "--out", table)
	for _, c := range []struct {
		cause string
		args  []string
	}{
		{"calibrates a real rig", []string{"dark", "--demo", "--out", measured}},
		{"calibrates a real rig", []string{"walk", table, "--out", measured}},
		{"not an ommatid-calibration", []string{"dark", "--demo", "--out", table}},
		{"is the input", []string{"walk", table, "--out", table}},
		{"too short", []string{"walk", table, "--out", fresh}},
		{"the rig moved", []string{"still", table, "--out", fresh}},
		{"not even", []string{"flat", table, "--out", fresh}},
		{"offsets removed", []string{"dark", table, "--out", fresh}},
		{"--mounting", []string{"walk", table, "--mounting=yaw,yaw,roll", "--out", fresh}},
		{"--config for a real rig", []string{"walk", "--out", fresh}},
		{"spare line", []string{"led", "--demo", "--pin", "GPIO18", "--out", filepath.Join(t.TempDir(), "led.json")}},
		{"--out", []string{"axes", "--demo"}},
		{"--out", []string{"axes", "--demo", "--config", rigFile(t, "calibration = 'rig.json'\n"+absentRig)}},
	} {
		if message := clitest.Refused(t, append([]string{"calibrate"}, c.args...)...); !strings.Contains(message, c.cause) {
			t.Errorf("%q: %s", c.args, message)
		}
	}
	set, err := calibration.Load(measured)
	if left, _ := os.ReadDir(dir); len(left) != 2 || err != nil || !set.Measured.IsZero() {
		t.Errorf("files %v; the real calibration is %+v, %v", left, set, err)
	}
}
