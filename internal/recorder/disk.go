package recorder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// reserveBytes is left free, so that a full disk still takes the end of a segment.
const reserveBytes = 256 << 10

// disk is the folder of recordings.
type disk struct {
	dir          string
	requireMount bool
	// mount is the mount point that dir was last seen under.
	mount string
}

func (d *disk) path(elem ...string) string { return filepath.Join(append([]string{d.dir}, elem...)...) }

// prepare makes sure that the folder exists, on the right disk, with room to start a segment.
func (d *disk) prepare() error {
	if err := d.check(2 * reserveBytes); err != nil {
		return err
	}
	return os.MkdirAll(d.dir, 0o777)
}

// probe is prepare, and a trial of writing.
func (d *disk) probe() error {
	if err := d.prepare(); err != nil {
		return fmt.Errorf("cannot record in %s: %w", d.dir, err)
	}
	trial, err := os.MkdirTemp(d.dir, ".")
	if err != nil {
		return fmt.Errorf("cannot record in %s: %w", d.dir, errors.Unwrap(err))
	}
	return os.Remove(trial)
}

// free returns the room on the disk. It refuses the bare folder that is left where a data disk was, or should be.
func (d *disk) free() (uint64, error) {
	place, err := Inspect(d.dir)
	switch {
	case err != nil:
		return 0, err
	case d.requireMount && place.OnRoot:
		return 0, fmt.Errorf("no disk is mounted for %s, and require_mount is set", d.dir)
	case len(place.Mount) < len(d.mount):
		return 0, fmt.Errorf("the disk at %s has vanished", d.mount)
	}
	d.mount = place.Mount
	return place.FreeBytes, nil
}

// check says why the disk cannot take so many bytes.
func (d *disk) check(bytes uint64) error {
	free, err := d.free()
	if err == nil && free < bytes {
		return fmt.Errorf("the disk of %s is full", d.dir)
	}
	return err
}

// newFolder makes a recording's folder, and returns its name. The number in
// front keeps the order, and the names apart, when the date is wrong.
func (d *disk) newFolder(start time.Time, label string) (string, error) {
	entries, err := os.ReadDir(d.dir)
	if err != nil {
		return "", err
	}
	number := 0
	for _, entry := range entries {
		digits, _, _ := strings.Cut(entry.Name(), "_")
		if n, err := strconv.ParseUint(digits, 10, 20); err == nil {
			number = max(number, int(n))
		}
	}
	for {
		number++
		name := strings.TrimRight(fmt.Sprintf("%04d_%s_%s", number, start.Format("2006-01-02_150405"), safeName(label)), "_")
		if err := os.Mkdir(d.path(name), 0o777); !errors.Is(err, fs.ErrExist) {
			if err != nil {
				return "", err
			}
			return name, nil
		}
	}
}

// safeName keeps the words of a label, in a form that any file system and shell takes.
func safeName(label string) string {
	words := strings.FieldsFunc(label, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	return fmt.Sprintf("%.50s", strings.Join(words, "-"))
}
