package wired

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

// None stands for a pixel whose channel was not found, because it is dead.
const None = -1

// InOrder returns the channel map of a rig whose every fibre feeds its own channel.
func InOrder() []int {
	channels := make([]int, photodiode.Pixels)
	for pixel := range channels {
		channels[pixel] = pixel
	}
	return channels
}

// Complete returns a channel map in which the channels left over fill the pixels that have None:
// where they were expected, if that is possible, and otherwise in order.
func Complete(found, expected []int) []int {
	channels := slices.Clone(found)
	for pixel, channel := range expected {
		if channels[pixel] == None && !slices.Contains(channels, channel) {
			channels[pixel] = channel
		}
	}
	for channel := range channels {
		if !slices.Contains(channels, channel) {
			channels[slices.Index(channels, None)] = channel
		}
	}
	return channels
}

// MountingName writes the sources of yaw, pitch and roll, as in "+pitch,-yaw,+roll".
func MountingName(mounting gyro.Mounting) string {
	var names []string
	for _, source := range mounting {
		name, _ := source.MarshalText() // it cannot fail
		names = append(names, string(name))
	}
	return strings.Join(names, ",")
}

// ParseMounting reads what MountingName writes, in any letter case. A missing sign is a plus.
func ParseMounting(text string) (mounting gyro.Mounting, err error) {
	names := strings.Split(strings.ToLower(text), ",")
	if len(names) != gyro.Axes {
		return mounting, fmt.Errorf("%q is not three signed axes, such as +pitch,-yaw,+roll", text)
	}
	for axis, name := range names {
		if name = strings.TrimSpace(name); !strings.HasPrefix(name, "-") {
			name = "+" + strings.TrimPrefix(name, "+")
		}
		if err := mounting[axis].UnmarshalText([]byte(name)); err != nil {
			return mounting, err
		}
	}
	return mounting, gyro.Calibration{Mounting: &mounting}.Validate()
}
