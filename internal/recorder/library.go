package recorder

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/ommatid/ommatid/internal/info"
	"github.com/ommatid/ommatid/internal/outfile"
	"github.com/ommatid/ommatid/recording"
	"github.com/ommatid/ommatid/recording/segment"
)

// Entry is a recording in the recorder's folder.
type Entry struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
	// Active is true of the recording that is being written.
	Active bool `json:"active"`

	// The rest is zero until the recording has ended and been read through.
	Verdict   info.Verdict `json:"verdict,omitempty"`
	Reasons   []string     `json:"reasons,omitempty"`
	Start     time.Time    `json:"start,omitzero"`
	DurationS float64      `json:"duration_s"`
	Frames    uint64       `json:"frames"`
	Lost      uint64       `json:"lost"`
	Simulated bool         `json:"simulated"`
}

const (
	// entryFile keeps a recording's Entry beside its segments, so that it is read through only once.
	entryFile = ".verdict.json"
	// patience is how long List waits for the disk before it gives what it last saw.
	patience = 300 * time.Millisecond
)

// library lists the recordings in the background.
type library struct {
	dir string

	mu      sync.Mutex
	entries []Entry
	listing chan struct{} // closed when the listing under way is done
	judging bool
	judged  map[string]Entry // for a disk that cannot take an entryFile
}

// List returns the recordings in the folder, newest first. Verdicts that are
// not yet known are worked out in the background, for a later call.
func (r *Recorder) List() []Entry {
	l := r.library
	l.mu.Lock()
	if l.listing == nil {
		l.listing = make(chan struct{})
		go l.list(r.Status)
	}
	listing := l.listing
	l.mu.Unlock()

	select {
	case <-listing:
	case <-time.After(patience):
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.entries)
}

func (l *library) list(status func() Status) {
	folders, _ := os.ReadDir(l.dir) // a missing disk holds no recordings, and Status says why
	now := status()
	var entries, unjudged []Entry
	for _, folder := range slices.Backward(folders) {
		files, _ := segment.List(filepath.Join(l.dir, folder.Name()))
		if len(files) == 0 {
			continue
		}
		entry := Entry{Name: folder.Name(), Active: now.State != Idle && folder.Name() == now.Name}
		for _, file := range files {
			entry.Bytes += file.Bytes
		}
		if known, ok := l.recall(entry); ok && !entry.Active {
			entry = known
		} else if !entry.Active {
			unjudged = append(unjudged, entry)
		}
		entries = append(entries, entry)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if len(unjudged) > 0 && !l.judging {
		l.judging = true
		go l.judge(unjudged)
	}
	close(l.listing)
	l.entries, l.listing = entries, nil
}

// recall returns what is known of a recording, unless it has changed since.
func (l *library) recall(entry Entry) (Entry, bool) {
	l.mu.Lock()
	known := l.judged[entry.Name]
	l.mu.Unlock()
	if known.Bytes != entry.Bytes {
		text, err := os.ReadFile(filepath.Join(l.dir, entry.Name, entryFile))
		if err != nil || json.Unmarshal(text, &known) != nil {
			return entry, false
		}
	}
	known.Name = entry.Name
	return known, known.Bytes == entry.Bytes && known.Verdict != ""
}

func (l *library) judge(entries []Entry) {
	for i, entry := range entries {
		folder := filepath.Join(l.dir, entry.Name)
		if s, err := describe(folder); err != nil {
			entry.Verdict, entry.Reasons = info.NotUsable, []string{err.Error()}
		} else {
			entry.Verdict, entry.Reasons, entry.Start, entry.Simulated = s.Verdict, s.Reasons, s.Start, s.Simulated
			entry.DurationS, entry.Frames, entry.Lost = s.DurationS, s.Frames, s.Lost
			// Without the file, the only cost is another reading after the next boot.
			_ = outfile.Write(filepath.Join(folder, entryFile), func(w io.Writer) error { return json.NewEncoder(w).Encode(entry) })
		}
		l.mu.Lock()
		l.judged[entry.Name], l.judging = entry, i < len(entries)-1
		l.mu.Unlock()
	}
}

func describe(folder string) (*info.Summary, error) {
	reader, err := recording.Open(folder, recording.Options{})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return info.Describe(reader)
}
