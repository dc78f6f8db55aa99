package sim

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

func mustWalk(t testing.TB, options Options) *Walk {
	t.Helper()
	w, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func within(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if !(got >= low && got <= high) {
		t.Errorf("%s is %.4g, want %g to %g", what, got, low, high)
	}
}

func logLight(s *Signals, pixel int) float64 { return math.Log(s.PhotodiodeVolts[pixel] - DarkVolts) }

func TestTheDefaultWalkHasThePapersStatistics(t *testing.T) {
	w := mustWalk(t, Options{})
	site := photodiode.Sites[photodiode.CentreSite]
	var yaw, light, gradient []float64
	var s Signals
	clipped := 0
	const every = 5 * time.Millisecond
	for at := time.Duration(0); at < 5*time.Minute; at += every {
		w.Sense(&s, at)
		yaw, light = append(yaw, s.Gyro[gyro.Yaw]), append(light, logLight(&s, site.Pixel))
		gradient = append(gradient, (logLight(&s, site.Neighbours[photodiode.Above])-logLight(&s, site.Neighbours[photodiode.Below]))/(2*photodiode.SpacingDeg))
		if s.PhotodiodeVolts[site.Pixel] >= FullScaleVolts {
			clipped++
		}
	}
	lag := int(100 * time.Millisecond / every)
	within(t, "yaw s.d.", stat.StdDev(yaw, nil), 95, 105)
	within(t, "yaw autocorrelation at 100 ms", stat.Correlation(yaw[lag:], yaw[:len(yaw)-lag], nil), 0.33, 0.41)
	within(t, "skew of log light", stat.Skew(light, nil), 0.2, 2)
	within(t, "gradient s.d.", stat.StdDev(gradient, nil), 0.12, 0.3)
	within(t, "gradient excess kurtosis", stat.ExKurtosis(gradient, nil), 0.7, 6)
	within(t, "share clipped", float64(clipped)/float64(len(light)), 0, 0.003)
	slices.Sort(light)
	within(t, "counts in the darkest hundredth", math.Exp(light[len(light)/100])/FullScaleVolts*32768, 200, 5000)
}

// painted returns a walk, free of parallax and flaws, through a scene whose light is a function of direction.
func painted(light func(direction r3.Vec) float64, h hand) *Walk {
	scene := new(radiance)
	for row := range scene {
		for column := range scene[row] {
			latitude, longitude := (90-(float64(row)+0.5)*texelDeg)*degree, (180-(float64(column)+0.5)*texelDeg)*degree
			scene[row][column] = float32(light(r3.Vec{
				X: math.Cos(latitude) * math.Cos(longitude), Y: math.Cos(latitude) * math.Sin(longitude), Z: math.Sin(latitude),
			}))
		}
	}
	flawless := Flaws{Photons: 1e15, GainSpread: new(0.0), DarkSpreadV: new(0.0), GyroBiasDPS: new(0.0)}.filled(0)
	w := &Walk{scene: newPanorama(scene), path: newPath(0, h), rig: newRig(0, flawless, 1)}
	w.path.drift.kick = 0
	w.eye = newEye(&w.rig.Centre)
	return w
}

// TestTheImageMovesAsTheGyroSays checks the contract's signs: where light rises to the right, it
// falls when +yaw moves the image right, and so on. It wanders over the whole sphere, poles included.
func TestTheImageMovesAsTheGyroSays(t *testing.T) {
	drawn := drawnHand(1)
	w := painted(func(d r3.Vec) float64 { return 3 + math.Sin(2*d.X+d.Z) + math.Cos(3*d.Y-2*d.Z) }, func(t time.Duration) gyro.Rates {
		rates := drawn(t)
		rates[gyro.Pitch] += 120 // more than levelling can undo
		return rates
	})
	site := photodiode.Sites[0] // off centre, so that roll shows
	centre := photodiode.Centres[site.Pixel]
	var before, now, after Signals
	var misfit, power float64
	for at := 10 * time.Millisecond; at < 20*time.Second; at += 7300 * time.Microsecond {
		w.Sense(&before, at-2*time.Millisecond)
		w.Sense(&now, at)
		w.Sense(&after, at+2*time.Millisecond)
		var rightward, upward float64
		for _, neighbour := range site.Neighbours {
			p, volts := photodiode.Centres[neighbour], now.PhotodiodeVolts[neighbour]
			rightward += volts * (p.RightDeg - centre.RightDeg) / (3 * photodiode.SpacingDeg * photodiode.SpacingDeg)
			upward += volts * (p.UpDeg - centre.UpDeg) / (3 * photodiode.SpacingDeg * photodiode.SpacingDeg)
		}
		roll := now.Gyro[gyro.Roll] * degree
		want := -rightward*(now.Gyro[gyro.Yaw]-roll*centre.UpDeg) - upward*(now.Gyro[gyro.Pitch]+roll*centre.RightDeg)
		got := (after.PhotodiodeVolts[site.Pixel] - before.PhotodiodeVolts[site.Pixel]) / 0.004
		misfit, power = misfit+(got-want)*(got-want), power+want*want
	}
	within(t, "relative misfit of brightness constancy", math.Sqrt(misfit/power), 0, 0.02)
}

func TestTheOpticsBlurAGratingAsAGaussianDoes(t *testing.T) {
	const periodDeg = 3.0
	w := painted(func(d r3.Vec) float64 { return 1 + 0.5*math.Sin(2*math.Pi*math.Atan2(d.Y, d.X)/degree/periodDeg) },
		func(time.Duration) gyro.Rates { return gyro.Rates{gyro.Yaw: 30} })
	var volts []float64
	var s Signals
	for ms := range 1000 {
		w.Sense(&s, time.Duration(ms)*time.Millisecond)
		volts = append(volts, s.PhotodiodeVolts[photodiode.CentrePixel]-DarkVolts)
	}
	mean, sd := stat.PopMeanStdDev(volts, nil)
	const phase = 2 * math.Pi * photodiode.BlurDeg / periodDeg
	want := 0.5 * math.Exp(-phase*phase/2)
	within(t, "contrast", sd*math.Sqrt2/mean, 0.995*want, 1.005*want)

	// Any grid artefact would show as a departure from a pure tone.
	recurrence := 2 * math.Cos(2*math.Pi*30/periodDeg/1000)
	for i := 2; i < len(volts); i++ {
		within(t, "departure from a sine", (volts[i]-mean)-recurrence*(volts[i-1]-mean)+(volts[i-2]-mean), -12*ReadNoiseVolts, 12*ReadNoiseVolts)
	}
}

func TestNoiseFollowsThePhotonCount(t *testing.T) {
	w := mustWalk(t, Options{Flaws: Flaws{Photons: 2500}})
	bench := NewBench(w)
	bench.Present(func(light *[photodiode.Pixels]float64, _ time.Duration) gyro.Rates {
		light[0], light[1], light[2] = w.scene.meanVolts, 4*w.scene.meanVolts, 0
		return gyro.Rates{}
	})
	var traces [3][]float64
	var s Signals
	for ms := range 5000 {
		bench.Sense(&s, time.Duration(ms)*time.Millisecond)
		for i := range traces {
			traces[i] = append(traces[i], s.PhotodiodeVolts[i]-DarkVolts)
		}
	}
	within(t, "SNR at the mean", stat.Mean(traces[0], nil)/stat.StdDev(traces[0], nil), 48, 52)
	within(t, "SNR at four times the mean", stat.Mean(traces[1], nil)/stat.StdDev(traces[1], nil), 96, 104)
	within(t, "dark noise", stat.StdDev(traces[2], nil), 0.95*ReadNoiseVolts, 1.05*ReadNoiseVolts)
	within(t, "correlation between frames", stat.Correlation(traces[0][1:], traces[0][:4999], nil), -0.05, 0.05)
}

func TestSignalsDependOnlyOnTheOptionsAndTheTime(t *testing.T) {
	options := Options{Seed: 7, Flaws: Flaws{Rough: true, Flicker: 0.1, DeadPixels: 2, GyroLag: new(9 * time.Millisecond)}}
	var copied Options
	if text, err := json.Marshal(options); err != nil || json.Unmarshal(text, &copied) != nil {
		t.Fatal("the options do not survive JSON")
	}
	steady, jumpy := mustWalk(t, options), mustWalk(t, copied)
	const at = 1234567 * time.Microsecond
	var a, b Signals
	for t := at % time.Millisecond; t <= at; t += time.Millisecond {
		steady.Sense(&a, t)
	}
	jumpy.Sense(&b, at+5*time.Millisecond)
	if jumpy.Sense(&b, at); a != b {
		t.Error("the same instant gave different signals")
	}
	options.Seed++
	if mustWalk(t, options).Sense(&b, at); a == b {
		t.Error("another seed gave the same signals")
	}
	next := at
	if allocations := testing.AllocsPerRun(100, func() { next += time.Millisecond; steady.Sense(&a, next) }); allocations > 0 {
		t.Errorf("Sense allocates %g times", allocations)
	}
}

func TestThereAre24ProperMountings(t *testing.T) {
	seen := map[gyro.Mounting]bool{}
	for _, m := range Mountings() {
		var rows [gyro.Axes]r3.Vec
		for axis, source := range m {
			rows[axis] = [...]r3.Vec{{X: 1}, {Y: 1}, {Z: 1}}[source.Channel]
			if source.Reversed {
				rows[axis] = r3.Scale(-1, rows[axis])
			}
		}
		seen[m] = r3.Cross(rows[0], rows[1]) == rows[2]
		if !seen[m] {
			t.Errorf("%v is not right-handed", m)
		}
	}
	if len(seen) != 24 {
		t.Errorf("%d distinct mountings", len(seen))
	}
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAMotionFileIsFollowedLevelledAndNeverRunsOut(t *testing.T) {
	text := "T_S; Yaw_dps; Pitch_dps; Roll_dps\r\n"
	for row := range 501 {
		text += fmt.Sprintf("%g;%g;0;20\r\n", 5+float64(row)/250, 50*math.Sin(float64(row)/50))
	}
	w := mustWalk(t, Options{Motion: writeFile(t, "motion.csv", text)})
	within(t, "length", w.MotionLength().Seconds(), 1.999, 2.001)
	within(t, "yaw between rows", w.Rates(301 * time.Millisecond)[gyro.Yaw]-50*math.Sin(5*0.301), -0.01, 0.01)
	for at := time.Second; at < 10*time.Second; at += time.Millisecond {
		within(t, "step in yaw", w.Rates(at + time.Millisecond)[gyro.Yaw]-w.Rates(at)[gyro.Yaw], -0.26, 0.26)
	}
	end := w.path.at(10 * time.Second)
	_, _, up := end.axes()
	within(t, "tilt after a steady roll", math.Acos(up.Z)/degree, 5, 20)
}

func TestARigAtRestSeesNoParallax(t *testing.T) {
	w := mustWalk(t, Options{Motion: writeFile(t, "rest.csv", "t_s,yaw_dps,pitch_dps,roll_dps\ns,deg/s,deg/s,deg/s\n0,0,0,0\n0.01,0,0,0\n0.02,0,0,0\n")})
	var first, later Signals
	w.Sense(&first, 0)
	w.Sense(&later, 5*time.Second)
	for pixel := range photodiode.Pixels {
		within(t, "change of log light", logLight(&later, pixel)-logLight(&first, pixel), -0.01, 0.01)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	const header = "t_s,yaw_dps,pitch_dps,roll_dps\n"
	for cause, options := range map[string]Options{
		"photons":     {Flaws: Flaws{Photons: 5}},
		"flicker":     {Flaws: Flaws{Flicker: math.NaN()}},
		"dead pixels": {Flaws: Flaws{DeadPixels: -1}},
		"three rows":  {Motion: writeFile(t, "m.csv", header+"0,1,2,3\n0.01,1,2,3\n")},
		"limit":       {Motion: writeFile(t, "m.csv", header+"0,1,2,3\n0.01,1e9,2,3\n0.02,1,2,3\n")},
		"Radiance":    {Scene: writeFile(t, "s.hdr", header)},
	} {
		if _, err := New(options); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
}

func BenchmarkSense(b *testing.B) {
	w := mustWalk(b, Options{})
	var s Signals
	for at := time.Duration(0); b.Loop(); at += time.Millisecond {
		w.Sense(&s, at)
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		mustWalk(b, Options{})
	}
}
