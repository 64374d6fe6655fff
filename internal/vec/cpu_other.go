//go:build !amd64 || purego

package vec

var accelerated = false

// The kernels are never called here: they only let the callers compile.
var (
	sinCosAVX2    func(sin, cos, x *float64, n int, table *[4]float64)
	finiteAVX2    func(x *float32, n int) bool
	clipAVX2      func(dst, src *float32, n int, low, high float32)
	copyWhereAVX2 func(dst, src *float64, mask *bool, n int)
)
