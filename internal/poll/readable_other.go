//go:build !unix

package poll

// readable sends the caller straight to its blocking read.
func readable(uintptr) bool { return true }
