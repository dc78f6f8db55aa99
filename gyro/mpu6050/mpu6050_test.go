package mpu6050

import (
	"testing"

	"periph.io/x/conn/v3/physic"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/bustest"
)

var opts = Opts{Address: 0x69, Speed: 400 * physic.KiloHertz, RangeDPS: 1000}

func TestSetupAndRead(t *testing.T) {
	d := bustest.Must(New(bustest.I2C(t, 0x69,
		"75 > 68", "6B 80", "6B 01", "1A 00", "19 00", "1B 10", "1B > 10", "6B > 01",
		"43 > 0C D0 F3 30 00 01",
		"43 >"+bustest.Zeros(6), "6B > 01", // perfectly still
		"43 >"+bustest.Zeros(6), "6B > 40", // asleep after a brown-out
	), opts))
	if fault := bustest.SetUp(d); fault != daq.Healthy {
		t.Fatal(fault)
	}
	bustest.Reads(t, d, bustest.Must(opts.Spec()), 100, -100, 0.0305)
	bustest.Fails(t, d, daq.Healthy, daq.Reset)
}

func TestAnotherChipIsRefusedAndNotWrittenTo(t *testing.T) {
	if fault := bustest.SetUp(bustest.Must(New(bustest.I2C(t, 0x69, "75 > 71"), opts))); fault != daq.WrongChip {
		t.Error(fault)
	}
}
