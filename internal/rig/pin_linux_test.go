package rig

import (
	"os"
	"testing"

	"periph.io/x/host/v3/gpioioctl"
)

func TestStandardInputOutlivesAGPIOChipThatPeriphDiscards(t *testing.T) {
	before, err := os.Stdin.Stat()
	if err != nil {
		t.Fatal(err)
	}
	if err := keepStdin(func() error {
		new(gpioioctl.GPIOChip).Close()
		if _, err := os.Stdin.Stat(); err == nil {
			t.Error("periph no longer closes standard input, so keepStdin can go")
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	if after, err := os.Stdin.Stat(); err != nil || !os.SameFile(before, after) {
		t.Errorf("standard input is %v: %v", after, err)
	}
}
