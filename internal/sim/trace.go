package sim

import (
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/interp"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/pipeline"
	"github.com/ommatid/ommatid/recording"
)

// Limits on a motion file, which is held in memory. The rows are over an hour's at 1 kHz.
const (
	maxTraceRows = 4_000_000
	maxTraceDPS  = 10_000
)

// trace is a recorded hand.
type trace struct {
	axes   [gyro.Axes]interp.Predictor
	length time.Duration
	damage []string
}

// loadTrace reads the gyro's rates from a table or a recording. An absent axis stays still.
func loadTrace(path string) (*trace, error) {
	reader, err := recording.Open(path, recording.Options{Table: recording.TableOptions{GyroOnly: true}})
	if err != nil {
		return nil, err
	}
	defer reader.Close()

	var seconds, rates [gyro.Axes][]float64
	var first, last time.Duration
	rows := 0
	for o, err := range pipeline.Observations(reader) {
		if err != nil {
			return nil, err
		}
		if rows++; rows == 1 {
			first = o.Trigger
		} else if rows > maxTraceRows {
			return nil, fmt.Errorf("%s: a motion file may have at most %d rows", path, maxTraceRows)
		} else if o.Trigger <= last {
			continue
		}
		last = o.Trigger
		for axis, rate := range o.Gyro.Rates {
			if math.Abs(rate) > maxTraceDPS {
				return nil, fmt.Errorf("%s: at %g s the %v rate is %g deg/s, beyond the limit of %d", path, last.Seconds(), gyro.Axis(axis), rate, maxTraceDPS)
			}
			if o.Gyro.Valid[axis] {
				seconds[axis], rates[axis] = append(seconds[axis], (last-first).Seconds()), append(rates[axis], rate)
			}
		}
	}
	if max(len(rates[gyro.Yaw]), len(rates[gyro.Pitch]), len(rates[gyro.Roll])) < 3 {
		return nil, fmt.Errorf("%s: a motion file needs at least three rows of t_s, yaw_dps, pitch_dps and roll_dps", path)
	}
	t := &trace{length: last - first, damage: reader.Damage()}
	for axis := range t.axes {
		t.axes[axis] = interp.Constant(0)
		if len(rates[axis]) >= 3 {
			// Akima's spline is smooth, and does not ring across a gap.
			spline := new(interp.AkimaSpline)
			if err := spline.Fit(seconds[axis], rates[axis]); err != nil {
				return nil, err
			}
			t.axes[axis] = spline
		}
	}
	return t, nil
}

// rates plays the trace forward and backward in turn, so that it never runs out or jumps.
func (r *trace) rates(t time.Duration) (rates gyro.Rates) {
	t %= 2 * r.length
	seconds := min(t, 2*r.length-t).Seconds()
	for axis := range rates {
		rates[axis] = r.axes[axis].Predict(seconds)
	}
	return rates
}
