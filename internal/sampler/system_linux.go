package sampler

import (
	"os"

	"golang.org/x/sys/unix"
)

// memoryFile returns a file that no disk backs, so that no disk can stall the ring.
func memoryFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("ommatid-ring", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "ring"), nil
}

// executable is this very program, even if an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }
