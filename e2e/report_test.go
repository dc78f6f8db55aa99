package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ommatid/ommatid/internal/clitest"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

type reportSummary struct {
	Simulated bool
	Warnings  []string
	YawSD     float64 `json:"yaw_sd_dps"`
	TimeMs    float64 `json:"yaw_correlation_time_ms"`
	TauMs     float64 `json:"best_tau_ms"`
	PeakSNR   float64 `json:"local_peak_snr"`
	UnityHz   float64 `json:"local_snr_unity_hz"`
	PitchCost float64 `json:"pitch_cost_percent"`
	NullSkill float64 `json:"null_map_skill"`
	ByFlux    []struct {
		TauMs float64 `json:"best_tau_ms"`
		Skill float64
	} `json:"by_flux"`
	Estimators []struct {
		Name      string
		Skill     float64
		NullSkill float64 `json:"null_skill"`
	}
}

func reportFile(t *testing.T, dir, name string) []byte {
	t.Helper()
	return contentOf(t, filepath.Join(dir, name))
}

func reportOn(t *testing.T, out string, args ...string) (s reportSummary) {
	t.Helper()
	clitest.Run(t, append([]string{"report", "--out", out, "--flux", "1e4,1e6"}, args...)...)
	if err := json.Unmarshal(reportFile(t, out, "summary.json"), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

// swayTable is a walk with known statistics: the yaw rate is a sine of 1.5 Hz and 120 deg/s.
type swayTable struct {
	name            string
	seconds, rateHz float64
	// gyroGain multiplies the true rate. NaN leaves the gyro's column out.
	gyroGain float64
	lost     func(frame int) bool
	badPixel int // 0 for none
}

func (s swayTable) write(t *testing.T) string {
	t.Helper()
	const omega = 2 * math.Pi * 1.5
	table := []byte("t_s")
	for pixel := range photodiode.Pixels {
		table = fmt.Appendf(table, ",pd%02d", pixel)
	}
	if !math.IsNaN(s.gyroGain) {
		table = append(table, ",gyro_yaw_dps"...)
	}
	for frame := range int(s.seconds * s.rateHz) {
		if s.lost != nil && s.lost(frame) {
			continue
		}
		seconds := float64(frame) / s.rateHz
		table = fmt.Appendf(table, "\n%.6f", seconds)
		for pixel, p := range photodiode.Centres {
			x := p.RightDeg - 120/omega*math.Sin(omega*seconds)
			if table = append(table, ','); pixel == 0 || pixel != s.badPixel {
				table = fmt.Appendf(table, "%d", int(9000*math.Exp(0.4*math.Sin(0.5*x)+0.2*math.Sin(0.83*x+p.UpDeg))))
			}
		}
		if !math.IsNaN(s.gyroGain) {
			table = fmt.Appendf(table, ",%.3f", s.gyroGain*120*math.Cos(omega*seconds))
		}
	}
	path := filepath.Join(t.TempDir(), s.name+".csv")
	if err := os.WriteFile(path, table, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReportOnASimulatedWalk(t *testing.T) {
	dir := t.TempDir()
	walk, out := filepath.Join(dir, "walk.arrows"), filepath.Join(dir, "new", "report")
	clitest.Run(t, "simulate", "--duration", "20s", "--out", walk)
	s := reportOn(t, out, walk)
	if !s.Simulated || len(s.Warnings) > 0 || s.TauMs < 3 || s.TauMs > 25 || s.PeakSNR < 1 || s.UnityHz < 1 || s.UnityHz > 10 ||
		s.PitchCost < 2 || math.Abs(s.NullSkill-0.95) > 0.07 {
		t.Errorf("got %+v", s)
	}
	if dim, bright := s.ByFlux[0], s.ByFlux[1]; dim.TauMs <= bright.TauMs || dim.Skill >= bright.Skill {
		t.Errorf("photon noise should cost skill and lengthen tau: %+v", s.ByFlux)
	}
	if len(s.Estimators) != len(pipeline.Estimators) {
		t.Errorf("ranked %+v", s.Estimators)
	}
	for i, e := range s.Estimators {
		if e.Skill < 1.1 || e.NullSkill > 1 || i > 0 && e.Skill > s.Estimators[i-1].Skill {
			t.Errorf("place %d: %+v", i+1, e)
		}
	}

	pictures, _ := filepath.Glob(filepath.Join(out, "*.svg"))
	page := reportFile(t, out, "index.html")
	if len(pictures) < 13 || bytes.Count(page, []byte("<svg")) != len(pictures) || bytes.Contains(page, []byte(" src=")) {
		t.Errorf("the page does not hold each of %v", pictures)
	}
	for _, path := range pictures {
		name := strings.TrimSuffix(filepath.Base(path), ".svg")
		if !bytes.Contains(reportFile(t, out, name+".svg"), []byte("simulated")) || !bytes.HasSuffix(reportFile(t, out, name+".csv"), []byte(",true\n")) {
			t.Errorf("%s does not say that it is simulated", name)
		}
	}
	if reportOn(t, out, walk); !bytes.Equal(page, reportFile(t, out, "index.html")) {
		t.Error("a second report differs")
	}
}

// A sine's s.d. is its amplitude over √2, and its correlation is a cosine: acos(1/e) / (2π 1.5 Hz) is 126.7 ms.
func TestReportRecoversKnownMotionFromMixedRatesGapsAndADeadPixel(t *testing.T) {
	out := t.TempDir()
	s := reportOn(t, out,
		swayTable{name: "a&b", seconds: 8, rateHz: 500, gyroGain: 1, badPixel: photodiode.CentrePixel}.write(t),
		swayTable{name: "gaps", seconds: 6, rateHz: 800, gyroGain: 1, badPixel: photodiode.CentrePixel, lost: func(frame int) bool {
			return frame%700 == 1 || frame > 2000 && frame < 2534
		}}.write(t))
	if s.Simulated || math.Abs(s.YawSD-120/math.Sqrt2) > 0.5 || math.Abs(s.TimeMs-126.7) > 1 || s.PeakSNR < 10 {
		t.Errorf("got %+v", s)
	}
	if page := reportFile(t, out, "index.html"); !bytes.Contains(page, []byte("a&amp;b.csv")) || bytes.Contains(page, []byte("a&b")) {
		t.Error("a file's name is not text on the page")
	}
}

func TestReportWarnsOfAReversedGyro(t *testing.T) {
	s := reportOn(t, t.TempDir(), swayTable{name: "walk", seconds: 8, rateHz: 250, gyroGain: -1}.write(t))
	if len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], "opposite way") {
		t.Errorf("warnings: %q", s.Warnings)
	}
}

func TestReportWarnsOfAWalkNamedTwice(t *testing.T) {
	walk := swayTable{name: "walk", seconds: 8, rateHz: 250, gyroGain: 1}.write(t)
	if s := reportOn(t, t.TempDir(), walk, walk); len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], "not held out") {
		t.Errorf("warnings: %q", s.Warnings)
	}
}

func TestReportRefusesWhatItCannotAnalyseAndWritesNothing(t *testing.T) {
	for want, table := range map[string]swayTable{
		"too little data":   {seconds: 3, gyroGain: 1},
		"no gyro":           {seconds: 9, gyroGain: math.NaN()},
		"no motion":         {seconds: 9, gyroGain: 0.001},
		"after lost frames": {seconds: 12, gyroGain: 1, lost: func(frame int) bool { return frame%10 == 5 }},
	} {
		table.name, table.rateHz = "walk", 250
		out := filepath.Join(t.TempDir(), "report")
		if got := clitest.Refused(t, "report", table.write(t), "--out", out); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if _, err := os.Stat(out); err == nil {
			t.Errorf("%s left a folder", want)
		}
	}
}

func TestReportKeepsAnInputThatHasAFiguresName(t *testing.T) {
	input := swayTable{name: "pooling", seconds: 8, rateHz: 250, gyroGain: 1}.write(t)
	dir := filepath.Dir(input)
	before := reportFile(t, dir, "pooling.csv")
	if got := clitest.Refused(t, "report", input, "--out", dir); !strings.Contains(got, "pooling.csv is in the way") {
		t.Errorf("got %q", got)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || !bytes.Equal(before, reportFile(t, dir, "pooling.csv")) {
		t.Errorf("the folder holds %v, or the input has changed", entries)
	}
}

func TestDotsShowsTheThreePointTermVanishing(t *testing.T) {
	out := t.TempDir()
	clitest.Run(t, "dots", "--out", out, "--trials", "200")
	if numbers := reportFile(t, out, "fig-s1.csv"); !bytes.Contains(numbers, []byte("\nB. Correlation,3-point,0.5,0,0,")) {
		t.Errorf("fig-s1.csv:\n%s", numbers)
	}
	if page := reportFile(t, out, "index.html"); bytes.Count(page, []byte("<svg")) != 3 || !bytes.Contains(page, []byte("<td>6.9</td>")) {
		t.Error("the page lacks a figure or the equivalent SNR")
	}
}
