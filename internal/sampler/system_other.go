//go:build !linux

package sampler

import (
	"errors"
	"os"
	"runtime"
)

// memoryFile returns a file with no name.
func memoryFile() (*os.File, error) {
	if runtime.GOOS == "windows" {
		return nil, errors.New("the sampler does not run on Windows")
	}
	file, err := os.CreateTemp("", "ommatid-ring")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

func executable() (string, error) { return os.Executable() }
