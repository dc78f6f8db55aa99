// Package recorder saves live frames to disk, on a goroutine of its own.
//
// Only that goroutine, and those it starts, touch the disk. Commands are
// stamped with the newest frame and queued, so they never wait for the disk,
// and take effect at the right frame however far behind the recorder is.
package recorder

import (
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"time"
	"unicode/utf8"

	"go.uber.org/zap"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
)

// Cursor is the recorder's own daq.Reader.
type Cursor interface {
	Read(f *daq.Frame) bool
	Wait(frames int, timeout time.Duration) error
	Tail() daq.Gap
}

// Options say what to record, and where.
type Options struct {
	// Dir is the folder in which each recording gets a folder.
	Dir string
	// RequireMount refuses a Dir on the root file system.
	RequireMount bool
	// Header describes the frames. Its Start is filled in for each recording.
	Header recording.Header
	Cursor Cursor
	// Newest copies the ring's newest frame, as daq.Ring.Last does. Any goroutine may call it.
	Newest func(*daq.Frame) bool
	Log    *zap.Logger
}

// The errors of a command that does not apply.
var (
	ErrRecording    = errors.New("a recording is already running")
	ErrNotRecording = errors.New("no recording is running")
	ErrBusy         = errors.New("too many commands are waiting for the disk")
	ErrEnded        = errors.New("the recorder has shut down")
)

// MaxMarkerBytes is the longest text of a marker.
const MaxMarkerBytes = 500

const (
	maxCommands = 256
	// pollPeriod is how often the ring is emptied. With a batch's span, it bounds what a crash loses.
	pollPeriod = 40 * time.Millisecond
	// A change of the wall clock is a step if it is larger than this.
	smallestStep = 100 * time.Millisecond
)

// Recorder records. Its methods are safe for concurrent use.
type Recorder struct {
	options Options
	disk    *disk
	library *library
	// Tests replace these.
	wallClock   func() time.Time
	segmentSpan time.Duration
	maxBacklog  int

	// These belong to Run.
	active  *take
	nextSeq uint64
	warned  bool // of a low disk

	mu       sync.Mutex
	commands []command
	latest   *take // the one that was last started
	running  bool  // and has not been told to stop
	ended    bool
	space    space
}

// command is something to do just before frame seq.
type command struct {
	seq uint64
	do  func()
}

// New returns a recorder, which does nothing until Run.
func New(options Options) *Recorder {
	return &Recorder{
		options: options,
		disk:    &disk{dir: options.Dir, requireMount: options.RequireMount},
		library: &library{dir: options.Dir, judged: map[string]Entry{}},

		wallClock:   func() time.Time { return time.Now().Round(0) },
		segmentSpan: segment.Span,
		maxBacklog:  maxBacklogFrames,
	}
}

// Check creates the folder and says whether it can take a recording. It touches
// the disk, and is for a caller that would rather not start at all: it must come before Run.
func (r *Recorder) Check() error { return r.disk.probe() }

// Run records as it is told until the ring has ended and is drained.
// It returns an error if the last recording could not be saved whole.
func (r *Recorder) Run() error {
	clock := stepWatch{wall: r.wallClock(), monotonic: time.Now()}
	frames := max(1, int(pollPeriod.Seconds()*r.options.Header.Layout.RateHz))
	for {
		r.measureSpace()
		err := r.options.Cursor.Wait(frames, 2*pollPeriod)
		if step := clock.step(r.wallClock(), time.Now()); step.Abs() > smallestStep {
			_ = r.note(recording.Event{Kind: segment.ClockStep, Step: step}) // it matters only to a running recording
		}
		r.drain()
		if err != nil {
			return r.shutDown(err)
		}
	}
}

func (r *Recorder) drain() {
	var f daq.Frame
	idle := true
	for r.options.Cursor.Read(&f) {
		r.obey(f.Seq)
		if r.nextSeq, idle = f.Seq+1, false; r.active != nil {
			r.active.add(&f)
		}
	}
	if r.obey(r.nextSeq); r.active != nil && idle {
		r.active.flush()
	}
}

// obey carries out the commands that come before frame seq.
func (r *Recorder) obey(seq uint64) {
	for {
		r.mu.Lock()
		if len(r.commands) == 0 || r.commands[0].seq > seq {
			r.mu.Unlock()
			return
		}
		next := r.commands[0]
		r.commands = r.commands[1:]
		r.mu.Unlock()
		next.do()
	}
}

func (r *Recorder) shutDown(cause error) error {
	r.mu.Lock()
	r.ended = true
	last, running := r.latest, r.running
	r.mu.Unlock()
	_ = r.stop(r.options.Cursor.Tail()) // there may be nothing to stop
	r.obey(math.MaxUint64)
	if !errors.Is(cause, io.EOF) {
		return cause
	} else if running {
		return last.snapshot().failure
	}
	return nil
}

// Start begins a recording with the next frame. Its folder is named by a number,
// the date and the name, which may be empty. If now is not zero, it is the true
// date, for a board that has no clock. Trouble with the disk shows in Status.
func (r *Recorder) Start(name string, now time.Time) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.ended:
		return ErrEnded
	case r.running:
		return ErrRecording
	case len(r.commands) >= maxCommands:
		return ErrBusy
	}
	seq, trigger := r.now()
	t := newTake(r, name, seq, trigger)
	if !now.IsZero() {
		t.clockError, t.zone = now.Sub(r.wallClock()), now.Location()
	}
	r.latest, r.running = t, true
	r.commands = append(r.commands, command{seq, func() { r.active = t }})
	return nil
}

// Stop ends the recording after the newest frame. It is safely on disk once Status says Idle.
func (r *Recorder) Stop() error { return r.stop(daq.Gap{}) }

// stop ends the recording after the newest frame and the gap that follows it.
func (r *Recorder) stop(tail daq.Gap) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.running {
		return ErrNotRecording
	}
	seq, trigger := r.now()
	seq, trigger = seq+tail.Frames, trigger+time.Duration(tail.Frames)*r.options.Header.Layout.Period()
	cause := daq.Overrun // if the recorder never sees the newest frames
	if tail.Frames > 0 {
		cause = tail.Cause
	}
	r.running = false
	r.commands = append(r.commands, command{seq, func() {
		r.active.finish(seq, trigger, cause)
		r.active = nil
	}})
	return nil
}

// Mark notes the user's words at this moment of the recording.
func (r *Recorder) Mark(text string) error {
	if len(text) > MaxMarkerBytes || !utf8.ValidString(text) {
		return fmt.Errorf("a marker must be text of at most %d bytes", MaxMarkerBytes)
	}
	return r.note(recording.Event{Kind: segment.Marker, Text: text})
}

func (r *Recorder) note(event recording.Event) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case !r.running:
		return ErrNotRecording
	case len(r.commands) >= maxCommands:
		return ErrBusy
	}
	event.Seq, event.Trigger = r.now()
	r.commands = append(r.commands, command{event.Seq, func() { r.active.note(event) }})
	return nil
}

// now returns the number and the trigger time that the next frame will have, or zeros before the first.
func (r *Recorder) now() (seq uint64, trigger time.Duration) {
	var f daq.Frame
	if !r.options.Newest(&f) {
		return 0, 0
	}
	return f.Seq + 1, f.Trigger + r.options.Header.Layout.Period()
}

// stepWatch notices the wall clock moving against the monotonic one.
type stepWatch struct{ wall, monotonic time.Time }

func (w *stepWatch) step(wall, monotonic time.Time) time.Duration {
	step := wall.Sub(w.wall) - monotonic.Sub(w.monotonic)
	w.wall, w.monotonic = wall, monotonic
	return step
}
