//go:build !linux

package recorder

import "math"

// Rigs run Linux. Elsewhere the demo records as if to one disk that never fills.

func device(string) (uint64, error)    { return 0, nil }
func freeBytes(string) (uint64, error) { return math.MaxInt64, nil }
func syncDir(string) error             { return nil }
