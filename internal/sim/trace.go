package sim

import (
	"encoding/csv"
	"fmt"
	"os"
	"strconv"
	"time"

	"gonum.org/v1/gonum/interp"

	"github.com/ommatid/ommatid/gyro"
)

// trace is a recorded hand.
type trace struct {
	axes   [gyro.Axes]interp.AkimaSpline
	length time.Duration
}

func loadTrace(path string) (*trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 4 || len(rows[0]) != 4 {
		return nil, fmt.Errorf("%s is not a table of t_s, yaw_dps, pitch_dps and roll_dps", path)
	}
	var columns [4][]float64
	for _, row := range rows[1:] {
		for i, cell := range row {
			value, err := strconv.ParseFloat(cell, 64)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			columns[i] = append(columns[i], value)
		}
	}
	t := &trace{length: time.Duration(columns[0][len(rows)-2] * float64(time.Second))}
	for axis := range t.axes {
		if err := t.axes[axis].Fit(columns[0], columns[1+axis]); err != nil {
			return nil, err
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
