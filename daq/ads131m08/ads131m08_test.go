package ads131m08

import (
	"math"
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3/gpio/gpiotest"
	"periph.io/x/conn/v3/physic"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/bustest"
)

var (
	opts = Opts{Speed: 10 * physic.MegaHertz, ClockHz: 8.192e6, RateHz: 1000}
	null = bustest.Zeros(30) + ">"
)

// exchange is a transfer whose samples are all zero.
func exchange(command, reply, checksum string) string {
	return command + bustest.Zeros(30-len(strings.Fields(command))) + ">" + reply + bustest.Zeros(25) + checksum + "00"
}

const fresh = "01 FF 00 00 00 00 00 00 01 FF FF FF 7F FF FF 80 00 00 40 00 00 C0 00 00 12 34 56 9C 27 00"

func connect(t *testing.T, transfers ...string) *Dev {
	bank := bustest.Must(NewBank(new(gpiotest.Pin), new(gpiotest.Pin), new(daq.VirtualClock), time.Millisecond))
	return bustest.Must(New(bustest.SPI(t, transfers...), bank, opts))
}

func TestSetup(t *testing.T) {
	d := connect(t,
		"00 11"+bustest.Zeros(28),
		exchange("A0 00 00", "FF 28", "95 E4"),
		exchange("61 80 00 FF 96 00", "28 00", "5F E1"),
		exchange("61 00 00 01 10 00", "41 80", "6E A3"),
		exchange("A1 80 00", "41 00", "64 10"),
		exchange("00", "FF 96", "DC 31"),
		null+fresh,
	)
	if fault := bustest.SetUp(d); fault != daq.Healthy || !d.bank.syncRequested {
		t.Errorf("fault %v, and a SYNC requested: %v", fault, d.bank.syncRequested)
	}
}

func TestRead(t *testing.T) {
	noNewData := exchange("00", "01 00", "6D 35")
	d := connect(t, null+fresh, noNewData, noNewData, null+bustest.Zeros(30), null+strings.Repeat("FF", 30), null+strings.Replace(fresh, "56", "57", 1))
	d.inStep = true
	bustest.Reads(t, d, bustest.Must(opts.Spec()), 0, 143e-9, -143e-9, 1.19999986, -1.2, 0.6, -0.6, 0.1706666)
	bustest.Fails(t, d, daq.Settling, daq.Stale, daq.Unplugged, daq.Unplugged, daq.Corrupt)
}

func TestFilterDelay(t *testing.T) {
	if got := bustest.Must(opts.Spec()).Inputs[0].DelayUs; math.Abs(got-750) > 1e-9 {
		t.Errorf("%v us, want 750", got)
	}
}

func TestLineAveragesOutNoiseAndFindsTheClockError(t *testing.T) {
	const truePeriod = 1e6 * (1 - 50e-6)
	l := line{period: 1e6}
	for n := 1; n <= 5000; n++ {
		l.advance(1)
		truth, noise := time.Duration(float64(n)*truePeriod), time.Duration(n*7919%10001-5000)
		l.observe(truth + noise - l.at)
		if off := (l.at - truth).Abs(); n > 1000 && off > 200*time.Nanosecond {
			t.Fatalf("at edge %d, with 5 us of noise, the line is %v off", n, off)
		}
	}
}
