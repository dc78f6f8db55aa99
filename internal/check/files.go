package check

import (
	"crypto/rand"
	"os"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ommatid/ommatid/calibration"
	"github.com/ommatid/ommatid/config"
	"github.com/ommatid/ommatid/daq"
	"github.com/ommatid/ommatid/internal/recorder"
)

// judgeCalibration also returns the best calibration that there is.
func judgeCalibration(cfg *config.Config, simulated bool, now time.Time) (calibration.Set, Result) {
	const (
		day, oldDays = 24 * time.Hour, 30
		remeasure    = "run ommatid calibrate, and name its file under `calibration` in the config"
	)
	set, err := cfg.LoadCalibration()
	if err != nil {
		return cfg.Nominal(), found("%v", err).fail(remeasure)
	}
	age := now.Sub(set.Measured)
	result := found("measured %s", humanize.RelTime(set.Measured, now, "ago", "from now"))
	switch {
	case cfg.Calibration == "":
		return set, found("none; only the config's nominal values apply").warn(remeasure)
	case set.Simulated && !simulated:
		return set, found("%s was measured on a simulated rig", cfg.Calibration).fail(remeasure)
	case set.Measured.IsZero():
		return set, found("%s does not say when it was measured", cfg.Calibration).warn(remeasure)
	case age < -day:
		return set, result.warn("set this machine's clock, which also dates the recordings")
	case age > oldDays*day:
		return set, result.warn(remeasure)
	case set.OrientationAssumed():
		return set, found("%s; left and up are assumed, so the map may be mirrored", result.Detail).warn("measure them with: ommatid calibrate axes")
	}
	return set, result
}

// frameBytes is the most that a frame takes on disk, as if it did not compress.
const frameBytes = 4*daq.Channels + 32

// diskResults are the three tests of the folder for recordings.
type diskResults struct{ mount, space, speed Result }

func judgeDisk(cfg *config.Config) diskResults {
	dir := cfg.Record.Dir
	if dir == "" {
		none := skip("no folder for recordings: give --record, or record.dir in the config")
		return diskResults{none, none, none}
	}
	unusable := skip("there is no disk to test")
	place, err := recorder.Inspect(dir)
	mount := found("%s is on a mounted disk", dir)
	switch {
	case err != nil:
		return diskResults{found("%v", err).fail("check the folder's name, and that this user may enter it"), unusable, unusable}
	case place.OnRoot && cfg.Record.RequireMount:
		return diskResults{found("no disk is mounted for %s", dir).fail("plug in the data disk, and mount it"), unusable, unusable}
	case place.OnRoot:
		mount = found("%s is on the system disk", dir).warn("if a data disk belongs there, mount it, and set record.require_mount")
	}
	need := frameBytes * cfg.RateHz
	// Made now, the folder would be this user's, and the service could not write to it.
	return diskResults{mount, judgeSpace(place.FreeBytes, need), judgeSpeed(place.Existing, need)}
}

func judgeSpace(free uint64, bytesPerSecond float64) Result {
	const remedy = "move old recordings off the disk"
	minutes := float64(free) / bytesPerSecond / 60
	result := found("%s free: at least %s minutes", humanize.Bytes(free), humanize.Comma(int64(minutes)))
	switch {
	case minutes < 10:
		return result.fail(remedy)
	case minutes < 60:
		return result.warn(remedy)
	}
	return result
}

func judgeSpeed(dir string, need float64) Result {
	const remedy = "use a faster card or an SSD, and stop other work on the disk"
	speed, err := writeSpeed(dir, int(need))
	if err != nil {
		return found("%v", err).fail("give this user a folder that it can write, on a disk with room")
	}
	result := found("%s/s with syncs; recording needs at most %s/s", humanize.Bytes(uint64(speed)), humanize.Bytes(uint64(need)))
	switch {
	case speed < need:
		return result.fail(remedy)
	case speed < 3*need:
		return result.warn(remedy)
	}
	return result
}

// writeSpeed writes and syncs a second's data at a time, for a second at most, and returns bytes a second.
func writeSpeed(dir string, chunkBytes int) (float64, error) {
	const maxChunks = 8
	file, err := os.CreateTemp(dir, ".check-")
	if err != nil {
		return 0, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	chunk := make([]byte, chunkBytes)
	rand.Read(chunk) // so that a compressing disk gains nothing
	began, chunks := time.Now(), 0
	for ; chunks < maxChunks && time.Since(began) < time.Second; chunks++ {
		if _, err := file.Write(chunk); err != nil {
			return 0, err
		}
		if err := file.Sync(); err != nil {
			return 0, err
		}
	}
	return float64(chunks*chunkBytes) / time.Since(began).Seconds(), nil
}
