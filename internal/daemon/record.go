package daemon

import (
	"cmp"
	"time"

	"github.com/ommatid/ommatid/internal/live"
	"github.com/ommatid/ommatid/internal/panel"
	"github.com/ommatid/ommatid/internal/recorder"
	"github.com/ommatid/ommatid/internal/rig"
	"github.com/ommatid/ommatid/internal/sampler"
)

// defaultRecordDir takes the recordings started from the page or the button, if no folder is set.
const defaultRecordDir = "recordings"

// openRecorder comes before the first frame, so that a recording wanted at once misses none.
func (d *daemon) openRecorder(ring *sampler.SharedRing, dir string) error {
	d.recordDir = cmp.Or(dir, d.config.Record.Dir, defaultRecordDir)
	d.recorder = recorder.New(recorder.Options{
		Dir:          d.recordDir,
		RequireMount: d.config.Record.RequireMount,
		Header:       d.feed.header,
		Cursor:       ring.Reader(sampler.RecorderReader),
		Newest:       ring.Last,
		Log:          d.log,
	})
	// Someone who asks on the command line is there to be told no. At boot
	// nobody is, and the recorder keeps trying until the disk turns up.
	if dir != "" {
		if err := d.recorder.Check(); err != nil {
			return err
		}
	} else if !d.config.Record.AtBoot {
		return nil
	}
	return d.recorder.Start("", time.Time{})
}

// isRecording is also true while the disk is in trouble.
func isRecording(r *recorder.Recorder) bool {
	state := r.Status().State
	return state != recorder.Idle && state != recorder.Saving
}

// openPanel returns the button and indicator that a real rig's config names.
func (d *daemon) openPanel() (p panel.Panel, err error) {
	p = panel.Panel{Recorder: &panelRecorder{Recorder: d.recorder}, Log: d.log}
	pins := d.config.Panel
	if d.about.Mode == live.Rig && pins.Button != "" {
		p.Button, err = rig.OpenPin(pins.Button)
	}
	if d.about.Mode == live.Rig && pins.LED != "" && err == nil {
		p.LED, err = rig.OpenPin(pins.LED)
	}
	return p, err
}

// panelRecorder is the recorder as one button works it.
type panelRecorder struct {
	*recorder.Recorder
	saved uint64
}

func (p *panelRecorder) Recording() bool { return isRecording(p.Recorder) }

func (p *panelRecorder) Start() error { return p.Recorder.Start("", time.Time{}) }

func (p *panelRecorder) Mark() error { return p.Recorder.Mark("button") }

// Saved follows the frames written only while syncs keep up with them.
func (p *panelRecorder) Saved() uint64 {
	if status := p.Status(); status.State == recorder.Recording && status.SyncAgeS < 1 {
		p.saved = status.Frames
	}
	return p.saved
}
