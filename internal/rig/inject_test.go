package rig

import (
	"strings"
	"testing"

	"github.com/ommatid/ommatid/daq"
)

func TestInjectionSurvivesText(t *testing.T) {
	for _, text := range []string{"unplug:adc3@2s+1s", "unplug-low:my-adc", "reset:adc0@1m30s", "clip:pd30@0s+5ms", "cap", "shake@1s"} {
		if again, _ := injections(t, text)[0].MarshalText(); string(again) != text {
			t.Errorf("%s came back as %s", text, again)
		}
	}
}

func TestBadInjectionIsRefusedWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"melt:adc0": "use one of", "unplug": "needs a target", "cap:pd01": "takes no target",
		"unplug:adc0@2": "not a start", "unplug:adc0@1s+0s": "not a start", "unplug:adc0@-1s": "not a start",
		"unplug:adc9": "chips are gyro, adc0", "crc:gyro": "sends no checksum",
		"clip:adc0": "not a channel", "dead:gyro_yaw": "only a photodiode",
	} {
		var in Injection
		err := in.UnmarshalText([]byte(text))
		if err == nil {
			_, err = Emulate(example(t, "mpu6050"), new(waves), new(daq.VirtualClock), in)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
