package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/calibrate/walk"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/internal/stats"
	"github.com/ommatid/ommatid/photodiode"
	"github.com/ommatid/ommatid/pipeline"
)

// Axes is how the gyro is mounted.
type Axes struct {
	Mounting gyro.Mounting `json:"gyro_mounting"`
	// Channel is the wiring of an earlier walk, if the mounting shows that it was mirrored, put right.
	Channel []int `json:"channel,omitempty"`
	// Warning says if the mounting casts doubt on the wiring that was found before.
	Warning string `json:"warning,omitempty"`
}

const (
	// A turn must reach minTurnDeg, and be minTurnLead times as large on one channel as on any other.
	minTurnDeg  = 15.0
	minTurnLead = 2.0
)

// meanRates returns each gyro channel's mean reading, which is its bias if the rig is held still.
func meanRates(ctx context.Context, source pipeline.Source) (gyro.Rates, error) {
	var axes [gyro.Axes]stats.Moments
	for o, err := range wired.Observations(ctx, source) {
		if err != nil {
			return gyro.Rates{}, err
		}
		for axis, rate := range o.Gyro.Rates {
			if o.Gyro.Valid[axis] {
				axes[axis].Add(rate)
			}
		}
	}
	var means gyro.Rates
	for axis, m := range axes {
		if m.Count == 0 {
			return means, errors.New("it needs all three gyro axes, and the rig lacks some or all of them")
		}
		if m.SD() > minTurnDeg {
			return means, errors.New("the rig moved while it should have been still")
		}
		means[axis] = m.Mean
	}
	return means, nil
}

// turnedAbout returns the gyro channel that saw a turn. It judges by the furthest
// point reached, so the rig may be turned back afterwards.
func turnedAbout(ctx context.Context, source pipeline.Source, bias gyro.Rates) (gyro.Source, error) {
	var turned, furthest gyro.Rates
	var last uint64
	for o, err := range wired.Observations(ctx, source) {
		if err != nil {
			return gyro.Source{}, err
		}
		for axis, rate := range o.Gyro.Rates {
			if o.Gyro.Valid[axis] && last > 0 {
				turned[axis] += (rate - bias[axis]) * float64(o.Seq-last) / source.Layout().RateHz
			}
		}
		if last = o.Seq; floats.Norm(turned[:], 2) > floats.Norm(furthest[:], 2) {
			furthest = turned
		}
	}
	sizes := []float64{math.Abs(furthest[0]), math.Abs(furthest[1]), math.Abs(furthest[2])}
	channel := floats.MaxIdx(sizes)
	if sizes[channel] < minTurnDeg {
		return gyro.Source{}, fmt.Errorf("the rig turned only %.0f deg; turn it by about 45", sizes[channel])
	}
	if next := stats.Median(sizes); sizes[channel] < minTurnLead*next {
		return gyro.Source{}, fmt.Errorf("the rig turned %.0f deg about one axis and %.0f about another; turn it about one alone", sizes[channel], next)
	}
	return gyro.Source{Channel: gyro.Axis(channel), Reversed: furthest[channel] < 0}, nil
}

// reconcile deals with a mounting other than the one that the known wiring goes with. A
// wiring that rests on an assumed mounting is put right. Otherwise the gyro may have been moved.
func (a *Axes) reconcile(known calibration.Set) {
	before := *cmp.Or(known.Gyro.Mounting, &gyro.AsWired)
	if a.Mounting == before || len(known.Photodiodes.Channel) == 0 {
		return
	}
	if known.OrientationAssumed() {
		a.Channel = walk.Remount(known.Photodiodes.Channel, before, a.Mounting)
	}
	if a.Channel == nil {
		a.Warning = fmt.Sprintf("the file's wiring was saved with the mounting %s. Unless the gyro has been moved since, that map may be mirrored: "+
			"run `ommatid calibrate walk` again, with --mounting=%s for a recording or table.", wired.MountingName(before), wired.MountingName(a.Mounting))
	}
}

// Set implements Finding.
func (a *Axes) Set() calibration.Set {
	return calibration.Set{Photodiodes: photodiode.Calibration{Channel: a.Channel}, Gyro: gyro.Calibration{Mounting: &a.Mounting}}
}

// Summary implements Finding.
func (a *Axes) Summary() string {
	if a.Channel != nil {
		return mountingLine(a.Mounting) + "\nThe walk had assumed other signs, so its map was mirrored. It has been put right."
	}
	return mountingLine(a.Mounting) + warningLine(a.Warning)
}

func mountingLine(m gyro.Mounting) string {
	return "Gyro mounting (the channels that give yaw, pitch and roll): " + wired.MountingName(m)
}
