// Package check tests a rig before a walk: go or no-go, with a remedy for each failure.
package check

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/rig"
	"github.com/ommatid/ommatid/internal/sim"
	"github.com/ommatid/ommatid/photodiode"
)

// Options say what to check.
type Options struct {
	Config *config.Config
	// Emulated, if it is set, stands in for the config's real buses.
	Emulated *rig.Rig
	// GoRealTime gives the process the sampler's priority, so that its timing is the sampler's.
	GoRealTime func() error
	Duration   time.Duration
}

// Wall returns a world in which the rig has been set down before an evenly lit wall.
func Wall() (sim.World, error) {
	walk, err := sim.New(sim.Options{})
	if err != nil {
		return nil, err
	}
	bench := sim.NewBench(walk)
	bench.Present(func(light *[photodiode.Pixels]float64, t time.Duration) gyro.Rates {
		sim.Diffuser(light, t)
		return gyro.Rates{}
	})
	return bench, nil
}

// Run makes every test that it can. Its only error is being interrupted.
func Run(ctx context.Context, o Options) (*Report, error) {
	report := &Report{Simulated: o.Emulated != nil}
	set, calibrationResult := judgeCalibration(o.Config, report.Simulated, time.Now())
	r, devices := open(o)
	report.add("devices", devices)

	var s *survey
	if r != nil {
		defer r.Close()
		s = newSurvey(o, set)
		if err := s.take(ctx, r); err != nil {
			return nil, err
		}
	}
	for _, test := range []struct {
		name  string
		judge func(*survey) Result
	}{
		{"chips", (*survey).judgeChips}, {"bus time", (*survey).judgeBus}, {"timing", (*survey).judgeTiming},
		{"light", (*survey).judgeLight}, {"pixels", (*survey).judgePixels}, {"flicker", (*survey).judgeFlicker},
		{"gyro", (*survey).judgeGyro},
	} {
		result := skip("the rig is not open")
		if s != nil {
			result = test.judge(s)
		}
		report.add(test.name, result)
	}
	disk := judgeDisk(o.Config)
	report.add("data disk", disk.mount)
	report.add("disk space", disk.space)
	report.add("disk speed", disk.speed)
	report.add("calibration", calibrationResult)
	return report, nil
}

// open returns no rig if it cannot be opened.
func open(o Options) (*rig.Rig, Result) {
	if o.Emulated != nil {
		return o.Emulated, found("emulated")
	}
	r, err := rig.OpenDegraded(o.Config)
	if err == nil {
		for _, name := range []string{o.Config.Panel.Button, o.Config.Panel.LED} {
			if name == "" {
				continue
			}
			if _, err := r.Pin(name); err != nil {
				return r, found("%v", err).fail("correct the name under [panel], without which the daemon will not start")
			}
		}
		return r, found("every bus and GPIO line is open, and no other copy has them")
	}
	remedy := "compare the config with the wiring, and with the bus budgets in docs/hardware.md"
	switch {
	case errors.Is(err, rig.ErrBusy):
		remedy = "if the other copy is the service: sudo systemctl stop ommatid"
	case errors.Is(err, fs.ErrPermission):
		remedy = "sudo usermod -aG spi,i2c,gpio $USER, and log in again"
	case errors.Is(err, fs.ErrNotExist):
		remedy = "add the bus's line to config.txt, and reboot"
	}
	return nil, found("%v", err).fail(remedy)
}
