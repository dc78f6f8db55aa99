package e2e

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/estimate/score"
	"github.com/ommatid/ommatid/internal/clitest"
	"github.com/ommatid/ommatid/pipeline"
)

// sheet is a CSV file, header first.
type sheet [][]string

func readSheet(t *testing.T, path string) sheet {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(contentOf(t, path))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func (s sheet) numbers(t *testing.T, name string) (values []float64) {
	t.Helper()
	column := slices.Index(s[0], name)
	if column < 0 {
		t.Fatalf("no column %s in %q", name, s[0])
	}
	for _, row := range s[1:] {
		value, err := strconv.ParseFloat(row[column], 64)
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, value)
	}
	return values
}

// withoutGyro saves a copy that lacks the gyro's columns.
func (s sheet) withoutGyro(t *testing.T) string {
	first := slices.Index(s[0], "gyro_yaw_dps")
	var text strings.Builder
	for _, row := range s {
		text.WriteString(strings.Join(slices.Concat(row[:first], row[first+3:]), ",") + "\n")
	}
	return fileWith(t, "blind.csv", []byte(text.String()))
}

func simulateTo(t *testing.T, name string, flags ...string) string {
	path := filepath.Join(t.TempDir(), name)
	clitest.Run(t, append([]string{"simulate", "--out", path}, flags...)...)
	return path
}

// restingHand returns a motion file in which nothing moves.
func restingHand(t *testing.T) string {
	text := []byte("t_s,yaw_dps,pitch_dps,roll_dps\n")
	for row := range 1000 {
		text = fmt.Appendf(text, "%.2f,0,0,0\n", float64(row)/20)
	}
	return fileWith(t, "rest.csv", text)
}

func estimatesOf(t *testing.T, input string, flags ...string) sheet {
	t.Helper()
	out := filepath.Join(t.TempDir(), "estimates.csv")
	clitest.Run(t, append([]string{"estimate", input, "--out", out}, flags...)...)
	return readSheet(t, out)
}

func TestEstimatesHaveARowAFrameAndNeedNoGyro(t *testing.T) {
	t.Parallel()
	path := simulateTo(t, "walk.csv", "--duration=2s")
	walk := readSheet(t, path)
	blind := walk.withoutGyro(t)
	for _, name := range pipeline.EstimatorNames() {
		got := estimatesOf(t, path, "--estimator", name)
		if !slices.Equal(got.numbers(t, "t_s"), walk.numbers(t, "t_s")) || !slices.Contains(got.numbers(t, "valid"), 1) {
			t.Errorf("%s: %d rows for %d frames, or none is valid", name, len(got), len(walk))
		}
		if !slices.EqualFunc(got, estimatesOf(t, blind, "--estimator", name), slices.Equal) {
			t.Errorf("%s: removing the gyro changed the estimates", name)
		}
	}
	want := "t_s yaw_dps valid pitch_dps pitch_valid roll_dps roll_valid yaw_sd_dps pitch_sd_dps roll_sd_dps simulated"
	if got := strings.Join(estimatesOf(t, path)[0], " "); got != want {
		t.Errorf("the default estimator's columns are %s", got)
	}
}

func TestAnExportGivesTheRecordingsEstimates(t *testing.T) {
	t.Parallel()
	walk := simulateTo(t, "walk.arrows", "--duration=20s")
	want, got := estimatesOf(t, walk).numbers(t, "yaw_dps"), estimatesOf(t, converted(t, walk, "walk.csv")).numbers(t, "yaw_dps")
	if rms := floats.Distance(got, want, 2) / math.Sqrt(float64(len(want))); rms > 0.01 {
		t.Errorf("they differ by %.2g deg/s r.m.s.", rms)
	}
}

func TestAFittedModelWorksOnAnotherWalk(t *testing.T) {
	t.Parallel()
	model := filepath.Join(t.TempDir(), "model.json")
	clitest.Run(t, "fit", "--out", model, "--tau-ms=8",
		simulateTo(t, "a.arrows", "--duration=40s", "--seed=1"), simulateTo(t, "b.parquet", "--duration=20s", "--seed=2", "--rate=500"))

	walk := simulateTo(t, "c.csv", "--duration=20s", "--seed=3")
	truth := readSheet(t, walk).numbers(t, "gyro_yaw_dps")
	for name, least := range map[string]float64{"local": 1.25, "correlator": 1.25, "pooled": 3, "volterra": 3} {
		got := estimatesOf(t, walk, "--estimator", name, "--model", model)
		var sums score.Sums
		for i, yaw := range got.numbers(t, "yaw_dps") {
			sums.Add(yaw, truth[i])
		}
		if !(sums.Skill() > least) {
			t.Errorf("%s has skill %.2f", name, sums.Skill())
		}
		if slices.EqualFunc(got, estimatesOf(t, walk, "--estimator", name), slices.Equal) {
			t.Errorf("%s ignored the model", name)
		}
	}
}

// Every later release must open this model, and make the same of it.
func TestAVersion1ModelOpens(t *testing.T) {
	t.Parallel()
	walk := simulateTo(t, "walk.csv", "--duration=5s")
	var sums score.Sums
	truth := readSheet(t, walk).numbers(t, "gyro_yaw_dps")
	for i, yaw := range estimatesOf(t, walk, "--estimator=pooled", "--model=testdata/model-v1.json").numbers(t, "yaw_dps") {
		sums.Add(yaw, truth[i])
	}
	if !(sums.Skill() > 3) {
		t.Errorf("its skill is %.2f", sums.Skill())
	}
}

func TestEstimateAndFitSayWhyTheyCannot(t *testing.T) {
	t.Parallel()
	short := simulateTo(t, "short.csv", "--duration=1s")
	out := filepath.Join(t.TempDir(), "out.csv")
	for cause, args := range map[string][]string{
		"too little data":   {"fit", short, "--out", out},
		"no gyro":           {"fit", readSheet(t, short).withoutGyro(t), "--out", out},
		"no motion":         {"fit", simulateTo(t, "still.arrows", "--motion", restingHand(t), "--duration=9s"), "--out", out},
		"no .hdr":           {"fit", "--panoramas", t.TempDir(), "--out", out},
		"is the input":      {"estimate", short, "--out", short},
		"would replace":     {"fit", "--out", short, short + ".arrows"},
		"choose from field": {"estimate", short, "--out", out, "--estimator=best"},
		".csv or .parquet":  {"estimate", short, "--out", out + ".xlsx"},
	} {
		if message := clitest.Refused(t, args...); !strings.Contains(message, cause) {
			t.Errorf("%q: %s", args, message)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(out), "*")); left != nil {
		t.Errorf("left behind: %v", left)
	}
}
