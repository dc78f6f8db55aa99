package calibration_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/gyro"
	"github.com/ommatid/ommatid/photodiode"
)

func load(t *testing.T, text string) (calibration.Set, error) {
	path := filepath.Join(t.TempDir(), "calibration.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return calibration.Load(path)
}

func version1(content string) string {
	return `{"format": "ommatid-calibration", "version": 1, "content": ` + content + "}"
}

// Every later release must read this text the same way.
func TestVersion1Opens(t *testing.T) {
	want := calibration.Set{
		Photodiodes: photodiode.Calibration{Gain: slices.Repeat([]float64{1.5}, photodiode.Pixels)},
		Gyro: gyro.Calibration{
			Mounting: &gyro.Mounting{{Channel: gyro.Roll, Reversed: true}, {Channel: gyro.Pitch}, {Channel: gyro.Yaw}},
			BiasDPS:  &gyro.Rates{0.1, 0.2, 0.3}, LagMs: new(7.5),
		},
	}
	got, err := load(t, "\uFEFF"+version1(`{"photodiodes": {"gain": [1.5`+strings.Repeat(", 1.5", 60)+`]},
		"gyro": {"mounting": ["-roll", "+pitch", "+yaw"], "bias_dps": [0.1, 0.2, 0.3], "lag_ms": 7.5}}`))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	path := filepath.Join(t.TempDir(), "saved.json")
	if err := got.Save(path); err != nil {
		t.Fatal(err)
	}
	if got, err = calibration.Load(path); err != nil || !cmp.Equal(want, got) {
		t.Errorf("saved and loaded, it is %+v: %v", got, err)
	}
}

func TestABadFileIsRefusedWithItsCause(t *testing.T) {
	for text, cause := range map[string]string{
		"t_s,pd00\n": "not an ommatid-calibration file",
		`{"format": "ommatid-model", "version": 1}`:                                   `"ommatid-model"`,
		`{"format": "ommatid-calibration", "version": 2}`:                             "version 2",
		version1("{\n\"gyro\": {\n\"bias_dps\": [1,\nnull, 2]}}"):                     "line 4: a list holds null",
		version1("{\n\"gyro\": {},\n}"):                                               "line 3",
		version1(`null`):                                                              "no content",
		version1(`{"gyro": {"lag": 3}}`):                                              `"lag"`,
		version1(`{"gyro": {"lag_ms": 9000}}`):                                        "lag_ms",
		version1(`{"gyro": {"bias_dps": [1, 2]}}`):                                    "2 values",
		version1(`{"gyro": {"mounting": ["+yaw", "-yaw", "+roll"]}}`):                 "mounting",
		version1(`{"photodiodes": {"gain": [1, 1]}}`):                                 "gain has 2 values",
		version1(`{"photodiodes": {"channel": [0` + strings.Repeat(",0", 60) + `]}}`): "pixel 1 names channel 0",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want mention of %s", text, err, cause)
		}
	}
}
