package config

import (
	"fmt"
	"strings"
	"time"

	"github.com/ommatid/ommatid/daq"
)

// Schedule returns the plan of the rig's scan.
func (c *Config) Schedule() daq.Schedule {
	var specs []daq.Spec
	for _, chip := range c.Chips {
		specs = append(specs, chip.Spec)
	}
	return daq.NewSchedule(specs)
}

// Layout says what the rig's counts mean. A channel that no chip feeds is absent.
func (c *Config) Layout() *daq.Layout {
	layout := &daq.Layout{RateHz: c.RateHz}
	for i := range layout.Channels {
		layout.Channels[i].Absent = true
	}
	schedule := c.Schedule()
	for i, chip := range c.Chips {
		layout.Chips = append(layout.Chips, chip.Name)
		for input, wire := range chip.Wires {
			if wire.Channel == daq.Unwired {
				continue
			}
			channel := chip.Spec.Inputs[input]
			if chip.Spec.FreeRunning {
				channel.DelayUs -= daq.Microseconds(schedule.Start[i])
			}
			if g := c.AnalogGyro; wire.Channel >= daq.FirstGyro && !chip.Type.IsGyro() {
				channel.Scale, channel.Offset = channel.Scale/g.VoltsPerDPS, (channel.Offset-g.ZeroV)/g.VoltsPerDPS
				channel.DelayUs += 1000 * g.DelayMs
			}
			if wire.Reversed {
				channel.Scale, channel.Offset = -channel.Scale, 0-channel.Offset
			}
			layout.Channels[wire.Channel] = channel
		}
	}
	return layout
}

// CheckBusTime refuses a rig whose scan cannot fit in a frame on real buses.
// Emulated buses take no time, so Parse leaves this to whoever opens real ones.
func (c *Config) CheckBusTime() error {
	schedule := c.Schedule()
	if schedule.Length <= c.Period() {
		return nil
	}
	terms := []string{fmt.Sprintf("conversion %d", us(schedule.Waiting))}
	for _, i := range schedule.Order {
		terms = append(terms, fmt.Sprintf("%s %d", c.Chips[i].Name, us(c.Chips[i].Spec.Budget())))
	}
	return fmt.Errorf("bus time: %s = %d us, but a frame at rate_hz %v lasts %d us; raise speed_hz, or lower rate_hz or oversampling",
		strings.Join(terms, " + "), us(schedule.Length), c.RateHz, us(c.Period()))
}

func us(d time.Duration) int64 { return d.Round(time.Microsecond).Microseconds() }
