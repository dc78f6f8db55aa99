package rig

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/emulator"
)

// InjectHelp describes the text of an Injection, for a flag's help.
const InjectHelp = "KIND[:TARGET][@START[+LENGTH]], such as unplug:adc3@2s+1s. " +
	"Of a chip: unplug, unplug-low, power, reset, crc, repeat, nack, slow. Of a channel: clip, dead. Of the rig: cap, flicker, shake."

// Injection is a fault for an emulated rig to suffer. It is made from text: see InjectHelp.
type Injection struct {
	kind, target  string
	start, length time.Duration // a length of zero is for ever
}

var chipTroubles = map[string]emulator.Trouble{
	"unplug": emulator.StuckHigh, "unplug-low": emulator.StuckLow, "reset": emulator.BrownOut,
	"power": emulator.StuckHigh | emulator.ColdStart,
	"crc":   emulator.BitErrors, "repeat": emulator.Frozen, "nack": emulator.NoAck, "slow": emulator.HalfSpeed,
}

var (
	channelFaults = []string{"clip", "dead"}
	rigFaults     = []string{"cap", "flicker", "shake"}
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (in *Injection) UnmarshalText(text []byte) (err error) {
	*in = Injection{}
	what, when, timed := strings.Cut(string(text), "@")
	in.kind, in.target, _ = strings.Cut(what, ":")
	kinds := slices.Concat(slices.Sorted(maps.Keys(chipTroubles)), channelFaults, rigFaults)
	switch wholeRig := slices.Contains(rigFaults, in.kind); {
	case !slices.Contains(kinds, in.kind):
		return fmt.Errorf("%q is not a fault: use one of %s", in.kind, strings.Join(kinds, ", "))
	case wholeRig && in.target != "":
		return fmt.Errorf("%s affects the whole rig, and takes no target", in.kind)
	case !wholeRig && in.target == "":
		return fmt.Errorf("%s needs a target, as in unplug:adc3 or clip:pd30", in.kind)
	case !timed:
		return nil
	}
	start, length, ends := strings.Cut(when, "+")
	if in.start, err = time.ParseDuration(start); err == nil && ends {
		in.length, err = time.ParseDuration(length)
	}
	if err != nil || in.start < 0 || ends && in.length <= 0 {
		return fmt.Errorf("%q is not a start such as 2s, or a start and length such as 2s+500ms", when)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (in Injection) MarshalText() ([]byte, error) { return []byte(in.String()), nil }

func (in Injection) String() string {
	text := strings.TrimSuffix(in.kind+":"+in.target, ":")
	if in.start > 0 || in.length > 0 {
		text += "@" + in.start.String()
	}
	if in.length > 0 {
		text += "+" + in.length.String()
	}
	return text
}

func (in Injection) activeAt(t time.Duration) bool {
	return t >= in.start && (in.length == 0 || t-in.start < in.length)
}

func (e *emulation) inject(in Injection, cfg *config.Config, sockets []*emulator.Socket) error {
	trouble, ofChip := chipTroubles[in.kind]
	if !ofChip {
		return e.sensors.inject(in)
	}
	names := cfg.Layout().Chips
	target := slices.Index(names, in.target)
	if target < 0 {
		return fmt.Errorf("the rig's chips are %s", strings.Join(names, ", "))
	}
	chip := &cfg.Chips[target]
	if checksummed := chip.Type == config.ADS131M08 || chip.CRC != nil && *chip.CRC; trouble == emulator.BitErrors && !checksummed {
		return fmt.Errorf("%s sends no checksum", chip.Name)
	}
	for i, other := range cfg.Chips {
		if i == target || trouble == emulator.HalfSpeed && other.Port.SharesBus(chip.Port) {
			e.Inject(emulator.Fault{Trouble: trouble, Chip: sockets[i], At: in.start, For: in.length})
		}
	}
	return nil
}

func (s *sensors) inject(in Injection) (err error) {
	fault := sensorFault{Injection: in}
	if in.target != "" {
		switch fault.channel, err = config.ParseChannel(in.target); {
		case err != nil:
			return err
		case s.config.Layout().Channels[fault.channel].Absent:
			return errors.New("the rig does not have that channel")
		case in.kind == "dead" && fault.channel >= daq.FirstGyro:
			return errors.New("only a photodiode can be dead")
		}
	}
	s.faults = append(s.faults, fault)
	return nil
}
