package vec

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// whole is how many of n elements a kernel of the given width takes; its twin does the rest.
func whole(n, width int) int {
	if !accelerated {
		return 0
	}
	return n - n%width
}

// Finite reports whether x holds no NaN and no infinity.
func Finite(x []float32) bool {
	n := whole(len(x), 8)
	if n > 0 && !finiteAVX2(&x[0], n) {
		return false
	}
	for _, v := range x[n:] {
		if !(v >= -math.MaxFloat32 && v <= math.MaxFloat32) {
			return false
		}
	}
	return true
}

// Clip sets dst[i] to src[i], kept within low and high. NaN stays NaN.
func Clip(dst, src []float32, low, high float32) {
	dst = dst[:len(src)]
	n := whole(len(src), 8)
	if n > 0 {
		clipAVX2(&dst[0], &src[0], n, low, high)
	}
	for i := n; i < len(src); i++ {
		switch v := src[i]; {
		case v < low:
			dst[i] = low
		case v > high:
			dst[i] = high
		default:
			dst[i] = v
		}
	}
}

// CopyWhere sets dst[i] to src[i] where mask[i] is true.
func CopyWhere(dst, src []float64, mask []bool) {
	dst, src = dst[:len(mask)], src[:len(mask)]
	n := whole(len(mask), 4)
	if n > 0 {
		copyWhereAVX2(&dst[0], &src[0], &mask[0], n)
	}
	for i := n; i < len(mask); i++ {
		if mask[i] {
			dst[i] = src[i]
		}
	}
}

// Either appends to dst each index at which a or b is true. It is quickest where few are.
func Either(dst []int, a, b []bool) []int {
	x, y := Bytes(a), Bytes(b[:len(a)])
	i := 0
	for ; i+8 <= len(x); i += 8 {
		for set := binary.LittleEndian.Uint64(x[i:]) | binary.LittleEndian.Uint64(y[i:]); set != 0; set &= set - 1 {
			dst = append(dst, i+bits.TrailingZeros64(set)/8)
		}
	}
	for ; i < len(a); i++ {
		if a[i] || b[i] {
			dst = append(dst, i)
		}
	}
	return dst
}
