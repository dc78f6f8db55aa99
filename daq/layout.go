package daq

import "time"

// Layout says what the counts in a stream of frames mean.
type Layout struct {
	RateHz   float64           `json:"rate_hz"`
	Channels [Channels]Channel `json:"channels"`
	// Chips names the rig's chips. It is empty for data from another instrument.
	Chips []string `json:"chips,omitempty"`
}

// Channel describes one channel. Its value is count*Scale + Offset: volts for
// a photodiode, deg/s for a gyro axis.
type Channel struct {
	Scale  float64 `json:"scale"`
	Offset float64 `json:"offset"`
	// A count at or beyond a rail is clipped. Equal rails mean that none are known.
	MinCount int32 `json:"min_count"`
	MaxCount int32 `json:"max_count"`
	// DelayUs is how much older than the trigger the value is: filter delay less scan skew.
	DelayUs float64 `json:"delay_us"`
	Absent  bool    `json:"absent,omitempty"`
}

// Clipped reports whether a count lies on one of the channel's rails.
func (c *Channel) Clipped(count int32) bool {
	return (count <= c.MinCount || count >= c.MaxCount) && c.MinCount != c.MaxCount
}

// Period returns the nominal time between frames.
func (l *Layout) Period() time.Duration {
	return time.Duration(float64(time.Second)/l.RateHz + 0.5)
}

// HasGyro reports whether the stream measures at least the yaw rate.
func (l *Layout) HasGyro() bool { return !l.Channels[FirstGyro].Absent }

// Scale converts a frame's counts to physical units.
func (l *Layout) Scale(dst *Sample, f *Frame) {
	dst.Seq, dst.Trigger, dst.Bad = f.Seq, f.Trigger, f.Bad
	for i := range l.Channels {
		c := &l.Channels[i]
		dst.Values[i] = float64(f.Counts[i])*c.Scale + c.Offset
	}
}
