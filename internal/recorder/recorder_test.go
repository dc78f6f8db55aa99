package recorder

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/zap/zaptest"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/info"
	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
)

const bootTrigger = 83 * time.Second

// bench is a recorder on a real ring, which the test fills.
type bench struct {
	*Recorder
	t    *testing.T
	ring *daq.Ring
	seq  uint64
	// Locking gate holds the recorder up, as a frozen disk does.
	gate      sync.Mutex
	wallShift atomic.Int64
	done      chan error
}

type gatedCursor struct {
	*daq.Reader
	gate *sync.Mutex
}

func (c gatedCursor) Read(f *daq.Frame) bool {
	c.gate.Lock()
	defer c.gate.Unlock()
	return c.Reader.Read(f)
}

var bootDate = time.Date(1970, 1, 1, 12, 0, 0, 0, time.Local)

func newBench(t *testing.T, dir string, ringFrames int) *bench {
	bell, err := daq.NewBell()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = bell.Listen.Close(), bell.Ring.Close() })
	b := &bench{t: t, ring: daq.NewRing(make([]atomic.Uint64, daq.RingWords(ringFrames)), bell), done: make(chan error, 1)}
	b.Recorder = New(Options{
		Dir: dir, Header: recording.Header{Layout: daq.Layout{RateHz: 1000}},
		Cursor: gatedCursor{b.ring.Reader(0), &b.gate}, Newest: b.ring.Last, Log: zaptest.NewLogger(t),
	})
	boot := time.Now()
	b.wallClock = func() time.Time { return bootDate.Add(time.Since(boot) + time.Duration(b.wallShift.Load())) }
	b.segmentSpan, b.maxBacklog = 2*time.Second, 4000
	go func() { b.done <- b.Run() }()
	return b
}

func (b *bench) feed(frames int) {
	for range frames {
		f := daq.Frame{Seq: b.seq, Trigger: bootTrigger + time.Duration(b.seq)*time.Millisecond}
		f.Counts[7] = int32(b.seq)
		b.ring.Write(&f)
		b.seq++
	}
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) end() error {
	b.ring.End(daq.Gap{})
	return <-b.done
}

func (b *bench) await(what string, condition func(Status) bool) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(b.Status()); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %s: %+v", what, b.Status())
		}
	}
}

func (b *bench) awaitState(state State) {
	b.t.Helper()
	b.await(string(state), func(s Status) bool { return s.State == state })
}

func (b *bench) awaitFrames(frames uint64) {
	b.t.Helper()
	b.await("frames", func(s Status) bool { return s.Frames == frames })
}

// saved is a recording as it reads back. Its runs are the first and last frames of its unbroken stretches.
type saved struct {
	*recording.Reader
	runs [][2]uint64
}

func (b *bench) read(folder string) (s saved) {
	b.t.Helper()
	var err error
	s.Reader, err = recording.Open(folder, recording.Options{})
	b.must(err)
	defer s.Close()
	for samples := make([]daq.Sample, 100); !errors.Is(err, io.EOF); {
		if _, err = s.Read(samples); !errors.Is(err, io.EOF) {
			b.must(err)
		}
		for _, f := range s.Frames() {
			if len(s.runs) == 0 || s.runs[len(s.runs)-1][1]+1 != f.Seq {
				s.runs = append(s.runs, [2]uint64{f.Seq, f.Seq})
			}
			s.runs[len(s.runs)-1][1] = f.Seq
			if f.Counts[7] != int32(f.Seq) || f.Trigger != time.Duration(f.Seq-s.runs[0][0])*time.Millisecond {
				b.t.Fatalf("frame %d is wrong: %+v", f.Seq, f)
			}
		}
	}
	return s
}

func (b *bench) expect(runs ...[2]uint64) saved {
	b.t.Helper()
	s := b.read(b.disk.path(b.Status().Name))
	if !slices.Equal(s.runs, runs) || len(s.Damage()) > 0 {
		b.t.Fatalf("recorded frames %v, want %v; damage: %q", s.runs, runs, s.Damage())
	}
	return s
}

func TestRecordsFromTheFirstFrameToTheLast(t *testing.T) {
	b := newBench(t, filepath.Join(t.TempDir(), "new", "walks"), 5000)
	b.must(b.Start("", time.Time{}))
	b.feed(4567)
	b.must(b.end())
	b.expect([2]uint64{0, 4566})
	if files, _ := segment.List(b.disk.path(b.Status().Name)); len(files) != 3 {
		t.Errorf("4.6 s make %d segments of 2 s", len(files))
	}
	if s := b.Status(); s.State != Idle || s.Frames != 4567 || s.Lost != 0 || !errors.Is(b.Start("", time.Time{}), ErrEnded) {
		t.Errorf("after shutdown: %+v", s)
	}
}

func TestCommandsTakeEffectAtTheirFrameWhileTheDiskIsFrozen(t *testing.T) {
	b := newBench(t, t.TempDir(), 10_000)
	phone := time.Date(2031, 5, 6, 7, 8, 30, 0, time.FixedZone("", 2*3600))
	b.gate.Lock()
	b.feed(100)
	b.must(b.Start("../oak wood/2", phone))
	b.feed(3000)
	b.must(b.Mark("gate"))
	b.awaitState(Stalled)
	b.feed(900)
	b.must(b.Stop())
	b.feed(500)
	if state := b.Status().State; state != Saving || !errors.Is(b.Mark("late"), ErrNotRecording) {
		t.Errorf("after Stop the state is %s", state)
	}
	b.gate.Unlock()
	b.awaitState(Idle)

	s := b.expect([2]uint64{100, 3999})
	if diff := cmp.Diff([]recording.Event{{Kind: segment.Marker, Seq: 3100, Trigger: 3 * time.Second, Text: "gate"}}, s.Events()); diff != "" {
		t.Error(diff)
	}
	if name := b.Status().Name; !strings.HasPrefix(name, "0001_2031-05-06_07") || !strings.HasSuffix(name, "_oak-wood-2") {
		t.Errorf("the recording is named %s", name)
	}
	b.must(b.end())
}

func TestAStallPastTheRingLeavesOneExactGap(t *testing.T) {
	b := newBench(t, t.TempDir(), 1600)
	b.must(b.Start("", time.Time{}))
	b.feed(1000)
	b.awaitFrames(1000)
	b.gate.Lock()
	b.feed(5000)
	b.gate.Unlock()
	b.awaitFrames(2500) // the ring, less the sixteenth by which a lapped reader lands clear
	b.feed(700)
	b.must(b.end())

	s := b.expect([2]uint64{0, 999}, [2]uint64{4500, 6699})
	want := []recording.Event{{Kind: segment.Gap, Seq: 4500, Trigger: 4500 * time.Millisecond, Frames: 3500, Text: "overrun"}}
	if diff := cmp.Diff(want, s.Events()); diff != "" || b.Status().Lost != 3500 {
		t.Error(diff, b.Status())
	}
}

func TestFramesLappedBeforeAStopAreDeclared(t *testing.T) {
	b := newBench(t, t.TempDir(), 1000)
	b.must(b.Start("", time.Time{}))
	b.feed(500)
	b.awaitFrames(500)
	b.gate.Lock()
	b.feed(300)
	b.must(b.Stop())
	b.feed(2000)
	b.gate.Unlock()
	b.must(b.end())
	if lost := b.expect([2]uint64{0, 499}).LostAtEnds(); lost != 300 || b.Status().Lost != 300 {
		t.Errorf("the recording declares %d frames lost, and the status %d", lost, b.Status().Lost)
	}
}

func TestFramesDueAfterTheLastAreDeclared(t *testing.T) {
	b := newBench(t, t.TempDir(), 1000)
	b.must(b.Start("", time.Time{}))
	b.feed(500)
	b.ring.End(daq.Gap{Frames: 40, Cause: daq.SamplerRestart})
	b.must(<-b.done)
	s := b.expect([2]uint64{0, 499})
	want := []recording.Event{{Kind: segment.Gap, Seq: 540, Trigger: 540 * time.Millisecond, Frames: 40, Text: "sampler_restart"}}
	if diff := cmp.Diff(want, s.Events()); diff != "" || s.LostAtEnds() != 40 || b.Status().Lost != 40 {
		t.Error(diff, s.LostAtEnds(), b.Status())
	}
}

func TestThreeBootsAtOneDateOverwriteNothing(t *testing.T) {
	dir := t.TempDir()
	var b *bench
	for boot := range 3 {
		b = newBench(t, dir, 5000)
		b.must(b.Start("", time.Time{}))
		b.feed(1000 * (boot + 1))
		b.must(b.end())
	}
	var entries []Entry
	b.await("verdicts", func(Status) bool {
		entries = b.List()
		return len(entries) == 3 && !slices.ContainsFunc(entries, func(e Entry) bool { return e.Verdict == "" })
	})
	for i, entry := range entries {
		if entry.Frames != uint64(3000-1000*i) || entry.Verdict != info.NotUsable || entry.Active {
			t.Errorf("entry %d is %+v", i, entry)
		}
	}
}

func TestAClockStepIsAnEventAndMovesNoFrame(t *testing.T) {
	b := newBench(t, t.TempDir(), 1000)
	b.must(b.Start("", time.Time{}))
	b.feed(300)
	b.awaitFrames(300)
	b.wallShift.Store(int64(-time.Hour))
	b.must(b.end())
	s := b.expect([2]uint64{0, 299})
	if !slices.ContainsFunc(s.Events(), func(e recording.Event) bool {
		return e.Kind == segment.ClockStep && e.Seq == 300 && e.Step.Round(time.Minute) == -time.Hour
	}) {
		t.Errorf("events: %+v", s.Events())
	}
}

// takeAway moves the folder of recordings aside, and puts a file in its way. It returns the undoing.
func (b *bench) takeAway() (bringBack func()) {
	dir := b.options.Dir
	b.must(errors.Join(os.Rename(dir, dir+".away"), os.WriteFile(dir, nil, 0o600)))
	b.feed(300)
	b.awaitState(Stopped)
	return func() { b.must(errors.Join(os.Remove(dir), os.Rename(dir+".away", dir))) }
}

func TestADiskThatSoonReturnsLosesNothing(t *testing.T) {
	b := newBench(t, filepath.Join(t.TempDir(), "walks"), 10_000)
	b.must(b.Start("", time.Time{}))
	b.feed(1000)
	b.awaitFrames(1000)
	bringBack := b.takeAway()
	b.feed(2000)
	b.must(b.Mark("meanwhile"))
	bringBack()
	b.awaitState(Recording)
	b.must(b.end())

	events := b.expect([2]uint64{0, 3299}).Events()
	if len(events) != 2 || events[0].Kind != segment.DiskError || events[1].Text != "meanwhile" {
		t.Errorf("events: %+v", events)
	}
}

func TestALongOutageLeavesOneExactGap(t *testing.T) {
	b := newBench(t, filepath.Join(t.TempDir(), "walks"), 10_000)
	b.must(b.Start("", time.Time{}))
	b.feed(1000)
	b.awaitFrames(1000)
	bringBack := b.takeAway()
	kept := b.Status().Frames + uint64(b.maxBacklog)
	b.feed(6000)
	b.await("losses", func(s Status) bool { return s.Lost+250 >= b.seq-kept })
	bringBack()
	b.await("the disk", func(s Status) bool { return s.State != Stopped })
	b.feed(1000)
	b.awaitState(Recording)
	b.must(b.end())

	status, s := b.Status(), b.read(b.disk.path(b.Status().Name))
	if len(s.runs) != 2 || s.runs[0][1]+1 < kept || s.runs[1][0]-s.runs[0][1]-1 != status.Lost || status.Frames+status.Lost != b.seq {
		t.Errorf("recorded frames %v of %d: %+v", s.runs, b.seq, status)
	}
}

func TestShutdownWithNoDiskIsAnError(t *testing.T) {
	b := newBench(t, filepath.Join(t.TempDir(), "walks"), 10_000)
	b.must(b.Start("", time.Time{}))
	b.feed(1000)
	b.awaitFrames(1000)
	b.takeAway()
	b.feed(2000)
	if err, s := b.end(), b.Status(); err == nil || s.Lost < 2000 || s.Frames+s.Lost != b.seq {
		t.Errorf("error %v, status %+v", err, s)
	}
}
