package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/ommatid/ommatid/internal/recorder"
)

var (
	recordingState  = gauge("recording_state", "1 for the state that the recorder is in.", "state")
	recordingFrames = counter("recording_frames_total", "Frames written to the running or last recording.")
	recordingLost   = counter("recording_frames_lost_total", "Frames declared lost in the running or last recording.")
	syncAge         = gauge("recording_sync_age_seconds", "Age of the newest synced frame: what a power cut would lose. 0 when idle.")
	diskFree        = gauge("recording_disk_free_bytes", "Room on the recording disk. Absent if the disk is missing.")
	diskLeft        = gauge("recording_disk_left_seconds", "How long a recording could run in that room.")
	diskLow         = gauge("recording_disk_low", "Whether the disk is about to fill.")
)

// Recorder collects the state of the recorder.
func Recorder(r *recorder.Recorder) prometheus.Collector {
	return collector(func(s sink) {
		status := r.Status()
		for _, state := range recorder.States {
			s.flag(recordingState, status.State == state, string(state))
		}
		s.value(recordingFrames, float64(status.Frames))
		s.value(recordingLost, float64(status.Lost))
		s.value(syncAge, status.SyncAgeS)
		s.flag(diskLow, status.LowDisk)
		if status.DiskKnown {
			s.value(diskFree, float64(status.FreeBytes))
			s.value(diskLeft, status.MinutesLeft*60)
		}
	})
}
