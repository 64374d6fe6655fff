package shared

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// New maps size bytes of zeros.
func New(size int) (*Memory, error) {
	fd, err := unix.MemfdCreate("peekgym", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, err
	}
	var memory []byte
	if err = unix.Ftruncate(fd, int64(size)); err == nil {
		// If the other process could shrink the file, this one would crash on reading it.
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_GROW)
	}
	if err == nil {
		memory, err = unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return &Memory{memory, fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd), func() {
		_ = unix.Munmap(memory)
		_ = unix.Close(fd)
	}}, nil
}
