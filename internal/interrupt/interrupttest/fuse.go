// Package interrupttest interrupts work at a known point, however fast the machine is.
package interrupttest

import (
	"context"
	"sync/atomic"
	"testing"
)

type fuse struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

// Fuse returns a context that ends once it has been asked so many times whether it has.
func Fuse(t testing.TB, asks int) context.Context {
	f := new(fuse)
	f.Context, f.cancel = context.WithCancel(t.Context())
	f.left.Store(int64(asks))
	return f
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		f.cancel()
	}
	return f.Context.Err()
}
