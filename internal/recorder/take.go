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

const (
	// maxBacklogFrames is how many are kept for a disk that has failed to come back: a minute at 1 kHz.
	maxBacklogFrames = 60_000
	retryPeriod      = 500 * time.Millisecond
)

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

func (t *take) save() {
	if t.file == nil && time.Now().Before(t.retry) {
		return
	}
	err := t.writeBacklog()
	if err != nil {
		_ = t.closeFile() // the first error is the one to tell
		t.retry = time.Now().Add(retryPeriod)
	}
	t.setFailure(err)
}

func (t *take) setFailure(err error) {
	switch failed := t.snapshot().failure != nil; {
	case err != nil && !failed:
		t.log.Error("recording has stopped, and will resume when the disk is back", zap.Error(err))
		if t.segments > 0 {
			seq, trigger := t.recorder.now()
			t.note(recording.Event{Kind: segment.DiskError, Seq: seq, Trigger: trigger, Text: err.Error()})
		}
	case err == nil && failed:
		t.log.Info("recording has resumed", zap.String("segment", t.file.path))
	}
	t.update(func(y *tally) { y.failure = err })
}

func (t *take) writeBacklog() error {
	for {
		if t.file == nil {
			if err := t.openFile(); err != nil {
				return err
			}
		}
		if err := t.release(); err != nil || t.file.unsynced == len(t.backlog) {
			return err
		}
		if t.file.covered >= t.recorder.segmentSpan {
			if err := t.closeFile(); err != nil {
				return err
			}
			continue
		}
		if err := t.recorder.disk.hasRoom(reserveBytes); err != nil {
			return err
		}
		batch, before := t.backlog[t.file.unsynced], t.file.size
		if err := t.file.write(batch); err != nil {
			return err
		}
		t.update(func(y *tally) { y.written, y.bytes = y.written+uint64(len(batch.Frames)), y.bytes+t.file.size-before })
	}
}

// release forgets the batches that have been synced, and returns the file's error if it has one.
func (t *take) release() error {
	synced, err := t.file.takeSynced()
	for _, batch := range t.backlog[:synced] {
		t.backlogFrames -= len(batch.Frames)
	}
	t.backlog = slices.Delete(t.backlog, 0, synced)
	return err
}

// synced is called, on the file's goroutine, with the trigger time of its newest frame on disk.
func (t *take) synced(trigger time.Duration) {
	trigger += t.origin
	at := time.Now().Add(-t.age(trigger))
	t.update(func(y *tally) { y.syncedTrigger, y.syncedAt = trigger, at })
}

func (t *take) openFile() (err error) {
	disk := t.recorder.disk
	if err := disk.prepare(); err != nil {
		return err
	}
	if t.folder == "" {
		if t.folder, err = disk.newFolder(t.header.Start, t.label); err != nil {
			return err
		}
		t.update(func(y *tally) { y.name = t.folder })
		t.log.Info("recording", zap.String("folder", disk.path(t.folder)))
	}
	if t.file, err = createSegment(disk.path(t.folder, segment.Name(t.segments+1)), t.header, t.synced); err == nil {
		t.segments++
	}
	return err
}

// closeFile ends the segment. What it could not sync stays in the backlog, for the next.
func (t *take) closeFile() error {
	if t.file == nil {
		return nil
	}
	err := cmp.Or(t.file.close(), t.release())
	for _, batch := range t.backlog[:t.file.unsynced] {
		t.update(func(y *tally) { y.written -= uint64(len(batch.Frames)) })
	}
	t.file = nil
	return err
}

// finish ends the recording before frame seq.
func (t *take) finish(seq uint64, trigger time.Duration) {
	t.batch.SkipTo(seq, trigger-t.origin, daq.Overrun)
	t.retry = time.Time{}
	t.flush()
	err := cmp.Or(t.snapshot().failure, t.closeFile())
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
