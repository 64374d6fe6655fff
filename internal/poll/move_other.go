//go:build !linux

package poll

func moveAside() {}
