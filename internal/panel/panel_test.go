package panel

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/gpio/gpiotest"
)

// desk is a running panel, and a recorder that notes what it is asked to do.
type desk struct {
	button, led gpiotest.Pin
	logs        *observer.ObservedLogs
	saved       atomic.Uint64
	recording   atomic.Bool
	diskMissing atomic.Bool

	mu      sync.Mutex
	actions []string
}

func (d *desk) Recording() bool { return d.recording.Load() }
func (d *desk) Saved() uint64   { return d.saved.Load() }
func (d *desk) Start() error    { return d.note("start", true) }
func (d *desk) Stop() error     { return d.note("stop", false) }
func (d *desk) Mark() error     { return d.note("mark", true) }

func (d *desk) note(action string, recording bool) error {
	if d.diskMissing.Load() {
		return errors.New("no disk")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.actions = append(d.actions, action)
	d.recording.Store(recording)
	return nil
}

// keep holds the button down, or leaves it up, for a time.
func (d *desk) keep(down bool, length time.Duration) {
	_ = d.button.Out(gpio.Level(!down))
	time.Sleep(length)
}

// push presses the button for a time, with a contact that bounces both ways.
func (d *desk) push(length time.Duration) {
	for _, down := range []bool{true, false} {
		for range 3 {
			d.keep(down, 11*time.Millisecond)
			d.keep(!down, 11*time.Millisecond)
		}
		d.keep(down, length)
	}
}

// ticks counts the flashes in a time, during which the disk takes data or not.
func (d *desk) ticks(length time.Duration, saving bool) (n int) {
	for was, end := gpio.Low, time.Now().Add(length); time.Now().Before(end); time.Sleep(7 * time.Millisecond) {
		if saving {
			d.saved.Add(7)
		}
		is := d.led.Read()
		if is && !was {
			n++
		}
		was = is
	}
	return n
}

func withDesk(t *testing.T, use func(*testing.T, *desk), wantActions ...string) {
	synctest.Test(t, func(t *testing.T) {
		d := new(desk)
		core, logs := observer.New(zap.InfoLevel)
		d.logs = logs
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		done := make(chan error, 1)
		go func() { done <- Panel{Button: &d.button, LED: &d.led, Recorder: d, Log: zap.New(core)}.Run(ctx) }()
		synctest.Wait()
		use(t, d)
		cancel()
		if err := <-done; err != nil || d.led.Read() == gpio.High {
			t.Errorf("Run returned %v, with the light %v", err, d.led.Read())
		}
		if !slices.Equal(d.actions, wantActions) {
			t.Errorf("actions %v, want %v", d.actions, wantActions)
		}
	})
}

func TestPressStartsThenMarksAndHoldStops(t *testing.T) {
	withDesk(t, func(_ *testing.T, d *desk) {
		d.keep(false, time.Second)
		d.push(5 * time.Second) // a long first press must not stop what it started
		d.push(100 * time.Millisecond)
		d.push(15 * time.Millisecond) // a knock
		d.keep(false, time.Second)
		d.push(5 * time.Second)
	}, "start", "mark", "mark", "stop")
}

func TestButtonJammedFromTheStartDoesNothing(t *testing.T) {
	withDesk(t, func(_ *testing.T, d *desk) {
		d.recording.Store(true)
		d.keep(true, time.Minute)
	})
}

func TestFailedStartIsLoggedAndCanBeTriedAgain(t *testing.T) {
	withDesk(t, func(t *testing.T, d *desk) {
		d.diskMissing.Store(true)
		d.keep(false, time.Second)
		d.push(time.Second)
		d.diskMissing.Store(false)
		d.push(time.Second)
		if d.logs.Len() != 1 {
			t.Errorf("logged %v", d.logs.All())
		}
	}, "start")
}

func TestLightTicksOnlyWhileDataReachesTheDisk(t *testing.T) {
	withDesk(t, func(t *testing.T, d *desk) {
		d.recording.Store(true)
		before := d.ticks(5*time.Second, false)
		saving := d.ticks(9500*time.Millisecond, true)
		d.ticks(time.Second, false) // the last data earns one more
		stalled := d.ticks(5*time.Second, false)
		d.saved.Store(0)
		again := d.ticks(2020*time.Millisecond, true) // ends with the light on
		if before != 0 || saving != 10 || stalled != 0 || again < 2 {
			t.Errorf("%d ticks before, %d while saving, %d when stalled and %d in a new recording", before, saving, stalled, again)
		}
	})
}
