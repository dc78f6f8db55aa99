// Package bustest turns transcripts of bus traffic, written in hex, into periph's playback buses.
package bustest

import (
	"encoding/hex"
	"io"
	"math"
	"strings"
	"testing"

	"periph.io/x/conn/v3"
	"periph.io/x/conn/v3/conntest"
	"periph.io/x/conn/v3/i2c/i2ctest"
	"periph.io/x/conn/v3/spi/spitest"

	"github.com/ommatid/ommatid/daq"
)

// Zeros returns n zero bytes, in hex.
func Zeros(n int) string { return strings.Repeat(" 00", n) + " " }

// Parse decodes one transfer: "OUT", or "OUT > IN".
func Parse(t testing.TB, transfer string) (out, in []byte) {
	t.Helper()
	var sides [2][]byte
	for i, side := range strings.SplitN(strings.ReplaceAll(transfer, " ", ""), ">", 2) {
		var err error
		if sides[i], err = hex.DecodeString(side); err != nil {
			t.Fatal(err)
		}
	}
	return sides[0], sides[1]
}

// SPI returns a port that demands exactly these transfers. A reply that is left out is zeros.
func SPI(t testing.TB, transfers ...string) *spitest.Playback {
	t.Helper()
	port := new(spitest.Playback)
	port.D = conn.Full
	for _, transfer := range transfers {
		out, in := Parse(t, transfer)
		if in == nil {
			in = make([]byte, len(out))
		}
		port.Ops = append(port.Ops, conntest.IO{W: out, R: in})
	}
	drain(t, port)
	return port
}

// I2C returns a bus that demands exactly these transfers, to one address.
func I2C(t testing.TB, address uint16, transfers ...string) *i2ctest.Playback {
	t.Helper()
	bus := new(i2ctest.Playback)
	for _, transfer := range transfers {
		out, in := Parse(t, transfer)
		bus.Ops = append(bus.Ops, i2ctest.IO{Addr: address, W: out, R: in})
	}
	drain(t, bus)
	return bus
}

// drain fails the test if it ends with transfers still to be made.
func drain(t testing.TB, playback io.Closer) {
	t.Cleanup(func() {
		if err := playback.Close(); err != nil {
			t.Error(err)
		}
	})
}

// SetUp takes a device's steps until one fails, and returns its fault.
func SetUp(device daq.Device) daq.Fault {
	for _, step := range device.Setup() {
		if fault := step.Do(); fault != daq.Healthy {
			return fault
		}
	}
	return daq.Healthy
}

// Reads requires a device to give these values, in its inputs' units, to within half a count or a part in 10^6.
func Reads(t testing.TB, device daq.Device, spec daq.Spec, want ...float64) {
	t.Helper()
	var reading daq.Reading
	if fault := device.Read(&reading); fault != daq.Healthy {
		t.Fatalf("Read() = %v", fault)
	}
	for i, input := range spec.Inputs {
		if got := float64(reading[i]) * input.Scale; math.Abs(got-want[i]) > max(input.Scale/2, 1e-6*math.Abs(want[i])) {
			t.Errorf("input %d is %v, want %v", i, got, want[i])
		}
	}
}

// Fails requires a device's next reads to give these faults.
func Fails(t testing.TB, device daq.Device, want ...daq.Fault) {
	t.Helper()
	for i, fault := range want {
		if got := device.Read(new(daq.Reading)); got != fault {
			t.Errorf("read %d gave %v, want %v", i, got, fault)
		}
	}
}

// Must returns a value whose making cannot fail in a test.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
