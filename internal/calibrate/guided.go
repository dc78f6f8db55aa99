package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/calibrate/raster"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/internal/sim"
)

// Dark guides the measurement of the offsets and the dark noise.
func (s *Session) Dark(ctx context.Context) (*Dark, error) {
	if err := s.arrange(ctx, "Cap the lens, and shade the fibres.", sim.Cap); err != nil {
		return nil, err
	}
	// The config says what to expect, so that an earlier measurement cannot stand in the way of a better one.
	return MeasureDark(ctx, wired.Under(s.capture(3*time.Second), s.config.Nominal()))
}

// Flat guides the measurement of the gains. The dark offsets should be known.
func (s *Session) Flat(ctx context.Context) (*Flat, error) {
	const instruction = "Take the cap off, and hold a diffuser against the lens, in steady light. Then roll the rig slowly about its line of sight."
	if err := s.arrange(ctx, instruction, sim.Diffuser); err != nil {
		return nil, err
	}
	return MeasureFlat(ctx, s.capture(5*time.Second))
}

// Still guides the measurement of the gyro's bias and noise.
func (s *Session) Still(ctx context.Context, duration time.Duration) (*Still, error) {
	if err := s.arrange(ctx, "Stand the rig on something firm, and leave it alone.", sim.Cap); err != nil {
		return nil, err
	}
	return MeasureStill(ctx, s.capture(duration))
}

// Axes guides three turns that show how the gyro is mounted.
func (s *Session) Axes(ctx context.Context) (*Axes, error) {
	if err := s.arrange(ctx, "Hold the rig level and still, with the lens pointing away from you.", sim.Cap); err != nil {
		return nil, err
	}
	bias, err := meanRates(ctx, s.capture(time.Second))
	if err != nil {
		return nil, err
	}
	a := new(Axes)
	for axis, turn := range [gyro.Axes]string{
		gyro.Yaw:   "turn it to the left",
		gyro.Pitch: "dip its nose",
		gyro.Roll:  "roll it, lifting its left side,",
	} {
		if err := s.arrange(ctx, "Hold the rig level. After the key press, "+turn+" by about 45 deg.", sim.Turn(gyro.Axis(axis))); err != nil {
			return nil, err
		}
		if a.Mounting[axis], err = turnedAbout(ctx, s.capture(3*time.Second), bias); err != nil {
			return nil, err
		}
	}
	if a.Set().Validate() != nil {
		return nil, errors.New("two of the turns were about the same axis; level the rig between them")
	}
	a.reconcile(s.Known)
	return a, nil
}

// Walk guides a minute of waving. The dark offsets and the gyro's mounting should have just been measured.
func (s *Session) Walk(ctx context.Context, duration time.Duration, mounting *gyro.Mounting) (*Walk, error) {
	const instruction = "Take the cap off, and face distant foliage or another scene with texture everywhere. Then wave the rig in loops and figures of eight, at changing speeds."
	if err := s.arrange(ctx, instruction, nil); err != nil {
		return nil, err
	}
	return MeasureWalk(ctx, s.capture(duration), mounting)
}

// LED guides the measurement of time response and noise, with an LED on the named GPIO line.
func (s *Session) LED(ctx context.Context, pinName string) (l *LED, err error) {
	pins := s.config.Pins
	if slices.Contains([]string{pins.Convst, pins.Reset, pins.PlainReset, pins.DRDY, pins.Sync, s.config.Panel.Button}, pinName) {
		return nil, fmt.Errorf("the config gives %s to a converter or the button; wire the LED to a spare line", pinName)
	}
	pin, err := s.rig.Pin(pinName)
	if err != nil {
		return nil, err
	}
	if err := pin.Out(gpio.Low); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, pin.Out(gpio.Low)) }()

	instruction := fmt.Sprintf("Take the cap off, and put a diffuser against the lens. Aim the LED on %s at it, and shade both from other light.", pinName)
	if err := s.arrange(ctx, instruction, s.bench.LED(func() bool { return pin.Read() == gpio.High })); err != nil {
		return nil, err
	}
	flickering := s.capture(8 * time.Second)
	drive := new(flicker)
	flickering.after = s.flicker(pin, drive)
	if l, err = measureResponse(ctx, flickering, drive); err != nil {
		return nil, err
	}
	if err := pin.Out(gpio.High); err != nil {
		return nil, err
	}
	return l, l.measureNoise(ctx, s.capture(4*time.Second))
}

// flicker returns a function that switches the LED at random after each frame, and notes its states in drive.
func (s *Session) flicker(pin gpio.PinOut, drive *flicker) func(*daq.Frame) error {
	random, state := rand.NewPCG(1, 2), uint64(0)
	return func(frame *daq.Frame) error {
		if drive.lit == nil {
			drive.first = frame.Seq
		}
		for uint64(len(drive.lit)) <= frame.Seq-drive.first { // the LED stayed as it was through any lost frames
			drive.lit = append(drive.lit, float64(state))
		}
		state = random.Uint64() & 1
		err := pin.Out(state == 1)
		drive.lateness.Add((s.clock.Now() - frame.Trigger).Seconds() * 1000)
		return err
	}
}

// Raster guides the measurement of the pixels' centres and widths. The page is a file that raster.WritePage made.
func (s *Session) Raster(ctx context.Context, page string) (*Raster, error) {
	instruction := fmt.Sprintf("Open %s in a browser, on any computer, and set the rig up as it says. After the key press, click Start there. It plays for %v.",
		page, raster.Length.Round(time.Second))
	if err := s.arrange(ctx, instruction, s.bench.Screen(demoFilm())); err != nil {
		return nil, err
	}
	const patience = 2 * time.Minute
	return MeasureRaster(ctx, s.capture(raster.Length+patience))
}

// demoFilm is the page's film, started after a while.
func demoFilm() func(time.Duration) sim.Picture {
	const wait = 3217 * time.Millisecond
	shots := raster.Film()
	return func(t time.Duration) sim.Picture {
		i := sort.Search(len(shots), func(i int) bool { return (t - wait).Milliseconds() < shots[i].UntilMs })
		switch {
		case t < wait || i == len(shots):
			return sim.Picture{}
		case shots[i].Dot != nil:
			return sim.Picture{Dot: *shots[i].Dot, DotDeg: raster.DotDeg}
		}
		return sim.Picture{White: shots[i].White}
	}
}
