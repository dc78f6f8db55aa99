package daq

// Fault is what is wrong with a chip. It is a small number, not an error, so
// that it crosses the ring inside the frame that it spoiled.
type Fault uint8

// The faults that drivers tell apart.
const (
	Healthy   Fault = iota
	Unplugged       // the bus reads all zeros or all ones
	Reset           // the chip lost its settings
	Corrupt         // a checksum failed
	Stale           // the chip repeats its samples
	BusError        // the transfer failed or was not acknowledged
	SlowBus         // transfers take far longer than they should; the counts are still good
	WrongChip       // something answers, but not as this kind of chip would

	// Settling is a driver's word for a sound chip whose sample cannot be used
	// just now. The frame marks the channels bad, and never carries this value.
	Settling
)

// FaultKinds is the number of values that a frame can carry, Healthy included.
const FaultKinds = int(Settling)

var faultNames = [...]string{"healthy", "unplugged", "reset", "corrupt", "stale", "bus_error", "slow_bus", "wrong_chip", "settling"}

// String also takes a value from a damaged file, or from a later release.
func (f Fault) String() string {
	if int(f) >= len(faultNames) {
		return "unknown"
	}
	return faultNames[f]
}

// Remedy says what to look at when a chip has this fault.
func (f Fault) Remedy() string {
	switch f {
	case Unplugged:
		return "check its power, chip select and data lines"
	case Reset:
		return "check its supply for dips, and its reset line for noise"
	case Corrupt:
		return "shorten or buffer the clock and data lines, and check the ground"
	case Stale:
		return "check its conversion-start, clock and data-ready lines"
	case BusError:
		return "check its power, address and pull-ups"
	case SlowBus:
		return "fix the board's core clock, and check that nothing else uses the bus"
	case WrongChip:
		return "check its type in the config, and its mode straps"
	default:
		return ""
	}
}

// Diagnose names the fault behind a reply that made no sense: Unplugged if
// nothing drove the data line, and otherwise the one given.
func Diagnose(reply []byte, otherwise Fault) Fault {
	for _, b := range reply {
		if b != reply[0] || b != 0x00 && b != 0xFF {
			return otherwise
		}
	}
	return Unplugged
}
