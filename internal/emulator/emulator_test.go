package emulator

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"periph.io/x/conn/v3"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/i2c"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/bustest"
)

const speed = 10 * physic.MegaHertz

// lab works a board by hand, with no driver.
type lab struct {
	*Board
	t      *testing.T
	conn   conn.Conn
	values [8]float64
}

func newLab(t *testing.T) *lab { return &lab{Board: NewBoard(new(daq.VirtualClock)), t: t} }

func (l *lab) inputs(dst *[8]float64, _ time.Duration) { *dst = l.values }
func (l *lab) wait(d time.Duration)                    { l.WaitUntil(l.Now() + d) }

// set puts whole numbers of counts on the inputs.
func (l *lab) set(scale float64, counts ...float64) {
	for i, count := range counts {
		l.values[i] = count * scale
	}
}

func (l *lab) pulse(pin string, level gpio.Level, width time.Duration) {
	_ = l.Pin(pin).Out(level)
	l.wait(width)
	_ = l.Pin(pin).Out(!level)
}

// play makes transfers, and checks the replies that are given.
func (l *lab) play(transfers ...string) {
	l.t.Helper()
	for _, transfer := range transfers {
		out, want := bustest.Parse(l.t, transfer)
		got := make([]byte, len(want))
		if l.conn.Duplex() == conn.Full {
			got = make([]byte, len(out))
		}
		if err := l.conn.Tx(out, got); err != nil || !bytes.HasPrefix(got, want) {
			l.t.Fatalf("% X gave % X, %v; want % X", out, got, err, want)
		}
	}
}

func (l *lab) broke(rule string) {
	l.t.Helper()
	if !strings.Contains(l.Violation(), rule) {
		l.t.Errorf("the violation is %q, want %q", l.Violation(), rule)
	}
}

var codes16 = []float64{0, 1, -1, 32767, -32768, 16384, -16384, 4660}

func TestSPIRefusesWhatTheChipCannotFollow(t *testing.T) {
	l := newLab(t)
	for _, c := range []struct {
		port  *SPI
		mode  spi.Mode
		limit physic.Frequency
	}{
		{l.AD7606("plain", l.inputs, l.Pin("convst"), l.Pin("reset"), 5, 16), spi.Mode2, 15 * physic.MegaHertz},
		{l.AD7606B("b", l.inputs, l.Pin("convst"), l.Pin("reset")), spi.Mode2, 22500 * physic.KiloHertz},
		{l.ADS131M08("ads", l.inputs, 8.192e6, l.Pin("sync"), nil), spi.Mode1, 25 * physic.MegaHertz},
		{l.ICM42688("icm", l.inputs), spi.Mode0, 24 * physic.MegaHertz},
	} {
		_, wrongMode := c.port.Connect(speed, c.mode^1, 8)
		_, tooFast := c.port.Connect(c.limit+physic.Hertz, c.mode, 8)
		_, wideWords := c.port.Connect(speed, c.mode, 16)
		_, right := c.port.Connect(c.limit, c.mode, 8)
		_, twice := c.port.Connect(speed, c.mode, 8)
		tooMany := c.port.TxPackets(slices.Repeat([]spi.Packet{{W: []byte{0, 0}, R: []byte{0, 0}}}, 33))
		if right != nil || slices.Contains([]error{wrongMode, tooFast, wideWords, twice, tooMany}, nil) {
			t.Errorf("%v: %v", c.port, []error{right, wrongMode, tooFast, wideWords, twice, tooMany})
		}
	}
}

func TestAD7606(t *testing.T) {
	l := newLab(t)
	l.conn = bustest.Must(l.AD7606("adc", l.inputs, l.Pin("convst"), l.Pin("reset"), 5, 16).Connect(speed, spi.Mode2, 8))
	read, codes := bustest.Zeros(16)+">", "00 00 00 01 FF FF 7F FF 80 00 40 00 C0 00 12 34"
	l.set(5.0/32768, codes16...)
	l.pulse("convst", gpio.High, 78*time.Microsecond)
	l.play(read + bustest.Zeros(16)) // never reset
	l.pulse("reset", gpio.High, time.Microsecond)
	l.pulse("convst", gpio.High, 78*time.Microsecond)
	l.play(read + codes)
	if l.Violation() != "" || l.BusTime() != 2*(12800*time.Nanosecond+systemCallTime) {
		t.Errorf("violation %q, bus time %v", l.Violation(), l.BusTime())
	}

	clear(l.values[:])
	l.pulse("convst", gpio.High, 77*time.Microsecond)
	l.play(read + codes) // too early: the conversion before
	l.broke("before the conversion ended")

	l.wait(time.Millisecond)
	l.set(5.0/32768, codes16...)
	l.pulse("convst", gpio.High, 78*time.Microsecond)
	l.play("00 00", read+"00 01 FF FF") // a short read rotates the inputs
}

func TestAD7606B(t *testing.T) {
	l := newLab(t)
	l.conn = bustest.Must(l.AD7606B("adc", l.inputs, l.Pin("convst"), l.Pin("reset")).Connect(speed, spi.Mode2, 8))
	l.set(5.0/32768, codes16...)
	l.pulse("reset", gpio.High, 2*time.Microsecond) // too short
	l.wait(time.Millisecond)
	l.play("6F 00", "6F 00 > 00 00")
	l.pulse("reset", gpio.High, 20*time.Microsecond)
	l.wait(time.Millisecond)
	l.play("02 40", "42 00", "42 00 > 00 08") // a write outside register mode is ignored
	l.play("6F 00", "6F 00 > 00 14", "02 40", "03 11", "04 11", "05 11", "06 11", "08 06", "42 00", "42 00 > 00 40", "21 05")
	l.play("02 00", "02 00 FF", "42 00 71", "42 00 71 > 00 40", "00 00 00") // nor is one without its checksum obeyed
	l.pulse("convst", gpio.High, 81*time.Microsecond)
	l.play(bustest.Zeros(26) + "> 00 00 00 00 01 01 FF FF 02 7F FF 03 80 00 04 40 00 05 C0 00 06 12 34 07 7D B0")
	l.pulse("convst", gpio.High, 80*time.Microsecond)
	l.play(bustest.Zeros(26))
	l.broke("before the conversion ended")
}

func TestADS131M08(t *testing.T) {
	l := newLab(t)
	l.conn = bustest.Must(l.ADS131M08("adc", l.inputs, 8.192e6, l.Pin("sync"), l.Pin("drdy")).Connect(speed, spi.Mode1, 8))
	_ = l.Pin("sync").Out(gpio.High)
	null, z := bustest.Zeros(30)+">", bustest.Zeros(25)
	l.play("00 11"+bustest.Zeros(28),
		"A0 00"+bustest.Zeros(28)+"> FF 28"+z+"95 E4 00",
		"61 80 00 FF 96"+bustest.Zeros(25)+"> 28",
		"61 00 00 01 10"+bustest.Zeros(25)+"> 41 80"+z+"6E A3 00",
		"A1 80"+bustest.Zeros(28)+"> 41 00"+z+"64 10 00",
		null+"FF 96"+z+"DC 31 00",
		null+"01 00"+z+"6D 35 00")

	l.set(1.2/(1<<23), 0, 1, -1, 1<<23, -1<<23, 1<<22, -1<<22, 0x123456)
	l.wait(10 * time.Millisecond)
	fresh := null + "01 FF 00 00 00 00 00 00 01 FF FF FF 7F FF FF 80 00 00 40 00 00 C0 00 00 12 34 56 9C 27 00"
	for _, transfer := range []string{fresh, fresh} { // the queue holds two
		if l.Pin("drdy").Read() != gpio.Low {
			t.Error("DRDY is high with a sample unread")
		}
		l.play(transfer)
	}
	if l.play(null + "01 00"); l.Pin("drdy").Read() != gpio.High {
		t.Error("DRDY is low with nothing to read")
	}

	l.pulse("sync", gpio.Low, 240*time.Microsecond)
	l.play(null + "01 00")
	l.pulse("sync", gpio.Low, 260*time.Microsecond) // long enough to reset
	l.play(null+"05 00", bustest.Zeros(27))
	l.broke("ten 24-bit words")
}

func TestADS7138(t *testing.T) {
	l := newLab(t)
	bus := l.I2C(400 * physic.KiloHertz)
	bus.ADS7138("adc", 0x10, l.inputs, 4)
	l.conn = &i2c.Dev{Bus: bus, Addr: 0x10}
	l.set(4.0/65536, 0x8000, 0xFFFF, 0x4D90)
	l.play("08 01 01", "08 12 07", "10 12 > 00") // too soon after the reset
	l.wait(5 * time.Millisecond)
	l.play("10 00 > 81", "08 00 01", "08 03 04", "08 12 07", "08 04 20", "08 10 11", "30 A0 >"+bustest.Zeros(6), "18 01 20")
	l.wait(time.Millisecond)
	l.play("30 A0 > 00 80 F0 FF 90 4D", "10 00 > 80")
	if bus.Tx(0x11, []byte{0x10, 0}, []byte{0}) == nil || bus.Tx(0x10, []byte{0xA0}, []byte{0}) == nil {
		t.Error("another address, or a read without an opcode, was acknowledged")
	}
}

func TestMPU6050(t *testing.T) {
	l := newLab(t)
	bus := l.I2C(400 * physic.KiloHertz)
	bus.MPU6050("gyro", 0x68, l.inputs)
	l.conn = &i2c.Dev{Bus: bus, Addr: 0x68}
	l.set(1/32.8, 3280, -3280, 1)
	l.play("6B 80")
	l.wait(100 * time.Millisecond)
	l.play("75 > 68", "6B > 40", "43 >"+bustest.Zeros(6), "6B 01", "1B 10")
	l.wait(50 * time.Millisecond)
	l.play("43 > 0C D0 F3 30 00 01")
}

func TestICM42688AndItsErratum(t *testing.T) {
	read := "A5" + bustest.Zeros(9) + "> 00"
	for fix, afterCrossing := range map[string]string{"4D 51": "0E 18", "4D 91": "0B 88"} {
		l := newLab(t)
		l.conn = bustest.Must(l.ICM42688("gyro", l.inputs).Connect(speed, spi.Mode0, 8))
		l.play("11 01")
		l.wait(2 * time.Millisecond)
		l.play("F5 00 > 00 47", "CD 00 > 00 91", read+"80 00 80 00 80 00 00 00 10", fix, "4F 23", "4E 0C")
		l.set(1/32.8, 2952, -2952, 1) // 90 deg/s
		l.wait(50 * time.Millisecond)
		l.play(read + "0B 88 F4 78 00 01 00 00 08")
		l.set(1/32.8, 3608) // 110 deg/s
		l.wait(time.Millisecond)
		l.play(read + afterCrossing)
	}
}
