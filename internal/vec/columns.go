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

// Clip32 keeps each of x within low and high. NaN stays NaN.
func Clip32(x []float32, low, high float32) {
	n := whole(len(x), 8)
	if n > 0 {
		clip32AVX2(&x[0], n, low, high)
	}
	clip(x[n:], low, high)
}

// Clip is Clip32 for float64.
func Clip(x []float64, low, high float64) {
	n := whole(len(x), 4)
	if n > 0 {
		clip64AVX2(&x[0], n, low, high)
	}
	clip(x[n:], low, high)
}

func clip[T float32 | float64](x []T, low, high T) {
	for i, v := range x {
		if v < low {
			x[i] = low
		} else if v > high {
			x[i] = high
		}
	}
}

// Wrap sets dst[i] to x[i] less the nearest multiple of period.
func Wrap(dst, x []float64, period float64) {
	dst = dst[:len(x)]
	n, inverse := whole(len(x), 4), 1/period
	if n > 0 {
		wrapAVX2(&dst[0], &x[0], n, period, inverse)
	}
	for i := n; i < len(x); i++ {
		dst[i] = x[i] - float64(period*math.RoundToEven(x[i]*inverse))
	}
}

// Advance adds step·rate[i] to x[i]. Unlike gonum's AddScaled, it rounds alike on every platform.
func Advance(x, rate []float64, step float64) {
	rate = rate[:len(x)]
	n := whole(len(x), 4)
	if n > 0 {
		advanceAVX2(&x[0], &rate[0], n, step)
	}
	for i := n; i < len(x); i++ {
		x[i] += float64(step * rate[i])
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

// Interleave writes columns of one length as rows.
func Interleave(rows []float32, columns [][]float64) {
	width, lanes := len(columns), len(columns[0])
	rows = rows[:width*lanes]
	n := 0
	// The kernel's last store runs past its row, so the last lanes are the twin's.
	if width <= 4 && lanes >= 8 {
		n = whole(lanes-(4-1)/width, 4)
	}
	if n > 0 {
		column := func(k int) *float64 { return &columns[min(k, width-1)][:lanes][0] }
		interleaveAVX2(&rows[0], width, column(0), column(1), column(2), column(3), n)
	}
	for k, column := range columns {
		for i := n; i < lanes; i++ {
			rows[i*width+k] = float32(column[i])
		}
	}
}

// Deinterleave writes rows as columns of one length.
func Deinterleave(columns [][]float32, rows []float32) {
	width, lanes := len(columns), len(columns[0])
	rows = rows[:width*lanes]
	n := 0
	switch width {
	case 1:
		n = copy(columns[0], rows)
	case 2:
		if n = whole(lanes, 8); n > 0 {
			unzipAVX2(&columns[0][0], &columns[1][:lanes][0], &rows[0], n)
		}
	}
	for k, column := range columns {
		for i := n; i < lanes; i++ {
			column[i] = rows[i*width+k]
		}
	}
}
