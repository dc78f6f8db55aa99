package recording_test

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/property"
	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
	"github.com/ommatid/ommatid/recording/table"
)

// memory is a FrameSource that holds its frames.
type memory struct {
	header recording.Header
	frames []daq.Frame
	events []recording.Event
}

func (m *memory) Header() *recording.Header { return &m.header }
func (m *memory) Events() []recording.Event { return m.events }

func (m *memory) ReadFrames(dst []daq.Frame) (int, error) {
	n := copy(dst, m.frames)
	if m.frames = m.frames[n:]; len(m.frames) == 0 {
		return n, io.EOF
	}
	return n, nil
}

func write(t testing.TB, path string, walk memory) {
	t.Helper()
	if err := recording.Write(path, &walk); err != nil {
		t.Fatal(err)
	}
}

// ramp returns a walk at 10 Hz, in which channel i of frame n reads 1 + i/8 + n/1024 volts, over a dark level of 1.
func ramp(frames int) memory {
	var walk memory
	walk.header.Layout.RateHz = 10
	walk.header.Calibration.Photodiodes.DarkV = slices.Repeat([]float64{1}, daq.FirstGyro)
	for i := range daq.Channels {
		walk.header.Layout.Channels[i] = daq.Channel{Scale: 1.0 / 1024, Offset: 1}
	}
	for n := range frames {
		f := daq.Frame{Seq: uint64(n), Trigger: time.Duration(n) * 100 * time.Millisecond}
		for i := range f.Counts {
			f.Counts[i] = int32(128*i + n)
		}
		walk.frames = append(walk.frames, f)
	}
	return walk
}

func openFrames(t testing.TB, path string, options recording.Options) *recording.FrameReader {
	t.Helper()
	r, err := recording.OpenFrames(t.Context(), path, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func convert(t testing.TB, from, name string, options recording.Options) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := recording.Write(path, openFrames(t, from, options)); err != nil {
		t.Fatal(err)
	}
	return path
}

func samplesOf(t testing.TB, path string) (*recording.Reader, []daq.Sample) {
	t.Helper()
	r, err := recording.Open(path, recording.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var samples []daq.Sample
	for buffer := make([]daq.Sample, 100); !errors.Is(err, io.EOF); {
		var n int
		if n, err = r.Read(buffer); err != nil && !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
		samples = append(samples, buffer[:n]...)
	}
	return r, samples
}

func TestARecordingSurvivesCopying(t *testing.T) {
	walk := ramp(7000)
	walk.frames = slices.Delete(walk.frames, 50, 60)
	walk.events = []recording.Event{{Kind: segment.Marker, Seq: 3, Text: "gate"}, {Kind: segment.Marker, Seq: 7000, Text: "end"}}
	folder := filepath.Join(t.TempDir(), "walk")
	write(t, folder, walk)
	if files, _ := segment.List(folder); len(files) != 3 {
		t.Errorf("700 s make %d segments", len(files))
	}

	r, samples := samplesOf(t, convert(t, folder, "copy.arrows", recording.Options{}))
	if !slices.EqualFunc(samples, walk.frames, func(s daq.Sample, f daq.Frame) bool {
		return s.Seq == f.Seq && s.Trigger == f.Trigger && s.Values[8] == 2+float64(f.Seq)/1024
	}) {
		t.Error("the frames differ")
	}
	want := slices.Insert(walk.events, 1, recording.Event{Kind: segment.Gap, Seq: 60, Trigger: 6 * time.Second, Frames: 10})
	if diff := cmp.Diff(want, r.Events()); diff != "" || len(r.Damage()) > 0 {
		t.Error(diff, r.Damage())
	}
	if err := recording.Write(folder, new(ramp(1))); err == nil || !strings.Contains(err.Error(), "never overwritten") {
		t.Errorf("writing over a recording gave %v", err)
	}
}

func TestALaterCalibrationApplies(t *testing.T) {
	walk := ramp(20)
	walk.header.Simulated, walk.frames[5].Bad = true, 1<<60
	path := filepath.Join(t.TempDir(), "walk.arrows")
	write(t, path, walk)

	var later calibration.Set
	for pixel := range daq.FirstGyro {
		later.Photodiodes.Channel = append(later.Photodiodes.Channel, 60-pixel)
	}
	later.Photodiodes.Gain = slices.Repeat([]float64{0.5}, daq.FirstGyro)
	later.Gyro = gyro.Calibration{BiasDPS: &gyro.Rates{1, 0, 0}, LagMs: new(200.0)}
	exported := convert(t, path, "walk.csv", recording.Options{Calibration: later})
	r, samples := samplesOf(t, exported)
	if got := samples[0].Values; got[0] != 15 || math.Abs(got[daq.FirstGyro]-(61.0/8+2.0/1024)) > 1e-6 {
		t.Errorf("pd00 is %v and yaw %v", got[0], got[daq.FirstGyro])
	}
	if samples[5].Bad != 1 || !r.Header().Simulated {
		t.Errorf("bad channels %b, simulated %v", samples[5].Bad, r.Header().Simulated)
	}

	// A table has lost its dark offsets, and so has a recording made from it.
	dark := recording.Options{Calibration: walk.header.Calibration}
	for _, from := range []string{exported, convert(t, exported, "table.arrows", dark)} {
		if _, again := samplesOf(t, convert(t, from, "again.parquet", dark)); math.Abs(again[0].Values[0]-15) > 1e-9 {
			t.Errorf("%s: pd00 is %v", from, again[0].Values[0])
		}
	}
}

func TestATableBecomesARecordingAtAFineStep(t *testing.T) {
	schema := table.Schema{Columns: []table.Column{table.Time()}}
	for pixel := range daq.FirstGyro {
		schema.Columns = append(schema.Columns, table.Column{Name: table.ChannelColumn(pixel)})
	}
	outer, path := t, filepath.Join(t.TempDir(), "walk.csv")
	property.Check(t, func(t *rapid.T) {
		centre := rapid.Float64Range(-1, 1).Draw(t, "centre") * math.Pow10(rapid.IntRange(-12, 12).Draw(t, "size"))
		span := max(math.Abs(centre), 1e-12) * math.Pow10(rapid.IntRange(-7, 2).Draw(t, "span"))
		values := rapid.SliceOfN(rapid.Float64Range(centre, centre+span), 2, 8).Draw(t, "values")
		whole := rapid.Bool().Draw(t, "whole")
		for i := range values {
			if whole {
				values[i] = math.Round(values[i])
			}
		}
		err := table.Write(path, schema, func(w *table.Writer) (err error) {
			for i, v := range values {
				err = errors.Join(err, w.Append(append([]float64{float64(i) / 100}, slices.Repeat([]float64{v}, daq.FirstGyro)...)))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}

		r := openFrames(outer, path, recording.Options{})
		samples := make([]daq.Sample, len(values))
		if n, err := recording.Samples(r).Read(samples); n != len(values) || r.Layout().HasGyro() {
			t.Fatalf("read %d frames: %v", n, err)
		}
		extent, step := slices.Max(values)-slices.Min(values), r.Layout().Channels[0].Scale
		exact := extent == 0 || !slices.ContainsFunc(values, func(v float64) bool { return v != math.Round(v) }) && extent < 1<<32-2
		if !exact && step >= extent/(1<<24) {
			t.Fatalf("a range of %g has a step of %g", extent, step)
		}
		for i, v := range values {
			if got := samples[i].Values[0]; exact && got != v || math.Abs(got-v) > step/2+math.Abs(v)*1e-15 {
				t.Fatalf("%v came back as %v, at a step of %g", v, got, step)
			}
		}
	})
}

// interrupted fails after its frames.
type interrupted struct{ memory }

func (i *interrupted) ReadFrames(dst []daq.Frame) (int, error) {
	if n, err := i.memory.ReadFrames(dst); err == nil {
		return n, nil
	}
	return 0, context.Canceled
}

func TestAFailureLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"walk", "walk.arrows", "walk.csv", "walk.parquet"} {
		if err := recording.Write(filepath.Join(dir, name), &interrupted{ramp(4000)}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
