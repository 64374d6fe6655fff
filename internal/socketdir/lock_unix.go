//go:build unix

package socketdir

import (
	"os"

	"golang.org/x/sys/unix"
)

// lock returns nil if the folder is in use, or cannot be locked.
func lock(path string) *os.File {
	folder, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil
	}
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = folder.Close()
		return nil
	}
	return folder
}
