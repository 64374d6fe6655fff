//go:build !linux

package memory

func processLimits() []Limit { return nil }
