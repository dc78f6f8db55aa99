package recorder

import (
	"time"

	"go.uber.org/zap"
)

// State is what the recorder is doing.
type State string

// The states.
const (
	Idle      State = "idle"
	Recording State = "recording"
	// Stalled is recording while the disk does not answer. The ring holds the frames meanwhile.
	Stalled State = "stalled"
	// Stopped is a recording that the disk has stopped. It resumes by itself when the disk is back.
	Stopped State = "stopped"
	// Saving follows Stop, until the last frame is on disk.
	Saving State = "saving"
)

// States lists every state.
var States = []State{Idle, Recording, Stalled, Stopped, Saving}

const (
	stallAfter     = 2 * time.Second
	lowDiskMinutes = 15
	// typicalFrameBytes stands in until a recording has shown its own.
	typicalFrameBytes = 170
)

// Status is the state of the recorder, and of its running or last recording.
type Status struct {
	State State `json:"state"`
	// Reason says what is wrong: with a recording that is stalled or stopped, with the end of the last one, or with the folder.
	Reason string `json:"reason,omitempty"`
	// Name is the recording's folder, once it has one.
	Name string `json:"name,omitempty"`
	// Frames are written, and Lost are declared lost. When it ends, they add up to the recording's length.
	Frames uint64 `json:"frames"`
	Lost   uint64 `json:"lost"`
	Bytes  int64  `json:"bytes"`
	// SyncAgeS is the age of the newest synced frame: what a power cut would lose now. It is 0 when idle.
	SyncAgeS float64 `json:"sync_age_s"`

	// DiskKnown is false, and the rest zero, if the folder's disk is missing.
	DiskKnown   bool    `json:"disk_known"`
	FreeBytes   uint64  `json:"free_bytes"`
	MinutesLeft float64 `json:"minutes_left"`
	LowDisk     bool    `json:"low_disk"`
}

// space is the last measurement of the disk.
type space struct {
	at   time.Time
	free uint64
	err  error
}

// Status never touches the disk.
func (r *Recorder) Status() Status {
	r.mu.Lock()
	latest, running, space := r.latest, r.running, r.space
	r.mu.Unlock()

	status := Status{State: Idle}
	if space.err != nil {
		status.Reason = space.err.Error()
	}
	if latest != nil {
		_, now := r.now()
		status.describe(latest.snapshot(), running, now)
	}
	if status.DiskKnown = !space.at.IsZero() && space.err == nil; status.DiskKnown {
		frameBytes := float64(typicalFrameBytes)
		if float64(status.Frames) > 5*r.options.Header.Layout.RateHz {
			frameBytes = float64(status.Bytes) / float64(status.Frames)
		}
		status.FreeBytes = space.free
		status.MinutesLeft = max(0, float64(space.free)-reserveBytes) / frameBytes / r.options.Header.Layout.RateHz / 60
		status.LowDisk = status.MinutesLeft < lowDiskMinutes
	}
	return status
}

func (s *Status) describe(y tally, running bool, now time.Duration) {
	s.Name, s.Frames, s.Lost, s.Bytes = y.name, y.written, y.lost, y.bytes
	if y.failure != nil {
		s.Reason = y.failure.Error()
	}
	if y.finished {
		return
	}
	s.SyncAgeS = time.Since(y.syncedAt).Seconds()
	switch {
	case !running:
		s.State = Saving
	case y.failure != nil:
		s.State = Stopped
	case now-y.syncedTrigger > stallAfter && s.SyncAgeS > stallAfter.Seconds():
		s.State, s.Reason = Stalled, "the disk is not answering"
	default:
		s.State = Recording
	}
}

// measureSpace looks at the disk about once a second, and warns when it runs low.
func (r *Recorder) measureSpace() {
	if time.Since(r.space.at) < time.Second {
		return
	}
	free, err := r.disk.free()
	r.mu.Lock()
	r.space = space{time.Now(), free, err}
	r.mu.Unlock()

	status := r.Status()
	if status.LowDisk && !r.warned {
		r.options.Log.Warn("the disk is nearly full", zap.String("folder", r.options.Dir), zap.Int("minutes_left", int(status.MinutesLeft)))
	}
	r.warned = status.LowDisk
}
