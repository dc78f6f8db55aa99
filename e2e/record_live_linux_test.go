package e2e

import (
	"bytes"
	"encoding/csv"
	"math"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/ommatid/ommatid/internal/clitest"
	"github.com/ommatid/ommatid/pipeline"
)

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
		out := filepath.Join(t.TempDir(), "estimates.csv")
		clitest.Run(t, "estimate", dir, "--estimator", kind.Name, "--out", out)
		rows, err := csv.NewReader(bytes.NewReader(contentOf(t, out))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		moving := false
		for _, s := range scrapes {
			frame := int(s["frames_total"])
			live := s[`velocity_degrees_per_second{axis="yaw",source="`+kind.Name+`"}`]
			if offline, err := strconv.ParseFloat(rows[frame][1], 64); err != nil || math.Abs(offline-live) > 0.51e-4 { // the table's last digit
				t.Errorf("%s, frame %d: %v live, and %v from the recording", kind.Name, frame, live, rows[frame])
			}
			moving = moving || math.Abs(live) > 1
		}
		if !moving {
			t.Errorf("%s never saw motion, so the comparison shows nothing", kind.Name)
		}
	}
}
