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
	velocity := func(s scrape, kind pipeline.Kind) float64 {
		return s[`velocity_degrees_per_second{axis="yaw",source="`+kind.Name+`"}`]
	}
	unmoved := slices.Clone(pipeline.Estimators)
	eventually(t, "every estimator to see motion, without which the comparison shows nothing", func() bool {
		s := d.awaitFrames(50)
		scrapes = append(scrapes, s)
		unmoved = slices.DeleteFunc(unmoved, func(kind pipeline.Kind) bool { return math.Abs(velocity(s, kind)) > 1 })
		return len(scrapes) >= 30 && len(unmoved) == 0
	})
	d.stop()

	for _, kind := range pipeline.Estimators {
		offline := estimatesOf(t, dir, "--estimator", kind.Name).numbers(t, "yaw_dps")
		for _, s := range scrapes {
			frame, live := int(s["frames_total"]), velocity(s, kind)
			if !(math.Abs(offline[frame-1]-live) <= lastDigitDPS) {
				t.Errorf("%s, frame %d: %v live, and %v from the recording", kind.Name, frame, live, offline[frame-1])
			}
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
