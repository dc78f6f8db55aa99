//go:build !linux

package rig

import (
	"errors"

	"periph.io/x/conn/v3/gpio"
)

// OpenPin can do nothing on this system.
func OpenPin(string) (gpio.PinIO, error) { return nil, errors.New("GPIO lines need Linux") }
