package gym

import "context"

// Reserve is asked before memory is taken, and may refuse.
type Reserve func(bytes int) error

type reserveKey struct{}

// WithReserve bounds the memory of the work that is done under a context. Only that work's own goroutine may ask.
func WithReserve(ctx context.Context, reserve Reserve) context.Context {
	return context.WithValue(ctx, reserveKey{}, reserve)
}

// ReserveOf returns what [WithReserve] set, or else one that never refuses.
func ReserveOf(ctx context.Context) Reserve {
	if reserve, ok := ctx.Value(reserveKey{}).(Reserve); ok {
		return reserve
	}
	return func(int) error { return nil }
}
