package memory

import "unsafe"

// Neighbours of this size can share a huge page.
const large = 1 << 20

// Make is make, for a slice that may be large and will be used whole. Where the system offers huge pages it asks
// for them: they are several times as quick to touch for the first time, and to give back when the process ends.
func Make[T any](length int) []T {
	made := make([]T, length)
	var element T
	if size := length * int(unsafe.Sizeof(element)); size >= large {
		preferHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&made[0])), size))
	}
	return made
}
