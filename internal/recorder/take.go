package recorder

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
)

// maxBacklogFrames is how many are kept while a failed disk may yet come back: a minute at 1 kHz.
const maxBacklogFrames = 60_000

// take is one recording in progress. It keeps each batch until it is synced,
// so a disk that fails and soon returns loses nothing.
type take struct {
	recorder *Recorder
	log      *zap.Logger
	label    string
	// clockError is how far the board's clock is behind the user's.
	clockError time.Duration
	zone       *time.Location

	header recording.Header
	begun  bool
	origin time.Duration // the first frame's trigger, from which the recording counts time
	next   uint64        // the frame expected next
	batch  *segment.Batch

	// backlog is not yet known to be on disk. Its first batches, as many as file.unsynced, are in the file.
	backlog       []*segment.Batch
	backlogFrames int
	dropping      bool

	folder   string
	segments int
	file     *segmentFile
	retry    time.Time

	mu    sync.Mutex
	tally tally
}

// tally is what Status may know of a take.
type tally struct {
	name          string
	written, lost uint64
	bytes         int64
	// The frames before this trigger time are synced. The newest of them was taken at syncedAt.
	syncedTrigger time.Duration
	syncedAt      time.Time
	failure       error
	finished      bool
}

func newTake(r *Recorder, label string, seq uint64, trigger time.Duration) *take {
	return &take{
		recorder: r, log: r.options.Log, label: label, zone: time.Local, next: seq,
		header: r.options.Header, batch: segment.NewBatch(&r.options.Header.Layout),
		tally: tally{syncedTrigger: trigger, syncedAt: time.Now()},
	}
}

func (t *take) update(change func(*tally)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.tally)
}

func (t *take) snapshot() tally {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tally
}

// age returns how long ago the frame with this trigger time was taken.
func (t *take) age(trigger time.Duration) time.Duration {
	_, now := t.recorder.now()
	return now - t.header.Layout.Period() - trigger
}

func (t *take) add(f *daq.Frame) {
	if !t.begun {
		t.begun, t.origin, t.next = true, f.Trigger, f.Seq
		t.header.Start = t.recorder.wallClock().Add(t.clockError - t.age(f.Trigger)).In(t.zone)
		t.update(func(y *tally) { y.syncedTrigger = f.Trigger })
		t.save() // so that the folder appears at once
	}
	f.Trigger -= t.origin
	if t.backlogFrames >= t.recorder.maxBacklog || !t.batch.Fits(f) {
		t.flush()
	}
	lost, full := f.Seq-t.next, t.backlogFrames >= t.recorder.maxBacklog
	if full {
		lost++
	} else {
		if t.dropping {
			f.Loss = daq.Overrun
		}
		t.batch.Add(f)
	}
	if t.next, t.dropping = f.Seq+1, full; lost > 0 {
		t.update(func(y *tally) { y.lost += lost })
	}
}

// note adds an event, whose time is on the frames' own clock.
func (t *take) note(event recording.Event) {
	if event.Trigger = max(0, event.Trigger-t.origin); !t.begun {
		event.Trigger = 0
	}
	t.batch.Events = append(t.batch.Events, event)
}

// flush closes the batch, and writes all that the disk will take.
func (t *take) flush() {
	if !t.begun {
		return
	}
	if len(t.batch.Frames)+len(t.batch.Events) > 0 {
		t.backlog = append(t.backlog, &segment.Batch{Frames: slices.Clone(t.batch.Frames), Events: slices.Clone(t.batch.Events)})
		t.backlogFrames += len(t.batch.Frames)
		t.batch.Clear()
	}
	t.save()
}

// finish ends the recording before frame seq. Any frames still missing by then were lost to this cause.
func (t *take) finish(seq uint64, trigger time.Duration, cause daq.Loss) {
	t.batch.SkipTo(seq, trigger-t.origin, cause)
	t.retry = time.Time{}
	t.flush()
	err := cmp.Or(t.closeFile(), t.snapshot().failure)
	if err != nil {
		err = fmt.Errorf("the end of the recording could not be saved: %w", err)
	}
	t.update(func(y *tally) {
		y.lost += uint64(t.backlogFrames) + max(seq, t.next) - t.next
		y.failure, y.finished = err, true
	})
	t.backlog = nil

	y := t.snapshot()
	t.log.Info("recording ended", zap.String("name", y.name), zap.Uint64("frames", y.written), zap.Uint64("lost", y.lost), zap.Error(err))
}
