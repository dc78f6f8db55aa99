package e2e

import (
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/ommatid/ommatid/estimate/score"
	"github.com/ommatid/ommatid/internal/clitest"
)

// fieldScore is how the default estimator did on one axis of a walk.
type fieldScore struct{ skill, covered float64 }

func scoreField(t *testing.T, flags ...string) map[string]fieldScore {
	t.Helper()
	const settlingFrames = 500
	walk := simulateTo(t, "walk.csv", append(flags, "--duration=10s")...)
	truths, estimates := readSheet(t, walk), estimatesOf(t, walk)

	scores := map[string]fieldScore{}
	for _, axis := range []string{"yaw", "pitch", "roll"} {
		truth, rate, sd := truths.numbers(t, "gyro_"+axis+"_dps"), estimates.numbers(t, axis+"_dps"), estimates.numbers(t, axis+"_sd_dps")
		var sums score.Sums
		var covered float64
		for i := settlingFrames; i < len(truth); i++ {
			if sums.Add(rate[i], truth[i]); math.Abs(rate[i]-truth[i]) < 2*sd[i] {
				covered++
			}
		}
		scores[axis] = fieldScore{sums.Skill(), covered / float64(len(truth)-settlingFrames)}
	}
	return scores
}

func TestFieldKeepsItsSkillAndItsErrorBarsInEveryCondition(t *testing.T) {
	daylight := scoreField(t, "--seed=11")
	if daylight["yaw"].skill < 150 || daylight["pitch"].skill < 40 || daylight["roll"].skill < 4 {
		t.Errorf("daylight: %+v", daylight)
	}
	for flag, keeps := range map[string]float64{
		"--photons=1e7": 1, "--photons=2000": 0.3, "--flicker=0.1": 0.7, "--gain-spread=0.03": 0.7, "--dead-pixels=2": 0.7,
	} {
		yaw := scoreField(t, "--seed=11", flag)["yaw"]
		if yaw.skill < keeps*daylight["yaw"].skill || yaw.covered < 0.9 || yaw.covered > 0.99 {
			t.Errorf("%s: %+v, against %+v in daylight", flag, yaw, daylight["yaw"])
		}
	}
}

func TestFieldIsSureOfRest(t *testing.T) {
	estimates := estimatesOf(t, simulateTo(t, "rest.csv", "--duration=3s", "--motion", restingHand(t)))
	last := func(column string) []float64 { return estimates.numbers(t, column)[2000:] }
	if rates := last("yaw_dps"); slices.Min(rates) < -3 || slices.Max(rates) > 3 || slices.Max(last("yaw_sd_dps")) > 3 || slices.Min(last("valid")) == 0 {
		t.Errorf("yaw from %g to %g, with s.d. up to %g", slices.Min(rates), slices.Max(rates), slices.Max(last("yaw_sd_dps")))
	}
}

func TestFieldBeatsOpenCVInTheDocumentedComparison(t *testing.T) {
	python := clitest.Python(t)
	if exec.Command(python, "-c", "import cv2").Run() != nil {
		clitest.Lacks(t, "OpenCV in the Python named by $OMMATID_PYTHON")
	}
	script := clitest.Root("bench", "accuracy", "compare.py")
	table, err := exec.CommandContext(t.Context(), python, "-B", script, clitest.Binary(t), "--walks=1", "--seconds=5", "--conditions=daylight").CombinedOutput()
	row := regexp.MustCompile(`\| daylight \| \d+ \| (\d+) \| ([\d.]+) \|`).FindSubmatch(table)
	if err != nil || row == nil {
		t.Fatalf("%v\n%s", err, table)
	}
	peer, _ := strconv.ParseFloat(string(row[1]), 64)
	ratio, _ := strconv.ParseFloat(string(row[2]), 64)
	if peer < 10 || ratio < 3 {
		t.Errorf("want a working peer, and three times its skill:\n%s", table)
	}
}
