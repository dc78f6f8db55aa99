package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/floats"
)

// rateRows is how many rows the frame rate is found from.
const rateRows = 4000

// timeline gives each row its trigger time and its frame number.
type timeline struct {
	rateHz float64
	// unit is that of the time column, and 0 if there is none.
	unit time.Duration

	started bool
	seq     uint64
	trigger time.Duration
}

// advance moves on to the next row, whose time cell is given.
func (t *timeline) advance(cell float64) error {
	if t.unit == 0 {
		if t.started {
			t.seq++
		}
		t.started, t.trigger = true, time.Duration(math.Round(float64(t.seq)*1e9/t.rateHz))
		return nil
	}
	if math.IsNaN(cell) {
		return errors.New("it has no time")
	}
	if math.Abs(cell)*float64(t.unit) > math.MaxInt64/2 {
		return fmt.Errorf("the time %g is out of range; if it is not in seconds, give --time-unit", cell)
	}
	whole, fraction := math.Modf(cell)
	trigger := time.Duration(whole)*t.unit + time.Duration(math.Round(fraction*float64(t.unit)))
	if t.started {
		if trigger == t.trigger {
			return fmt.Errorf("the time %s repeats; if the times were saved with too few digits, give --time-column=- and --rate", seconds(trigger))
		} else if trigger < t.trigger {
			return fmt.Errorf("time runs backwards, from %s to %s", seconds(t.trigger), seconds(trigger))
		}
		t.seq += uint64(periods((trigger - t.trigger).Seconds(), 1/t.rateHz))
	}
	t.started, t.trigger = true, trigger
	return nil
}

func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', -1, 64) + " s" }

// periods returns the number of frames that a step in time spans.
func periods(step, period float64) float64 { return max(1, math.Round(step/period)) }

// findRate returns the frame rate that the rising steps between rows, in
// seconds, show: the roundest number that their jitter allows.
func findRate(steps []float64) float64 {
	// Times rounded to a few digits alternate between two steps, so the median alone would not do.
	sorted := slices.Sorted(slices.Values(steps))
	single, _ := slices.BinarySearch(sorted, 1.55*sorted[(len(steps)-1)/2])
	period := floats.Sum(sorted[:single]) / float64(single)

	var span, count, jitter float64
	runs := 1.0
	for _, step := range steps {
		if n := periods(step, period); n > 2 { // the length of a long gap is a guess
			runs++
		} else {
			span, count = span+step, count+n
			jitter = max(jitter, math.Abs(step-n*period))
		}
	}
	rate := count / span
	doubt := rate * (math.Sqrt(runs)*jitter/span + 1e-7)
	for digits := 1; ; digits++ {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(rate, 'e', digits-1, 64), 64)
		if math.Abs(rounded-rate) <= doubt {
			return rounded
		}
	}
}
