//go:build unix

package poll

import "golang.org/x/sys/unix"

func readable(fd uintptr) bool {
	sockets := [1]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	n, _ := unix.Poll(sockets[:], 0)
	return n > 0
}
