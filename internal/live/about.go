package live

import "github.com/ommatid/ommatid/daq"

// Mode says where a daemon's frames come from.
type Mode string

// The modes.
const (
	Rig    Mode = "rig"
	Demo   Mode = "demo"
	Replay Mode = "replay"
)

// About holds what never changes about a stream.
type About struct {
	Name      string // of the rig, and perhaps empty
	Mode      Mode
	Simulated bool
	Layout    *daq.Layout
}
