package recorder

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
)

// A disk that fails is tried again soon, and less often if it takes a segment only to fail it.
const retryPeriod, retryAfterSegment = 500 * time.Millisecond, 2 * time.Second

// save writes the backlog, unless the disk has just failed.
func (t *take) save() {
	if t.file == nil && time.Now().Before(t.retry) {
		return
	}
	err := t.writeBacklog()
	if err == nil {
		return
	}
	if t.retry = time.Now().Add(retryPeriod); t.file != nil && t.snapshot().failure != nil {
		t.retry = time.Now().Add(retryAfterSegment)
	}
	_ = t.closeFile() // the first error is the one to tell
	if t.snapshot().failure == nil {
		t.log.Error("recording has stopped, and will resume when the disk is back", zap.Error(err))
		seq, trigger := t.recorder.now()
		t.note(recording.Event{Kind: segment.DiskError, Seq: seq, Trigger: trigger, Text: err.Error()})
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
		if err := t.recorder.disk.check(reserveBytes); err != nil {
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
	if synced > 0 && err == nil && t.snapshot().failure != nil {
		t.log.Info("recording has resumed", zap.String("segment", t.file.path))
		t.update(func(y *tally) { y.failure = nil })
	}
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
	if t.file, err = createSegment(disk.path(t.folder, segment.Name(t.segments+1)), t.header, t.synced); err == nil || errors.Is(err, fs.ErrExist) {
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
