package info

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
)

// grating is 40 s of a noisy grating that drifts past a rig whose yaw swings by 100 deg/s.
type grating struct {
	header recording.Header
	random *rand.Rand
	seq    uint64
	// spoil changes a frame, and returns false to drop it.
	spoil func(f *daq.Frame, noise int32) bool
}

const gratingFrames, rail = 4000, 32767

func (g *grating) Header() *recording.Header { return &g.header }

func (g *grating) ReadFrames(dst []daq.Frame) (int, error) {
	if g.seq == gratingFrames {
		return 0, io.EOF
	}
	f := &dst[0]
	*f = daq.Frame{Seq: g.seq, Trigger: time.Duration(g.seq) * 10 * time.Millisecond}
	g.seq++
	for i := range daq.FirstGyro {
		f.Counts[i] = int32(15000 + 9000*math.Sin(f.Trigger.Seconds()*5+float64(i)) + 9*g.random.NormFloat64())
	}
	f.Counts[daq.FirstGyro] = int32(10000 * math.Sin(2*math.Pi*f.Trigger.Seconds()))
	if !g.spoil(f, g.random.Int32N(30)) {
		return 0, nil
	}
	return 1, nil
}

func summarise(t *testing.T, name string, spoil func(*daq.Frame, int32) bool) *Summary {
	g := &grating{random: rand.New(rand.NewPCG(1, 1)), spoil: spoil}
	g.header.Layout = daq.Layout{RateHz: 100, Chips: []string{"adc"}}
	for i := range daq.Channels {
		g.header.Layout.Channels[i] = daq.Channel{Scale: 0.01, MinCount: -rail, MaxCount: rail}
	}
	path := filepath.Join(t.TempDir(), name)
	if err := recording.Write(path, g); err != nil {
		t.Fatal(err)
	}
	return summaryOf(t, path)
}

func summaryOf(t *testing.T, path string) *Summary {
	reader, err := recording.Open(path, recording.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	summary, err := Describe(reader)
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func TestAGoodWalk(t *testing.T) {
	s := summarise(t, "walk.arrows", func(f *daq.Frame, _ int32) bool {
		if f.Seq == 20 {
			f.Loss, f.Faults[0] = daq.MissedTick, daq.Corrupt
		}
		return f.Seq < 17 || f.Seq >= 20
	})
	yaw := s.Motion["yaw"]
	if s.Verdict != Usable || s.Frames != 3997 || s.Lost != 3 || s.LostByCause["missed_tick"] != 3 || s.FaultyFrames["adc"] != 1 ||
		s.DurationS != 40 || s.LongestGapS != 0.03 || math.Abs(yaw.SDDPS-100/math.Sqrt2) > 0.1 || yaw.PeakDPS != 100 {
		t.Errorf("%+v", s)
	}
}

func TestVerdicts(t *testing.T) {
	every := func(change func(f *daq.Frame, noise int32)) func(*daq.Frame, int32) bool {
		return func(f *daq.Frame, noise int32) bool { change(f, noise); return true }
	}
	sun := func(mark daq.Mask) func(*daq.Frame, int32) bool {
		return every(func(f *daq.Frame, _ int32) {
			if f.Seq%100 < 20 {
				copy(f.Counts[:], slices.Repeat([]int32{rail}, 8))
				f.Bad = mark
			}
		})
	}
	for _, c := range []struct {
		file    string
		verdict Verdict
		reason  string
		spoil   func(*daq.Frame, int32) bool
	}{
		{"stuck.csv", Flawed, "pixels are dead: pd12", every(func(f *daq.Frame, _ int32) { f.Counts[12] = 0 })},
		{"unlit.arrows", Flawed, "pixels are dead: pd40", every(func(f *daq.Frame, noise int32) { f.Counts[40] = noise })},
		{"dies.arrows", Flawed, "pixels are dead: pd03", every(func(f *daq.Frame, noise int32) {
			if f.Seq > 2500 {
				f.Counts[3] = noise
			}
		})},
		{"sun.arrows", Flawed, "2.62% of the light samples are clipped", sun(0xff)},
		{"unmarked sun.csv", Flawed, "of the light samples are clipped", sun(0)},
		{"gappy.csv", Flawed, "10% of the frames are lost", func(f *daq.Frame, _ int32) bool { return f.Seq%10 != 5 }},
		{"holed.arrows", NotUsable, "75% of the frames are lost", func(f *daq.Frame, _ int32) bool { return f.Seq < 500 || f.Seq >= 3500 }},
		{"still.arrows", NotUsable, "hardly turned", every(func(f *daq.Frame, noise int32) { f.Counts[daq.FirstGyro] = noise })},
		{"capped.arrows", NotUsable, "nothing but noise", every(func(f *daq.Frame, noise int32) {
			copy(f.Counts[:], slices.Repeat([]int32{noise}, daq.FirstGyro))
		})},
		{"no gyro.arrows", Flawed, "no yaw gyro", every(func(f *daq.Frame, _ int32) { f.Bad = 7 << daq.FirstGyro })},
		{"unplugged.arrows", NotUsable, "pixels are dead", every(func(f *daq.Frame, _ int32) { f.Bad = ^daq.Mask(0) })},
		{"empty.arrows", NotUsable, "less than a second", func(*daq.Frame, int32) bool { return false }},
	} {
		s := summarise(t, c.file, c.spoil)
		if s.Verdict != c.verdict || !strings.Contains(s.Reasons[0], c.reason) || c.verdict == Flawed && len(s.Reasons) > 1 {
			t.Errorf("%s is %s: %q", c.file, s.Verdict, s.Reasons)
		}
		if _, err := json.Marshal(s); err != nil {
			t.Errorf("%s: %v", c.file, err)
		}
	}
}

func TestAGapAtTheEndKeepsItsCauseInACopy(t *testing.T) {
	header := recording.Header{Layout: daq.Layout{RateHz: 1000}}
	batch := segment.NewBatch(&header.Layout)
	batch.Add(&daq.Frame{Seq: 4})
	batch.SkipTo(35, 31*time.Millisecond, daq.Overrun)
	var file bytes.Buffer
	w, err := segment.NewWriter(&file, header)
	if err != nil {
		t.Fatal(err)
	}
	original, copied := filepath.Join(t.TempDir(), "walk.arrows"), filepath.Join(t.TempDir(), "copy.arrows")
	if err := errors.Join(w.Write(batch), w.Close(), os.WriteFile(original, file.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	frames, err := recording.OpenFrames(t.Context(), original, recording.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer frames.Close()
	if err := recording.Write(copied, frames); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{original, copied} {
		if s := summaryOf(t, path); s.Frames != 1 || s.Lost != 30 || s.LostByCause["overrun"] != 30 {
			t.Errorf("%s: %d frames, and lost %v", path, s.Frames, s.LostByCause)
		}
	}
}
