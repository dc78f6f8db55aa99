// Package build names the running program.
package build

import "runtime/debug"

// version is set by the linker in release builds.
var version string

// Version returns the release, or else the module version that the go command stamped.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
