package poll

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// moveAside has this thread go to another core. Linux keeps two processes that wake
// each other in turn on one core, where neither can poll for the other.
func moveAside() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed unix.CPUSet
	var core uint32
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	if _, _, failure := unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&core)), 0, 0); failure != 0 {
		return
	}
	others := allowed
	others.Clear(int(core))
	if unix.SchedSetaffinity(0, &others) == nil {
		_ = unix.SchedSetaffinity(0, &allowed)
	}
}

// giveWay lets any thread that waits for this core have it.
func giveWay() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }
