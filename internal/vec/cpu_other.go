//go:build !amd64 || purego

package vec

var accelerated, wide bool

// The kernels are never called here: they only let the callers compile.
var (
	sinCosAVX2, sinCosAVX512 func(sin, cos, x *float64, n int, table *[8]float64)
	interleaveAVX2           func(dst *float32, width int, a, b, c, d *float64, n int)
	unzipAVX2                func(even, odd, src *float32, n int)
	finiteAVX2               func(x *float32, n int) bool
	clipAVX2                 func(dst, src *float32, n int, low, high float32)
	copyWhereAVX2            func(dst, src *float64, mask *bool, n int)
)
