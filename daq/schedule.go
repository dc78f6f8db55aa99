package daq

import (
	"slices"
	"time"
)

// Schedule is the plan of one scan.
type Schedule struct {
	// Order lists the chips as they are read. Free-running ones go first: their
	// samples then lie closest to the trigger, and use the time of the conversion.
	Order []int
	// Start is when each chip's read begins, after the trigger.
	Start []time.Duration
	// Length is the time of the whole scan, of which Waiting is spent idle.
	Length, Waiting time.Duration
}

// NewSchedule plans the scan of a set of chips.
func NewSchedule(chips []Spec) Schedule {
	s := Schedule{Start: make([]time.Duration, len(chips))}
	for i := range chips {
		s.Order = append(s.Order, i)
	}
	readyAt := func(i int) time.Duration {
		if chips[i].FreeRunning {
			return -1
		}
		return chips[i].Conversion
	}
	slices.SortStableFunc(s.Order, func(a, b int) int { return int(readyAt(a) - readyAt(b)) })
	for _, i := range s.Order {
		s.Start[i] = max(s.Length, chips[i].Conversion)
		s.Waiting += s.Start[i] - s.Length
		s.Length = s.Start[i] + chips[i].Budget()
	}
	return s
}
