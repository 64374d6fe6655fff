//go:build !linux

package poll

func moveAside() {}

func giveWay() {}
