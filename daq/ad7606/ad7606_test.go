package ad7606

import (
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3/physic"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/bustest"
)

var (
	opts  = Opts{Speed: 10 * physic.MegaHertz, RangeV: 5, Oversampling: 64}
	volts = []float64{0, 0.000152588, -0.000152588, 4.999847, -5, 2.5, -2.5, 0.711060}
)

func TestPlainDecodesAndSeesAnUndrivenBus(t *testing.T) {
	read := bustest.Zeros(16) + ">"
	port := bustest.SPI(t, read+"00 00 00 01 FF FF 7F FF 80 00 40 00 C0 00 12 34", read+bustest.Zeros(16), read+strings.Repeat("FF", 16))
	d := bustest.Must(New(port, nil, opts))
	bustest.Reads(t, d, bustest.Must(opts.Spec()), volts...)
	bustest.Fails(t, d, daq.Unplugged, daq.Unplugged)
}

var greeting = []string{"6F 00 36", "21 01 BC", "6F 00"}

func TestBSetup(t *testing.T) {
	port := bustest.SPI(t, append(greeting, "6F 00 > 00 17",
		"02 40", "42 00", "42 00 > 00 40",
		"03 11", "43 00", "43 00 > 00 11", "04 11", "44 00", "44 00 > 00 11",
		"05 11", "45 00", "45 00 > 00 11", "06 11", "46 00", "46 00 > 00 11",
		"08 06", "48 00", "48 00 > 00 06",
		"21 05", "00 00 00", bustest.Zeros(26))...)
	if fault := bustest.SetUp(bustest.Must(NewB(port, new(Lines), OptsB{opts, true}))); fault != daq.Healthy {
		t.Error(fault)
	}
}

func TestBRefusesAnotherChip(t *testing.T) {
	for reply, want := range map[string]daq.Fault{"00 31": daq.WrongChip, "FF FF": daq.Unplugged, "00 00": daq.Unplugged} {
		port := bustest.SPI(t, append(greeting, "6F 00 >"+reply)...)
		if fault := bustest.SetUp(bustest.Must(NewB(port, new(Lines), OptsB{opts, true}))); fault != want {
			t.Errorf("an identity of %s gave %v, want %v", reply, fault, want)
		}
	}
}

func TestBChecksEveryFrame(t *testing.T) {
	const samples = "00 00 00 00 01 01 FF FF 02 7F FF 03 80 00 04 40 00 05 C0 00 06 12 34 07"
	read := bustest.Zeros(26) + ">"
	d := bustest.Must(NewB(bustest.SPI(t,
		read+samples+"7D B0",
		read+"00 00 00 00 00 01 00 00 02 00 00 03 00 00 04 00 00 05 00 00 06 00 00 07 C7 C5",
		read+samples+"7D B1",
		read+bustest.Zeros(26), // which passes the checksum
		read+strings.Repeat("FF", 26),
		read+"00 00 00 01 FF FF 7F FF"+bustest.Zeros(18),
	), new(Lines), OptsB{opts, true}))
	spec := bustest.Must(OptsB{opts, true}.Spec())
	bustest.Reads(t, d, spec, volts...)
	bustest.Reads(t, d, spec, make([]float64, 8)...)
	bustest.Fails(t, d, daq.Corrupt, daq.Unplugged, daq.Unplugged, daq.Reset)

	unchecked := bustest.Must(NewB(bustest.SPI(t, bustest.Zeros(24)+">"+samples), new(Lines), OptsB{opts, false}))
	bustest.Reads(t, unchecked, spec, volts...)
}

func TestOversamplingFollowsTheRate(t *testing.T) {
	for period, want := range map[time.Duration]int{time.Second: 256, time.Millisecond: 64, 250 * time.Microsecond: 16, 5 * time.Microsecond: 1} {
		if got := OversamplingB(period); got != want {
			t.Errorf("OversamplingB(%v) = %d, want %d", period, got, want)
		}
	}
}
