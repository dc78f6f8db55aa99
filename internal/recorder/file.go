package recorder

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
)

// segmentFile is a segment being written. A goroutine syncs it after each batch,
// so that a slow sync does not hold the next batch back from the kernel, where
// it is safe from a crash of the program.
type segmentFile struct {
	path   string
	file   *os.File
	writer *segment.Writer
	size   int64 // of the whole messages
	// covered is the time that its frames span.
	covered time.Duration
	// unsynced counts the batches written that takeSynced has not returned.
	unsynced int

	kick   chan struct{}
	syncer sync.WaitGroup

	mu      sync.Mutex
	written int // batches that no sync has yet begun on
	newest  time.Duration
	synced  int
	err     error
}

// createSegment never opens a file that exists. It calls synced with the trigger time of each frame that becomes the newest on disk.
func createSegment(path string, header recording.Header, synced func(time.Duration)) (*segmentFile, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil { // a disk that comes back may be another
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	s := &segmentFile{path: path, file: file, kick: make(chan struct{}, 1)}
	if s.writer, err = segment.NewWriter(s, header); err != nil {
		file.Close()
		os.Remove(path)
		return nil, err
	}
	s.syncer.Go(func() { s.fail(s.syncLoop(synced)) })
	return s, nil
}

func (s *segmentFile) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = cmp.Or(s.err, err)
}

// Write appends a message, or else leaves no part of it, so that any Arrow reader still opens the file.
func (s *segmentFile) Write(message []byte) (int, error) {
	if _, err := s.file.Write(message); err != nil {
		_ = s.file.Truncate(s.size) // our own reader does without
		return 0, err
	}
	s.size += int64(len(message))
	return len(message), nil
}

func (s *segmentFile) write(batch *segment.Batch) error {
	if err := cmp.Or(s.writer.Write(batch), s.writer.Flush()); err != nil {
		return err
	}
	s.unsynced++
	s.mu.Lock()
	if s.written++; len(batch.Frames) > 0 {
		s.covered, s.newest = s.covered+segment.BatchSpan, batch.Frames[len(batch.Frames)-1].Trigger
	}
	s.mu.Unlock()
	select {
	case s.kick <- struct{}{}:
	default: // a sync is already due
	}
	return nil
}

// syncLoop stops when a sync fails, because the kernel may then call the next one a success.
func (s *segmentFile) syncLoop(synced func(time.Duration)) error {
	folder := filepath.Dir(s.path)
	if err := cmp.Or(syncDir(folder), syncDir(filepath.Dir(folder))); err != nil {
		return err
	}
	for open := true; open; {
		_, open = <-s.kick
		s.mu.Lock()
		batches, newest := s.written, s.newest
		s.written = 0
		s.mu.Unlock()
		if err := s.file.Sync(); err != nil {
			return err
		}
		s.mu.Lock()
		s.synced += batches
		s.mu.Unlock()
		if newest > 0 {
			synced(newest)
		}
		s.fail(s.checkPresent())
	}
	return nil
}

// checkPresent notices a file that was deleted or unmounted, to which writes go on succeeding.
func (s *segmentFile) checkPresent() error {
	open, err := s.file.Stat()
	if err != nil {
		return err
	}
	if named, err := os.Stat(s.path); err != nil || !os.SameFile(open, named) {
		return fmt.Errorf("%s has vanished", s.path)
	}
	return nil
}

// takeSynced returns how many more batches are on disk, and the first thing that went wrong.
func (s *segmentFile) takeSynced() (batches int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	batches, s.synced = s.synced, 0
	s.unsynced -= batches
	return batches, s.err
}

// close completes and syncs the segment. Errors of syncing are left to takeSynced.
func (s *segmentFile) close() error {
	err := s.writer.Close()
	close(s.kick)
	s.syncer.Wait()
	return cmp.Or(err, s.file.Close())
}
