//go:build !linux

package sampler

import "errors"

// GoRealTime can do nothing on this system.
func GoRealTime() error { return errors.New("real-time scheduling needs Linux") }
