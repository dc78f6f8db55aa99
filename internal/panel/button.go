package panel

import "time"

const (
	bounceTime = 30 * time.Millisecond
	holdTime   = 2 * time.Second
)

type gesture int

const (
	none  gesture = iota
	press         // reported as the button goes down, so that a marker is on time
	hold          // reported once, later in the same press
)

// debouncer turns a contact's levels into gestures. The zero value waits for a
// release first, so a button that is jammed down does nothing.
type debouncer struct {
	down    bool
	changed time.Time
	armed   gesture // the next one that can happen
}

func (d *debouncer) update(now time.Time, down bool) gesture {
	if down != d.down || d.changed.IsZero() {
		d.down, d.changed = down, now
	}
	switch steady := now.Sub(d.changed); {
	case steady < bounceTime:
	case !down:
		d.armed = press
	case d.armed == press:
		d.armed = hold
		return press
	case d.armed == hold && steady >= holdTime:
		d.armed = none
		return hold
	}
	return none
}
