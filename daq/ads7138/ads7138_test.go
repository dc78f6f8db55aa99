package ads7138

import (
	"testing"

	"periph.io/x/conn/v3/physic"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/bustest"
)

var opts = Opts{Address: 0x10, Speed: 400 * physic.KiloHertz, SupplyV: 3.3, Oversampling: 16, Inputs: 3}

func TestSetupAndRead(t *testing.T) {
	d := bustest.Must(New(bustest.I2C(t, 0x10,
		"08 01 01", "10 00 > 81", "08 00 01", "08 03 04", "08 12 07", "08 04 20", "18 01 20", "08 10 11", "10 12 > 07", "10 00 > C8",
		"30 A0 > 00 80 F0 FF 90 4D",
		"30 A0 >"+bustest.Zeros(6), "10 00 > C8", // three inputs at ground
		"30 A0 >"+bustest.Zeros(6), "10 00 > 81", // a brown-out
	), opts))
	if fault := bustest.SetUp(d); fault != daq.Healthy {
		t.Fatal(fault)
	}
	bustest.Reads(t, d, bustest.Must(opts.Spec()), 1.65, 3.299194, 0.999829)
	bustest.Fails(t, d, daq.Healthy, daq.Reset)
}
