package icm42688

import (
	"strings"
	"testing"

	"periph.io/x/conn/v3/physic"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/bustest"
)

var opts = Opts{Speed: 10 * physic.MegaHertz, RangeDPS: 1000}

func TestSetup(t *testing.T) {
	port := bustest.SPI(t, "76 00", "11 01", "F5 00 > 00 47", "AD 00 > 00 10", "4D 51", "4C 33", "4F 23",
		"76 01", "0C 06", "0D 24", "0E A0", "76 00", "64 60", "65 08", "4E 0C", "CD 00 > 00 51", "CF 00 > 00 23")
	if fault := bustest.SetUp(bustest.Must(New(port, opts))); fault != daq.Healthy {
		t.Error(fault)
	}
}

func TestRead(t *testing.T) {
	read := "A5" + bustest.Zeros(9) + ">"
	repeat := read + "5A 0C D0 F3 30 00 01 12 34 00"
	d := bustest.Must(New(bustest.SPI(t,
		read+"5A 0C D0 F3 30 00 01 12 34 08",
		repeat, repeat,
		read+"00 80 00 80 00 80 00 00 00 08", // no data, and not -1000 deg/s
		read+"00 0C D0 F3 30 00 01 00 00 18",
		read+strings.Repeat("FF", 10), read+bustest.Zeros(10),
	), opts))
	bustest.Reads(t, d, bustest.Must(opts.Spec()), 100, -100, 0.0305)
	bustest.Fails(t, d, daq.Healthy, daq.Stale, daq.Reset, daq.Reset, daq.Unplugged, daq.Unplugged)
}
