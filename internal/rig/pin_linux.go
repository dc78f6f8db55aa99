package rig

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/driver/driverreg"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/gpio/gpioreg"
	_ "periph.io/x/host/v3/gpioioctl" // and not the memory-mapped driver, which takes a Pi 5 for a Pi 4
)

// OpenPin returns one of the machine's GPIO lines, by the name that gpioinfo shows.
func OpenPin(name string) (gpio.PinIO, error) {
	if err := keepStdin(func() error { _, err := driverreg.Init(); return err }); err != nil {
		return nil, err
	}
	pin := gpioreg.ByName(name)
	if pin == nil {
		return nil, fmt.Errorf("no GPIO line is named %q; check the name with gpioinfo, and that this user is in the group gpio", name)
	}
	return pin, nil
}

// keepStdin restores standard input after a call. periph closes it on meeting a GPIO
// chip twice, and Raspberry Pi OS links /dev/gpiochip4 to gpiochip0. The sampler takes
// its orders from standard input, and a calibration its key presses.
func keepStdin(call func() error) error {
	saved, err := unix.Dup(unix.Stdin)
	if err != nil {
		return err
	}
	defer unix.Close(saved)
	return errors.Join(call(), unix.Dup2(saved, unix.Stdin))
}
