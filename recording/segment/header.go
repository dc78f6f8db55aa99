// Package segment is the format of recordings: Arrow IPC streams in which every
// batch can be found and checked on its own, so that damage costs only the
// batches that it touches.
package segment

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/daq"
)

// Version is the newest version of the format.
const Version = 1

// Header describes a recording. Each of its segments carries the whole of it.
type Header struct {
	// Version and Software are filled in by the writer.
	Version   int    `json:"version"`
	Software  string `json:"software"`
	Simulated bool   `json:"simulated"`
	// FromTable is true if the values are light as a table gives it, with the dark offsets already removed.
	FromTable bool `json:"from_table,omitempty"`
	// Start is the wall-clock time at trigger time 0, or zero if that is not known.
	Start time.Time `json:"start,omitzero"`

	Layout      daq.Layout      `json:"layout"`
	Calibration calibration.Set `json:"calibration"`
	// Config is the text of the rig's config file.
	Config string `json:"config,omitempty"`
}

func parseHeader(text []byte) (*Header, error) {
	var stated struct{ Version int }
	if err := json.Unmarshal(text, &stated); err != nil {
		return nil, err
	}
	if stated.Version < 1 || stated.Version > Version {
		return nil, fmt.Errorf("format version %d is unknown to this release, which reads up to %d", stated.Version, Version)
	}
	header := new(Header)
	if err := json.Unmarshal(text, header); err != nil {
		return nil, err
	}
	if header.Layout.RateHz <= 0 {
		return nil, errors.New("the header gives no frame rate")
	}
	return header, header.Calibration.Validate()
}
