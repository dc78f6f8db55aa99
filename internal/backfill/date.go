package backfill

import (
	"errors"
	"fmt"
	"time"

	"github.com/ommatid/ommatid/pipeline"
	"github.com/ommatid/ommatid/recording"
)

// ErrNoDate is wrapped by the error for an input whose date is missing or in doubt.
var ErrNoDate = errors.New("its date is not known")

// harmlessStep is a correction of the clock that would not hide a walk on a dashboard.
const harmlessStep = time.Minute

// Input is a recording.Reader.
type Input interface {
	pipeline.Source
	Header() *recording.Header
	Events() []recording.Event
}

// Date reads a recording to its end, and returns the time of its first frame.
func Date(in Input) (time.Time, error) {
	start := in.Header().Start
	if start.IsZero() {
		return start, ErrNoDate
	}
	first := true
	for sample, err := range pipeline.Samples(in) {
		if err != nil {
			return time.Time{}, err
		} else if first {
			start, first = start.Add(sample.Trigger), false
		}
	}

	// A step shows that the board's clock was wrong. The date is right all the same if it came from a phone.
	var step time.Duration
	for _, event := range in.Events() {
		step += event.Step
	}
	if step.Abs() > harmlessStep {
		return time.Time{}, fmt.Errorf("%w: it says %s, but the rig's clock was then corrected, which would make that %s",
			ErrNoDate, start.Format(time.RFC3339), start.Add(step).Format(time.RFC3339))
	}
	return start, nil
}
