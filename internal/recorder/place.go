package recorder

import (
	"errors"
	"io/fs"
	"path/filepath"
)

// Place describes where a folder is, or would be.
type Place struct {
	// Existing is the real path of the folder, or of the nearest one above it that exists.
	Existing string
	// Mount is the mount point above it, and OnRoot whether that is the root file system.
	Mount     string
	OnRoot    bool
	FreeBytes uint64
}

// Inspect finds the place of a folder, which need not exist yet.
func Inspect(dir string) (p Place, err error) {
	if p.Existing, err = nearestExisting(dir); err != nil {
		return p, err
	}
	if p.Mount, p.OnRoot, err = mountOf(p.Existing); err != nil {
		return p, err
	}
	p.FreeBytes, err = freeBytes(p.Mount)
	return p, err
}

// mountOf returns the mount point above a real path, and whether that is on the root file system.
func mountOf(path string) (mount string, onRoot bool, err error) {
	mount = path
	own, err := device(mount)
	if err != nil {
		return "", false, err
	}
	for parent := filepath.Dir(mount); parent != mount; parent = filepath.Dir(mount) {
		if above, err := device(parent); err != nil {
			return "", false, err
		} else if above != own {
			return mount, false, nil
		}
		mount = parent
	}
	return mount, true, nil
}

func nearestExisting(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	for {
		resolved, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
			return resolved, err
		}
		path = filepath.Dir(path)
	}
}
