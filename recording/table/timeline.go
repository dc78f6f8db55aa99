package table

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"
)

// witnessRows is how many rows after a long step must stay behind, for it to be a gap.
const witnessRows = 16

// timeline gives each row its trigger time and its frame number.
type timeline struct {
	rateHz float64
	// unit is that of the time column, and 0 if there is none.
	unit time.Duration

	started bool
	seq     uint64
	trigger time.Duration
	counter frameCounter
}

// advance moves on to a row, which the others follow.
func (t *timeline) advance(r *row, following *rowQueue) error {
	if t.unit == 0 {
		if t.started {
			t.seq++
		}
		t.started, t.trigger = true, time.Duration(math.Round(float64(t.seq)*1e9/t.rateHz))
		return nil
	}
	trigger, err := t.timeOf(r)
	if err != nil {
		return err
	}
	if t.started {
		if err := checkOrder(t.trigger, trigger); err != nil {
			return err
		}
		t.seq += uint64(t.counter.span((trigger-t.trigger).Seconds()*t.rateHz, following.len(), func(i int) float64 {
			return (following.at(i).cells[timeSlot] - r.cells[timeSlot]) * t.unit.Seconds() * t.rateHz
		}))
	}
	t.started, t.trigger = true, trigger
	return nil
}

func (t *timeline) timeOf(r *row) (time.Duration, error) {
	cell := r.cells[timeSlot]
	if math.IsNaN(cell) {
		return 0, errors.New("it has no time")
	}
	if math.Abs(cell)*float64(t.unit) > math.MaxInt64/2 {
		return 0, fmt.Errorf("the time %g is out of range; if it is not in seconds, give --time-unit", cell)
	}
	whole, fraction := math.Modf(cell)
	return time.Duration(whole)*t.unit + time.Duration(math.Round(fraction*float64(t.unit))), nil
}

func checkOrder(before, after time.Duration) error {
	if after == before {
		return fmt.Errorf("the time %s repeats; if the times were saved with too few digits, give --time-column=- and --rate", seconds(after))
	} else if after < before {
		return fmt.Errorf("time runs backwards, from %s to %s", seconds(before), seconds(after))
	}
	return nil
}

func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', -1, 64) + " s" }

// frameCounter tells lost frames from jitter: after a late row the others catch
// up, and after a gap they do not. It measures time in periods.
type frameCounter struct {
	// late is how far the latest row was behind the most punctual before it.
	late float64
}

// span returns the number of frames in the step to a row. So many rows follow
// that one, and ahead gives the time from it to each.
func (c *frameCounter) span(step float64, following int, ahead func(i int) float64) float64 {
	const memory = 0.9 // below 1, so that a drifting clock is not taken for lateness
	step += c.late
	least := step
	for i := 0; least >= 1.5 && i < min(following, witnessRows); i++ {
		if implied := step + ahead(i) - float64(i+1); implied < least { // not if it has no time
			least = implied
		}
	}
	frames := max(1, math.Round(least))
	c.late = memory * max(0, step-frames)
	return frames
}
