package daq

import (
	"time"

	"periph.io/x/conn/v3/physic"
)

// MaxInputs is the most inputs that one chip has.
const MaxInputs = 8

// Reading holds one count for each of a chip's inputs.
type Reading [MaxInputs]int32

// Device is the driver of one chip. It is passive: it never waits, and starts nothing.
type Device interface {
	// Setup returns the steps that bring the chip from any state to a working one.
	Setup() []Step
	// Read fetches the chip's latest sample, and allocates nothing.
	Read(dst *Reading) Fault
}

// Trigger is a line that makes several converters sample at once.
type Trigger interface {
	Raise() error
	Lower() error
}

// Spec is what a chip measures and what it costs to read, known without opening it.
type Spec struct {
	Inputs []Channel
	// Wire is the time that one Read keeps the bus clock running.
	Wire time.Duration
	// Conversion is the wait between the Trigger and Read, for a chip that has one.
	Conversion time.Duration
	// FreeRunning chips give their newest sample, so their inputs' delays count
	// from the start of Read, and not from the start of the frame.
	FreeRunning bool
}

// TransferOverhead is the time allowed for the system call around a transfer.
const TransferOverhead = 25 * time.Microsecond

// Budget is the time allowed for one Read.
func (s Spec) Budget() time.Duration { return s.Wire + TransferOverhead }

// SPITime is the time that so many bytes take on an SPI bus.
func SPITime(bytes int, speed physic.Frequency) time.Duration { return wireTime(8*bytes, speed) }

// I2CTime is the time that so many bytes take on an I2C bus, with their acknowledgements.
func I2CTime(bytes int, speed physic.Frequency) time.Duration { return wireTime(9*bytes, speed) }

func wireTime(clocks int, speed physic.Frequency) time.Duration {
	return time.Duration(float64(clocks) * float64(time.Second) * float64(physic.Hertz) / float64(speed))
}

// Microseconds converts a time to the unit of Channel.DelayUs.
func Microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
