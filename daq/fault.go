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
	SlowBus         // the transfer took far longer than its budget
)

func (f Fault) String() string {
	return [...]string{"healthy", "unplugged", "reset", "corrupt", "stale", "bus_error", "slow_bus"}[f]
}
