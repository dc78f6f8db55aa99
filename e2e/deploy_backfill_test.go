package e2e

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ommatid/ommatid/internal/clitest"
	"github.com/ommatid/ommatid/internal/sim"
	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
)

func backfilled(t *testing.T, input string, flags ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "walk.om")
	clitest.Run(t, append([]string{"backfill", input, "--out", out}, flags...)...)
	if beside, _ := os.ReadDir(filepath.Dir(out)); len(beside) != 1 {
		t.Errorf("backfill left %v", beside)
	}
	return out
}

// imported returns a Prometheus that scrapes nothing, and holds these OpenMetrics files.
func imported(t *testing.T, files ...string) prometheus {
	t.Helper()
	data := t.TempDir()
	for _, file := range files {
		promtool(t, "", "tsdb", "create-blocks-from", "openmetrics", file, data)
	}
	return startPrometheus(t, fileWith(t, "empty.yml", nil), data)
}

func TestBackfillShowsARecordingOnTheDashboard(t *testing.T) {
	t.Parallel()
	clitest.Program(t, "prometheus")
	dir := t.TempDir()
	startDaemon(t, "--demo", "--record", dir, "--duration=12s").wait()
	walks, _ := filepath.Glob(filepath.Join(dir, "*"))
	summary := infoOf(t, walks[0])
	server := imported(t, backfilled(t, walks[0]))
	end := summary.Start.Add(13 * time.Second)

	// What only a running daemon knows is left out, and all else is there.
	queries := dashboardQueries(t, filepath.Base(walks[0]))
	liveOnly := slices.DeleteFunc(slices.Clone(queries), func(query string) bool {
		return !strings.Contains(query, "ommatid_recording_") && !strings.Contains(query, "latency")
	})
	if blank := server.blank(queries, end); !slices.Equal(blank, liveOnly) {
		t.Errorf("no data from:\n%s\nwant none from just:\n%s", strings.Join(blank, "\n"), strings.Join(liveOnly, "\n"))
	}
	for query, want := range map[string]uint64{
		`ommatid_frames_total{job="ommatid"}`:                             summary.Frames,
		`sum(ommatid_frames_lost_total)`:                                  summary.Lost,
		`ommatid_info{mode="backfill",name="reference",simulated="true"}`: 1,
	} {
		if got := server.query(query, end); !slices.Equal(got, []float64{float64(want)}) {
			t.Errorf("%s is %v, want %d", query, got, want)
		}
	}
}

func TestBackfillOfATableAgreesWithEstimateAndInventsNoTiming(t *testing.T) {
	t.Parallel()
	// A table of 30 s at 100 Hz, which lacks seven rows. Its series are long enough to be spooled.
	rows := bytes.SplitAfter(contentOf(t, shortWalk(t, "walk.csv", "--duration=30s", "--rate=100")), []byte("\n"))
	table := fileWith(t, "walk.csv", bytes.Join(slices.Delete(rows, 500, 507), nil))
	start, name := time.Date(2024, 5, 6, 7, 59, 45, 0, time.UTC), "oak \"wood\"\\\n# EOF"
	out := backfilled(t, table, "--start=2024-05-06T09:59:45+02:00", "--interval=200ms", "--instance", name)
	requireUninterleaved(t, string(contentOf(t, out)))

	server, end := imported(t, out), start.Add(31*time.Second)
	for query, want := range map[string][]float64{
		"ommatid_frames_total{instance=" + strconv.Quote(name) + "}": {2993},
		"sum(ommatid_frames_lost_total)":                             {7},
		"count_over_time(ommatid_frames_total[1m])":                  {151},
		`{__name__=~".*(latency|lateness|frame_age).*"}`:             nil,
	} {
		if got := server.query(query, end); !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", query, got, want)
		}
	}

	estimates := filepath.Join(t.TempDir(), "estimates.csv")
	clitest.Run(t, "estimate", table, "--estimator=pooled", "--out", estimates)
	want, _ := strconv.ParseFloat(found(`(?m)^20(?:\.0*)?,([^,]+)`, string(contentOf(t, estimates)))[0], 64)
	got := server.query(`ommatid_velocity_degrees_per_second{source="pooled"}`, start.Add(20100*time.Millisecond))
	if len(got) != 1 || math.Abs(got[0]-want) > 0.01 {
		t.Errorf("at 20 s the velocity is %v, and estimate gives %v", got, want)
	}
}

// requireUninterleaved checks what OpenMetrics requires and promtool does not:
// that each family's samples are together, and each series'.
func requireUninterleaved(t *testing.T, text string) {
	t.Helper()
	seen, previous := map[string]bool{}, ""
	for line := range strings.Lines(text) {
		key, _, _ := strings.Cut(line, "} ")
		if key != previous && seen[key] && !strings.HasPrefix(key, "ommatid_gyro_speed") { // a histogram's lines take turns
			t.Fatalf("this line is apart from its like: %s", line)
		}
		seen[key], previous = true, key
	}
}

// datedWalk is a simulated recording with a date and events.
type datedWalk struct {
	*sim.Stream
	start  time.Time
	events []recording.Event
}

func (w datedWalk) Events() []recording.Event { return w.events }

func (w datedWalk) Header() *recording.Header {
	header := w.Stream.Header()
	header.Start = w.start
	return header
}

func TestBackfillRefusesToGuessADate(t *testing.T) {
	t.Parallel()
	world, err := sim.New(sim.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	stepped, undated := filepath.Join(t.TempDir(), "stepped.arrows"), shortWalk(t, "walk.arrows", "--duration=100ms")
	if err := recording.Write(stepped, datedWalk{
		sim.NewStream(world, 1000, 100*time.Millisecond), time.Date(2024, 5, 6, 0, 0, 0, 0, time.UTC),
		[]recording.Event{{Kind: segment.ClockStep, Seq: 50, Trigger: 50 * time.Millisecond, Step: 72 * time.Hour}},
	}); err != nil {
		t.Fatal(err)
	}

	dir := t.TempDir()
	out := "--out=" + filepath.Join(dir, "walk.om")
	for cause, args := range map[string][]string{
		"give it with --start":           {undated, out},
		"make that 2024-05-09T00:00:00Z": {stepped, out},
		"is not a time":                  {undated, out, "--start=yesterday"},
		"--interval":                     {undated, out, "--interval=0s"},
		"is the input":                   {undated, "--out", undated},
	} {
		if message := clitest.Refused(t, append([]string{"backfill"}, args...)...); !strings.Contains(message, cause) {
			t.Errorf("%q: got %q, want %q", args, message, cause)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the refusals left %v", left)
	}
	if text := contentOf(t, backfilled(t, stepped, "--start=2024-05-09 02:00+02:00")); !bytes.Contains(text, []byte(" 1.7152128e+09\n")) {
		t.Error("--start did not replace the recording's date")
	}
}
