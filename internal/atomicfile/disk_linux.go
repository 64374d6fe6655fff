package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// allot reports whether the file system has set room aside for a file. That takes no time, unlike writing it.
func allot(file *os.File, size int) bool {
	return unix.Fallocate(int(file.Fd()), 0, 0, int64(size)) == nil
}

// uncache frees the memory of what has reached the disk. A virtual machine uses that again far sooner than it gets more.
func uncache(file *os.File) { _ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED) }
