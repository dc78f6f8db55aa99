package calibrate

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/internal/calibrate/wired"
	"github.com/ommatid/ommatid/pipeline"
)

// Axes is how the gyro is mounted.
type Axes struct {
	Mounting gyro.Mounting `json:"gyro_mounting"`
}

const (
	// A turn must reach minTurnDeg, and be minTurnLead times as large on one channel as on any other.
	minTurnDeg  = 15.0
	minTurnLead = 2.0
)

// meanRates returns each gyro channel's mean reading, which is its bias if the rig is held still.
func meanRates(ctx context.Context, source pipeline.Source) (gyro.Rates, error) {
	var axes [gyro.Axes]moments
	for o, err := range wired.Observations(ctx, source) {
		if err != nil {
			return gyro.Rates{}, err
		}
		for axis, rate := range o.Gyro.Rates {
			if o.Gyro.Valid[axis] {
				axes[axis].add(rate)
			}
		}
	}
	var means gyro.Rates
	for axis, m := range axes {
		if m.count == 0 {
			return means, errors.New("it needs all three gyro axes, and the rig lacks some or all of them")
		}
		if m.sd() > minTurnDeg {
			return means, errors.New("the rig moved while it should have been still")
		}
		means[axis] = m.mean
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
	if next := median(sizes); sizes[channel] < minTurnLead*next {
		return gyro.Source{}, fmt.Errorf("the rig turned %.0f deg about one axis and %.0f about another; turn it about one alone", sizes[channel], next)
	}
	return gyro.Source{Channel: gyro.Axis(channel), Reversed: furthest[channel] < 0}, nil
}

// Set implements Finding.
func (a *Axes) Set() calibration.Set {
	return calibration.Set{Gyro: gyro.Calibration{Mounting: &a.Mounting}}
}

// Summary implements Finding.
func (a *Axes) Summary() string { return mountingLine(a.Mounting) }

func mountingLine(m gyro.Mounting) string {
	return "Gyro mounting (the channels that give yaw, pitch and roll): " + wired.MountingName(m)
}
