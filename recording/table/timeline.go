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
	// tick is what the times of a steady clock were rounded to, and 0 if they were not.
	tick     time.Duration
	float32s bool

	started bool
	seq     uint64
	// stated is the latest row's time as the table has it, and trigger that time with its rounding undone.
	stated, trigger time.Duration
	counter         frameCounter
}

// advance moves on to a row, which the others follow.
func (t *timeline) advance(r *row, following *rowQueue) error {
	if t.unit == 0 {
		if t.started {
			t.seq++
		}
		t.started, t.trigger = true, t.periods(float64(t.seq))
		return nil
	}
	stated, err := t.timeOf(r)
	if err != nil {
		return err
	}
	if !t.started {
		t.started, t.stated, t.trigger = true, stated, stated
		return nil
	}
	if err := checkOrder(t.stated, stated); err != nil {
		return err
	}
	var frames float64
	if step, tick := (stated-t.stated).Seconds()*t.rateHz, t.tick.Seconds()*t.rateHz; tick > 0.5 {
		frames = t.counter.roundedSpan(step, tick)
	} else {
		frames = t.counter.span(step, following.len(), func(i int) float64 {
			return (following.at(i).cells[timeSlot] - r.cells[timeSlot]) * t.unit.Seconds() * t.rateHz
		})
	}
	// The clock keeps a steady pace for as long as the rounding allows.
	slack := t.tick
	if t.float32s {
		slack = max(slack, stated.Abs()>>23)
	}
	steady := min(max(t.trigger+t.periods(frames), stated-slack), stated+slack)
	t.seq, t.stated, t.trigger = t.seq+uint64(frames), stated, max(steady, t.trigger+1)
	return nil
}

func (t *timeline) periods(n float64) time.Duration {
	return time.Duration(math.Round(n * 1e9 / t.rateHz))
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

// roundedSpan is span for a steady clock with a coarse tick, whose rows only seem late, and by less than that.
func (c *frameCounter) roundedSpan(step, tick float64) float64 {
	step += c.late
	frames := max(1, math.Floor(step+(1-tick)/2))
	c.late = min(max(step-frames, 0), tick)
	return frames
}
