// Package panel runs a rig's one button, and the LED or buzzer that ticks only
// while data reaches the disk, so that silence means trouble.
package panel

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"
	"periph.io/x/conn/v3/gpio"
)

// Recorder is what the panel controls and watches.
type Recorder interface {
	Recording() bool
	Start() error
	Stop() error
	Mark() error
	// Saved is a count, of frames or bytes, that grows only when data is safe on the disk.
	Saved() uint64
}

const (
	pollInterval = 10 * time.Millisecond
	tickInterval = time.Second
	tickLength   = 50 * time.Millisecond
)

// Panel is a button and an indicator. Either may be nil.
type Panel struct {
	// Button closes to ground. A press starts a recording or marks a running one; a hold stops it.
	Button   gpio.PinIn
	LED      gpio.PinOut
	Recorder Recorder
	Log      *zap.Logger
}

// Run works the panel until ctx ends, and leaves the indicator off. Its only
// error is a pin that cannot be set up: later trouble must not end a recording.
func (p Panel) Run(ctx context.Context) error {
	if err := p.setUp(); err != nil {
		return fmt.Errorf("panel: %w", err)
	}
	defer p.light(false)
	var (
		button debouncer
		beat   = heartbeat{saved: p.Recorder.Saved()}
		lit    bool
		marked bool // by the press now under way, which a hold may then follow
	)
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-poll.C:
		}
		now, gesture := time.Now(), none
		if p.Button != nil {
			gesture = button.update(now, p.Button.Read() == gpio.Low)
		}
		// An action may block on a failing disk, and must not leave the light on.
		if on := beat.update(now, p.Recorder.Saved()) && gesture == none; on != lit {
			lit = on
			p.light(on)
		}
		switch {
		case gesture == press && p.Recorder.Recording():
			marked = true
			p.act("mark", p.Recorder.Mark)
		case gesture == press:
			marked = false
			p.act("start", p.Recorder.Start)
		case gesture == hold && marked:
			p.act("stop", p.Recorder.Stop)
		}
	}
}

func (p Panel) setUp() (err error) {
	if p.Button != nil {
		err = p.Button.In(gpio.PullUp, gpio.NoEdge)
	}
	if p.LED != nil {
		err = errors.Join(err, p.LED.Out(gpio.Low))
	}
	return err
}

func (p Panel) light(on bool) {
	if p.LED != nil {
		_ = p.LED.Out(gpio.Level(on)) // a light that fails is silent, which already means trouble
	}
}

func (p Panel) act(name string, action func() error) {
	if err := action(); err != nil {
		p.Log.Error("the button's action failed", zap.String("action", name), zap.Error(err))
	}
}

// heartbeat gives one short tick a second, if more was saved since the last.
type heartbeat struct {
	saved uint64
	last  time.Time
}

func (h *heartbeat) update(now time.Time, saved uint64) (on bool) {
	if saved > h.saved && now.Sub(h.last) >= tickInterval {
		h.saved, h.last = saved, now
	}
	h.saved = min(h.saved, saved) // a new recording may count from zero
	return now.Sub(h.last) < tickLength
}
