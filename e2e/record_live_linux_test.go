package e2e

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/ommatid/ommatid/internal/web/api"
	"github.com/ommatid/ommatid/pipeline"
)

// lastDigitDPS allows for the rounding of a table of estimates.
const lastDigitDPS = 0.51e-4

// A scrape shows every estimator's answer for one frame, and says which frame that is.
func TestRecordGivesTheLiveEstimatesAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d := startDaemon(t, "--demo", "--record", dir)
	var scrapes []scrape
	for range 30 {
		scrapes = append(scrapes, d.awaitFrames(50))
	}
	d.stop()

	for _, kind := range pipeline.Estimators {
		offline := estimatesOf(t, dir, "--estimator", kind.Name).numbers(t, "yaw_dps")
		moving := false
		for _, s := range scrapes {
			frame := int(s["frames_total"])
			live := s[`velocity_degrees_per_second{axis="yaw",source="`+kind.Name+`"}`]
			if !(math.Abs(offline[frame-1]-live) <= lastDigitDPS) {
				t.Errorf("%s, frame %d: %v live, and %v from the recording", kind.Name, frame, live, offline[frame-1])
			}
			moving = moving || math.Abs(live) > 1
		}
		if !moving {
			t.Errorf("%s never saw motion, so the comparison shows nothing", kind.Name)
		}
	}
}

func TestRecordGivesEveryStreamedEstimateAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	d := startDaemon(t, "--demo", "--record", dir)
	streamed, lines := make([]api.Frame, 1500), json.NewDecoder(d.openStream())
	for i := range streamed {
		if err := lines.Decode(&streamed[i]); err != nil {
			t.Fatal(err)
		}
	}
	d.stop()

	table := estimatesOf(t, dir)
	yaw, pitch, valid := table.numbers(t, "yaw_dps"), table.numbers(t, "pitch_dps"), table.numbers(t, "valid")
	seqs := readSheet(t, converted(t, dir, "counts.csv", "--raw")).numbers(t, "seq")
	moving := false
	for _, f := range streamed {
		row, recorded := slices.BinarySearch(seqs, float64(f.Seq))
		if !recorded {
			t.Fatalf("frame %d was streamed and not recorded", f.Seq)
		}
		if !(math.Abs(f.YawDPS-yaw[row]) <= lastDigitDPS && math.Abs(f.PitchDPS-pitch[row]) <= lastDigitDPS) || f.YawValid != (valid[row] == 1) {
			t.Fatalf("streamed %+v; the recording gives yaw %v, pitch %v, valid %v", f, yaw[row], pitch[row], valid[row])
		}
		moving = moving || math.Abs(f.YawDPS) > 1
	}
	if !moving {
		t.Error("no estimate saw motion, so the comparison shows nothing")
	}
}
