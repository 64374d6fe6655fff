// Package interrupt bounds how long work goes on once its context has ended.
package interrupt

import (
	"context"
	"time"
)

// Grace returns a context that ends some time after ctx does, for work that saves what there is.
func Grace(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return later, func() {
		stop()
		cancel()
	}
}

// Abandon returns the result of work that has nothing to save. If ctx ends first
// it returns the cause at once, and leaves the work to notice in its own time.
func Abandon[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, nothing T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = work()
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	// Work that was cut short may pass for whole.
	if ctx.Err() != nil {
		return nothing, context.Cause(ctx)
	}
	return result, err
}
