package config

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/gyro"
)

// edited parses an example with one piece of its text replaced.
func edited(t *testing.T, example, old, replacement string) (*Config, error) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("examples", example+".toml"))
	if err != nil || !strings.Contains(string(text), old) {
		t.Fatalf("%s has no %q: %v", example, old, err)
	}
	return Parse([]byte(strings.Replace(string(text), old, replacement, 1)), t.TempDir())
}

func TestMistakesAreRefusedByName(t *testing.T) {
	const adc0 = `name = "adc0"`
	for _, c := range []struct{ example, old, replacement, want string }{
		{"reference", "rate_hz", "rate", `line 5: unknown key "rate"`},
		{"reference", adc0, adc0 + "\nspeed = 1", `unknown key "chip.speed"`},
		{"reference", "[record]", "[recording]", `unknown key "recording"`},
		{"reference", "= 1000", `= "fast"`, `rate_hz = "fast"`},
		{"reference", "= 1000", "= 1000,5", "line 5"},
		{"reference", "= 1000", "= 0", "rate_hz: 0 is not between"},
		{"reference", "= 1000", "= nan", "rate_hz: NaN"},
		{"reference", `"pd09"`, `"pd01"`, "pd01 is mapped twice: to input 2 of adc0, and to input 2 of adc1"},
		{"reference", `"pd09"`, `"pd61"`, `chip "adc1": channels: "pd61" is not a channel`},
		{"reference", `"pd09"`, `"pd09", ""`, "channels: lists 9"},
		{"reference", `"ad7606b"`, `"ads1115"`, `type: "ads1115" is not one of`},
		{"reference", "spidev0.1", "spidev0.0", "bus: /dev/spidev0.0 is taken by adc0"},
		{"reference", "/dev/spidev0.1", "/dev/i2c-1", "bus:"},
		{"reference", `"adc1"`, `"adc0"`, "adc0 is used twice"},
		{"reference", `"adc1"`, `"adc 1"`, "name: use only"},
		{"reference", adc0, adc0 + "\nrange_v = 3", "range_v: 3 is not one of [2.5 5 10]"},
		{"reference", adc0, adc0 + "\noversampling = 3", "oversampling: 3"},
		{"reference", adc0, adc0 + "\nspeed_hz = 40e6", "speed_hz: 40MHz is above"},
		{"reference", adc0, adc0 + "\nrange_dps = 500", "range_dps: not a setting of the ad7606b"},
		{"reference", `convst = "GPIO18"`, "", "pins.convst: needed"},
		{"reference", `# led = "GPIO13"`, `led = "GPIO18"`, "panel.led: GPIO18 is already pins.convst"},
		{"reference", "volts_per_dps = 0.002", "", "analog_gyro.volts_per_dps"},
		{"reference", `# dir = "/mnt`, `dir = "~`, "write the path in full"},
		{"reference", "# at_boot", "at_boot", "record.dir"},
		{"reference", `# listen = "127.0.0.1:9361"`, `listen = "9361"`, "listen:"},
		{"reference", "[pins]", "[table]\ntime_unit = \"fortnight\"\n[pins]", "table:"},
		{"ads131m08", "= 1000", "= 1100", "rate_hz: 1100 is not one of [32000 16000 8000 4000 2000 1000 500]"},
		{"ads7138", "0x10", "0x48", "address: 0x48"},
		{"mpu6050", "400e3", "1e6", "speed_hz"},
		{"icm42688", `"gyro_roll"`, `"pd00"`, "pd00 is a photodiode"},
		{"icm42688", "range_dps = 1000", "range_dps = 900", "range_dps: 900"},
		{"mixed", `plain_reset = "GPIO12"`, "", "pins.plain_reset: needed"},
	} {
		if _, err := edited(t, c.example, c.old, c.replacement); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s for %s: got %v, want %s", c.replacement, c.old, err, c.want)
		}
	}
}

func TestEveryCommentedKeyOfTheReferenceIsReal(t *testing.T) {
	text := regexp.MustCompile(`(?m)^# (\w+ = )`).ReplaceAll(reference, []byte("$1"))
	dir := t.TempDir()
	c, err := Parse(text, dir)
	if err != nil {
		t.Fatal(err)
	}
	if c.Model != filepath.Join(dir, "model.json") || !c.Record.RequireMount || c.Panel.Button == "" {
		t.Errorf("%+v", c)
	}
}

func TestWiringThatCannotFitIsRefusedWithItsSum(t *testing.T) {
	c, err := edited(t, "mpu6050", "400e3", "100e3")
	if err != nil {
		t.Fatal(err) // emulators could still run it
	}
	// Nine bytes of nine clocks at 100 kHz, and 26 bytes at 10 MHz, each with 25 us for the call.
	const want = "gyro 835 + adc0 46 + adc1 46 + adc2 46 + adc3 46 + adc4 46 + adc5 46 + adc6 46 + adc7 46 = 1201 us"
	if err := c.CheckBusTime(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAnalogGyroScaleZeroSignAndDelay(t *testing.T) {
	c, err := Parse([]byte(strings.NewReplacer(`"gyro_pitch"`, `"-Gyro_Pitch"`, `"gyro_roll"`, `""`, "delay_ms = 0", "delay_ms = 2").Replace(string(reference))), ".")
	if err != nil {
		t.Fatal(err)
	}
	layout, frame := c.Layout(), daq.Frame{}
	frame.Counts[61], frame.Counts[62] = 24576, 24576 // 3.75 V, which is 1.25 V above zero
	var sample daq.Sample
	layout.Scale(&sample, &frame)
	lagUs := layout.Channels[61].DelayUs - layout.Channels[0].DelayUs
	if math.Abs(sample.Values[61]-625)+math.Abs(sample.Values[62]+625) > 1e-9 || lagUs != 2000 || !layout.Channels[63].Absent {
		t.Errorf("rates %v, lag %v us, roll %+v", sample.Values[61:], lagUs, layout.Channels[63])
	}
}

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rig.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFileFromNotepadIsTheSameRig(t *testing.T) {
	c, err := Load(write(t, "\uFEFF"+strings.NewReplacer("\n", "\r\n", `"ad7606b"`, `"AD7606B"`).Replace(string(reference))))
	if err != nil {
		t.Fatal(err)
	}
	again, err := Parse(c.Source, ".")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(Reference().Layout(), again.Layout()); diff != "" {
		t.Error(diff)
	}
}

func TestTableAloneIsAConfig(t *testing.T) {
	c, err := Load(write(t, "[table]\ntime_unit = \"ms\"\n"))
	if err != nil || c.Table.TimeUnit != "ms" || c.Listen != "127.0.0.1:9361" || c.Period() != time.Millisecond {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestCalibrationFileLiesOverNominalValues(t *testing.T) {
	path := write(t, "dark_v = 0.07\ncalibration = \"rig.json\"\n")
	c, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := c.LoadCalibration(); err == nil {
		t.Error("a missing calibration was accepted")
	}
	measured := calibration.Set{Gyro: gyro.Calibration{LagMs: new(3.0)}}
	if err := measured.Save(filepath.Join(filepath.Dir(path), "rig.json")); err != nil {
		t.Fatal(err)
	}
	if set, err := c.LoadCalibration(); err != nil || *set.Gyro.LagMs != 3 || set.Photodiodes.DarkV[60] != 0.07 {
		t.Errorf("%+v, %v", set, err)
	}
}
